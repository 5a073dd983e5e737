// Companion's timeline, handoffs, decision requests and packs.

import { readFileSync, statSync } from "node:fs";
import { QuestionAsked } from "../../../projections/decisions/events.js";
import { Attention } from "../../../projections/handoff/events.js";
import { type JsonRecord, objectOf, objectsOf } from "../../../projections/kernel/json.js";
import { secretIn } from "../../../projections/kernel/redaction/secret-in.js";
import { BLOB_HEADER, countLines } from "../../../projections/packs/content.js";
import { PackStored } from "../../../projections/packs/events.js";
import { packId, packRows, packs } from "../../../projections/packs/state.js";
import { isBlobHash, sha256Hex } from "../../engine/log/digest.js";
import { timeAt } from "../../operation/clock.js";
import { MAX_PACK_BYTES } from "../packs/add.js";
import { type ImportBatch, importedTime, sentence, textIn, textsIn } from "./batch.js";

import { readWorkflow } from "./snipara-workflow.js";

/** Returns its handoffs, in the form of those of `team-sync/session.json`. */
async function readTimeline(batch: ImportBatch): Promise<JsonRecord[]> {
  const handoffs: JsonRecord[] = [];
  for await (const entry of batch.folder.records("activity/timeline.jsonl")) {
    const { timestamp: createdAt, kind, title, summary, files, actor } = entry;
    const outcome = textIn(entry.outcome) && `Claimed: ${entry.outcome}`;
    await batch.report({ identity: entry, at: createdAt }, kind, sentence(title, summary, outcome), files);
    if (kind === "team-sync-handoff")
      handoffs.push({
        id: textsIn(entry.refs)[0] ?? createdAt,
        summary: title,
        next: summary,
        files,
        actor,
        createdAt,
      });
  }
  return handoffs;
}

async function readTeamSync(batch: ImportBatch, imported: string | null): Promise<void> {
  const logged = await readTimeline(batch);
  const session = (await batch.folder.object("team-sync/session.json")) ?? {};
  for (const work of objectsOf(session.work)) {
    const [status, at] = [textIn(work.status)?.toLowerCase() ?? "unknown", work.updatedAt ?? work.createdAt];
    const origin = { identity: [work.id, work.createdAt, status], at };
    if (status === "active")
      batch.note(origin, sentence("Work was under way.", work.summary), { files: textsIn(work.files) });
    else await batch.report(origin, `work ${status}`, work.summary, work.files);
  }
  // Either file may have been trimmed, so each makes up for the other.
  const kept = objectsOf(session.handoffs);
  const ids = new Set(kept.map(({ id }) => id));
  const all = [...kept, ...logged.filter(({ id }) => !ids.has(id))];
  const place = await batch.handoffTarget(imported);
  const madeAt = ({ createdAt }: JsonRecord): number => Date.parse(importedTime(createdAt) ?? "") || 0;
  for (const handoff of all.sort((one, other) => madeAt(one) - madeAt(other))) {
    const [summary, next] = [textIn(handoff.summary), textIn(handoff.next)];
    const attention = Attention.literals.find((known) => known === handoff.attention) ?? "note";
    const origin = { identity: [handoff.id, summary, next], at: handoff.createdAt };
    if (summary === null) batch.folder.leaveOut("A handoff with no summary");
    else batch.handoff(origin, place, { summary, next, files: textsIn(handoff.files), risks: [], attention });
    await batch.flushIfFull();
  }
}

/** An answer that was given elsewhere approves nothing here, so it comes as a decision that awaits review. */
async function readDecisions(batch: ImportBatch, imported: string | null): Promise<void> {
  const { workflow } = await batch.handoffTarget(imported);
  for (const name of ["resolved", "pending"].flatMap((state) => batch.folder.list(`decisions/${state}`))) {
    const file = await batch.folder.object(name);
    if (file === null) continue;
    const [request, response] = [objectOf(file.request ?? file), objectOf(file.response)];
    const question = textIn(request.question ?? request.decision);
    const choice = textIn(response.choice);
    const options = textsIn(request.options);
    const evidence = objectOf(request.evidence);
    const identity = [request.requestId, request.createdAt, choice];
    if (question === null) {
      batch.folder.leaveOut(`${name}: it holds no question`);
    } else if (choice !== null) {
      const reason = sentence(
        `${textIn(response.reviewer) ?? "Someone"} chose this in Companion`,
        response.note,
        evidence.summary,
      );
      const alternatives = options.filter((option) => option !== choice);
      const words = { title: `${question} ${choice}`, reason, alternatives, files: textsIn(evidence.files) };
      batch.decision({ identity, at: response.resolvedAt }, words);
    } else {
      const facts = {
        phase: null,
        isBlocking: request.blocking === true,
        expiresAt: importedTime(request.expiresAt) ?? null,
      };
      const words = {
        question,
        options,
        evidence: textsIn([
          evidence.summary,
          request.rationale,
          ...textsIn(evidence.refs),
          ...textsIn(evidence.files),
        ]),
        recommendation: options.find((option) => option === request.recommendation) ?? null,
      };
      const none = { renews: null, policies: [], files: [], commands: [] };
      const data = { workflow: workflow === imported ? workflow : null, ...facts, ...words, ...none };
      batch.add(QuestionAsked, data, { identity, at: request.createdAt }, batch.journal.author.actor);
    }
    await batch.flushIfFull();
  }
}

/** Returns why it was left out, if it was. */
async function readPack(batch: ImportBatch, item: JsonRecord): Promise<string | null> {
  const { folder, journal } = batch;
  const sha256 = String(item.sha256);
  const path = isBlobHash(sha256) ? folder.take(`context-pack/blobs/${sha256}.txt`) : null;
  // A pack that was cleaned or erased must not come back.
  if (await journal.query({ packs }, (states) => packRows.get(states.packs, packId(sha256)) !== undefined))
    return null;
  const expiresAt = importedTime(item.expiresAt) ?? null;
  if (expiresAt !== null && expiresAt <= timeAt()) return "has expired";
  if (path === null || statSync(path).size > MAX_PACK_BYTES) return "has no content, or over 64 MiB of it";
  const content = readFileSync(path);
  if (sha256Hex(content) !== sha256) return "does not match its hash";
  if (item.sensitive === true || secretIn(content, journal.author.surroundings.secrets))
    return "may hold a secret";
  const blob = await journal.putBlob(Buffer.concat([BLOB_HEADER, content]));
  const facts = { sha256, blob, bytes: content.length, lines: countLines(content), shownBytes: 0, expiresAt };
  const origin = { identity: ["pack", sha256], at: item.createdAt };
  batch.add(PackStored, { ...facts, label: textIn(item.label) }, origin);
  return null;
}

export async function readSnipara(batch: ImportBatch): Promise<void> {
  const workflow = await readWorkflow(batch);
  await readTeamSync(batch, workflow);
  await readDecisions(batch, workflow);
  for (const name of batch.folder.list("context-pack/items")) {
    const item = await batch.folder.object(name);
    const fault = item && (await readPack(batch, item));
    if (fault !== null) batch.folder.leaveOut(`${name}: the pack ${fault}`);
  }
}
