// Snitch's events, and its warnings as notes. What it replayed for its demo is not this project's.
import { isObject, type Loose, objectOf, objectsOf } from "../../../projections/kernel/json.js";
import { allSaid, type Cargo, said, sentence } from "./cargo.js";

const OF_THE_GRAPH = ["graph_updated", "warning_created", "repair_prompt_created"];
const GRAPH_FILES = ["graph.json", "warnings.json", "findings.json", "timeline.jsonl"];

/** The file is a list, or holds one under this name. */
async function listed({ folder }: Cargo, name: string): Promise<Loose[]> {
  const value = await folder.json(`${name}.json`);
  const list = isObject(value) ? value[name] : value;
  if (value !== undefined && !Array.isArray(list))
    folder.leaveOut(`${name}.json: it holds no list of ${name}`);
  return objectsOf(list);
}

async function readWarnings(cargo: Cargo, session: Loose): Promise<void> {
  const [warnings, findings] = [await listed(cargo, "warnings"), await listed(cargo, "findings")];
  const anchors = new Map(findings.map(({ warningId, anchor }) => [warningId, objectOf(anchor).file]));
  const warned = new Set(warnings.map(({ id }) => id));
  for (const warning of [...warnings, ...findings.filter(({ warningId }) => !warned.has(warningId))]) {
    const { id, severity, title, message, repairPrompt } = warning;
    const text = sentence(
      `Snitch warned (${said(severity) ?? "unknown"}): ${said(title) ?? said(id)}`,
      message,
      repairPrompt,
    );
    const cited = objectsOf(warning.evidence).map(({ file }) => file);
    const files = [...new Set(allSaid([anchors.get(warning.warningId ?? id), ...cited]))];
    const origin = { identity: [session.runId, id, title, message], at: session.lastAnalyzedAt };
    cargo.note(origin, text, {
      files,
      attention: said(severity)?.toLowerCase() === "high" ? "review" : "watch",
    });
    await cargo.flushIfFull();
  }
  for await (const entry of cargo.folder.records("timeline.jsonl"))
    if (entry.source === "replay") cargo.folder.leaveOut("timeline.jsonl: an entry of the demo");
    else
      await cargo.report(
        { identity: entry, at: entry.generatedAt },
        "snapshot",
        sentence(entry.title, entry.description),
      );
  if (cargo.folder.take("graph.json"))
    cargo.folder.leaveOut("graph.json: `cairn graph scan` builds the graph from the code");
}

export async function readSnitch(cargo: Cargo): Promise<void> {
  const { folder } = cargo;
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
    await cargo.report({ identity: event, at: event.receivedAt }, event.phase, summary, files);
  }
  const task = said(session.task);
  if (task !== null && (isReal || hasOwnEvents))
    cargo.note(
      { identity: [session.runId, session.startedAt], at: session.startedAt },
      `Snitch watched this task: ${task}`,
    );
  else if (task !== null) folder.leaveOut(`The task in session.json: ${doubt}`);
  if (isReal) return readWarnings(cargo, session);
  for (const name of GRAPH_FILES) if (folder.take(name)) folder.leaveOut(`${name}: ${doubt}`);
}
