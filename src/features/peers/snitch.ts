// Snitch's events, and its warnings as notes. What it replayed for its demo is not this project's.
import { isObject, type JsonRecord, objectOf, objectsOf } from "../../../projections/kernel/json.js";
import { distinct } from "../../../projections/kernel/lists.js";
import { type ImportBatch, sentence, textIn, textsIn } from "./batch.js";

const OF_THE_GRAPH = ["graph_updated", "warning_created", "repair_prompt_created"];
const GRAPH_FILES = ["graph.json", "warnings.json", "findings.json", "timeline.jsonl"];

/** The file is a list, or holds one under this name. */
async function listed({ folder }: ImportBatch, name: string): Promise<JsonRecord[]> {
  const value = await folder.json(`${name}.json`);
  const list = isObject(value) ? value[name] : value;
  if (value !== undefined && !Array.isArray(list))
    folder.leaveOut(`${name}.json: it holds no list of ${name}`);
  return objectsOf(list);
}

async function readWarnings(batch: ImportBatch, session: JsonRecord): Promise<void> {
  const [warnings, findings] = [await listed(batch, "warnings"), await listed(batch, "findings")];
  const anchors = new Map(findings.map(({ warningId, anchor }) => [warningId, objectOf(anchor).file]));
  const warned = new Set(warnings.map(({ id }) => id));
  for (const warning of [...warnings, ...findings.filter(({ warningId }) => !warned.has(warningId))]) {
    const { id, severity, title, message, repairPrompt } = warning;
    const text = sentence(
      `Snitch warned (${textIn(severity) ?? "unknown"}): ${textIn(title) ?? textIn(id)}`,
      message,
      repairPrompt,
    );
    const cited = objectsOf(warning.evidence).map(({ file }) => file);
    const files = distinct(textsIn([anchors.get(warning.warningId ?? id), ...cited]));
    const origin = { identity: [session.runId, id, title, message], at: session.lastAnalyzedAt };
    const attention = textIn(severity)?.toLowerCase() === "high" ? "review" : "watch";
    batch.note(origin, text, { files, attention });
    await batch.flushIfFull();
  }
  for await (const entry of batch.folder.records("timeline.jsonl"))
    if (entry.source === "replay") batch.folder.leaveOut("timeline.jsonl: an entry of the demo");
    else
      await batch.report(
        { identity: entry, at: entry.generatedAt },
        "snapshot",
        sentence(entry.title, entry.description),
      );
  if (batch.folder.take("graph.json"))
    batch.folder.leaveOut("graph.json: `cairn graph scan` builds the graph from the code");
}

export async function readSnitch(batch: ImportBatch): Promise<void> {
  const { folder } = batch;
  const session = (await folder.object("session.json")) ?? {};
  const isReal = session.graphSource === "typescript";
  const doubt =
    session.graphSource === "replay"
      ? "demo data"
      : "session.json does not say that it is more than the demo";
  let hasOwnEvents = false;
  for await (const event of folder.records("events.jsonl")) {
    if (event.source === "replay" || (!isReal && OF_THE_GRAPH.includes(String(event.phase)))) {
      folder.leaveOut(`events.jsonl: ${event.source === "replay" ? "demo data" : doubt}`);
      continue;
    }
    hasOwnEvents = true;
    const summary = isObject(event.safeSummary) ? JSON.stringify(event.safeSummary) : event.safeSummary;
    const files = objectsOf(event.evidence).map(({ file }) => file);
    await batch.report({ identity: event, at: event.receivedAt }, event.phase, summary, files);
  }
  const task = textIn(session.task);
  if (task !== null && (isReal || hasOwnEvents))
    batch.note(
      { identity: [session.runId, session.startedAt], at: session.startedAt },
      `Snitch watched this task: ${task}`,
    );
  else if (task !== null) folder.leaveOut(`The task in session.json: ${doubt}`);
  if (isReal) return readWarnings(batch, session);
  for (const name of GRAPH_FILES) if (folder.take(name)) folder.leaveOut(`${name}: ${doubt}`);
}
