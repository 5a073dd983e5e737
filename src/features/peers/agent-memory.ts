// agent-memory's bundle becomes candidate memories and a handoff, and its history becomes notes and events.

import { type JsonRecord, objectOf, objectsOf } from "../../../projections/kernel/json.js";
import { Redactor } from "../../../projections/kernel/redaction/redact.js";
import { clip, shellWords } from "../../../projections/kernel/text.js";
import { MAX_MEMORY_LENGTH } from "../../../projections/memory/decide.js";
import { type MemoryKind, MemoryProposed } from "../../../projections/memory/events.js";
import { memoriesLike, memory } from "../../../projections/memory/state.js";
import { signatureOf } from "../../../projections/shared/terms.js";
import { type ImportBatch, sentence, textIn, textsIn } from "./batch.js";

interface Lesson {
  readonly kind: MemoryKind;
  readonly text: string;
  /** The record that it is from. */
  readonly source: unknown;
}

function labelled(label: string, value: unknown): string | null {
  const text = textsIn(value).join(", ");
  return text === "" ? null : `${label}: ${text}`;
}

function lessonsOf(state: JsonRecord): Lesson[] {
  const bundle = objectOf(state.bundle);
  const [project, map] = [objectOf(bundle.project), objectOf(bundle.projectMap)];
  const parts = [map.modules, map.entrypoints, map.denseSourceAreas].flatMap(objectsOf);
  const facts = [
    sentence(
      project.summary,
      labelled("Package manager", project.packageManager),
      labelled("Key paths", project.keyPaths),
    ),
    sentence(labelled("The first files to read", map.firstFilesToRead)),
    ...textsIn(map.architectureNotes),
    ...parts.map((part) =>
      sentence(labelled(textIn(part.path) ?? "A part", part.responsibility ?? part.role ?? part.note)),
    ),
    ...objectsOf(bundle.validationCommands).map(({ label, command, purpose }) =>
      sentence(
        labelled(`The command for ${textIn(label) ?? "validation"}`, shellWords(textsIn(command))),
        purpose,
      ),
    ),
  ];
  const gotchas = objectsOf(bundle.gotchas).map(({ title, symptom, cause, correctPath }) =>
    sentence(title, labelled("Symptom", symptom), labelled("Cause", cause), labelled("Instead", correctPath)),
  );
  const source = [state.generatedAt, state.bundleHash];
  return [
    ...gotchas.map((text): Lesson => ({ kind: "gotcha", text, source })),
    ...facts.map((text): Lesson => ({ kind: "fact", text, source })),
  ];
}

/** The bundle is rewritten at each run, so a lesson is identified by its text. It is dated now, to await review. */
async function propose(batch: ImportBatch, lessons: readonly Lesson[]): Promise<void> {
  const { actor: author, surroundings } = batch.journal.author;
  const seen = new Set<string>();
  for (const { kind, source, text: whole } of lessons) {
    const text = clip(whole, MAX_MEMORY_LENGTH);
    const signature = signatureOf(new Redactor(surroundings).text(text));
    if (signature === "" || seen.has(signature)) continue;
    seen.add(signature);
    if (text !== whole) batch.folder.leaveOut(`The end of a memory of over ${MAX_MEMORY_LENGTH} characters`);
    const isKnown = await batch.journal.query({ memory }, (states) =>
      memoriesLike(states.memory, signature).some((known) => signatureOf(known.text) === signature),
    );
    if (isKnown) continue;
    const facts = {
      kind,
      scope: "project",
      origin: "stated",
      sources: [],
      author,
      workflow: null,
      supersedes: null,
    } as const;
    const origin = { identity: ["memory", source, text], at: undefined };
    batch.add(MemoryProposed, { ...facts, text, audience: null, files: [], digests: [] }, origin);
    await batch.flushIfFull();
  }
}

async function readFocus(batch: ImportBatch, state: JsonRecord): Promise<void> {
  const bundle = objectOf(state.bundle);
  const focus = objectOf(bundle.currentFocus);
  const steps = objectsOf(bundle.nextSteps).map(({ title, why, start, done }) =>
    sentence(title, labelled("Why", why), labelled("Start", start), labelled("Done when", done)),
  );
  const validation = objectOf(focus.validationSnapshot);
  for (const result of objectsOf(validation.results)) {
    const claim = `Claimed, with no receipt (${textIn(result.status) ?? "unknown"}): ${textIn(result.command ?? result.label)}`;
    batch.note({ identity: [validation.validatedAt, result], at: validation.validatedAt }, claim);
  }
  const next = textIn([...steps, ...textsIn(validation.suggestedNextActions)].join(" "));
  const summary =
    textIn(sentence(focus.summary, ...textsIn(focus.currentState))) ?? (next && "No focus was given");
  if (summary === null) return;
  const words = { summary, next, files: [], risks: textsIn(focus.knownRisks), attention: "note" as const };
  batch.handoff(
    { identity: [focus, bundle.nextSteps], at: state.generatedAt },
    await batch.handoffTarget(),
    words,
  );
}

/** Imports a session's notes and decisions, and returns its lessons. */
function readSession(batch: ImportBatch, event: JsonRecord): Lesson[] {
  const signals = objectOf(event.signals);
  const [at, files] = [event.createdAt, textsIn(signals.keyPaths)];
  const claims = textsIn(signals.validationObservations).map((text) => `Claimed, with no receipt: ${text}`);
  const text = sentence(event.summary, ...textsIn(signals.nextStepHints), ...claims);
  if (text !== "") batch.note({ identity: ["note", event], at }, text, { files });
  const reason = `agent-memory drew it from a session of ${textIn(event.sourceId) ?? "an agent"}.`;
  for (const title of textsIn(signals.decisions))
    batch.decision({ identity: [title, event], at }, { title, reason, files });
  return textsIn(signals.gotchas).map((gotcha) => ({ kind: "gotcha", text: gotcha, source: event }));
}

export async function readAgentMemory(batch: ImportBatch): Promise<void> {
  const { folder } = batch;
  const state = await folder.object("state.json");
  const lessons = state === null ? [] : lessonsOf(state);
  if (state !== null && state.bundle === undefined) folder.leaveOut("state.json: it holds no bundle");
  let events = 0;
  for await (const event of folder.records("history/events.jsonl")) {
    events++;
    await batch.report({ identity: event, at: event.createdAt }, event.kind, event.summary);
    if (event.kind === "imported_session") lessons.push(...readSession(batch, event));
    else folder.leaveOut("history/events.jsonl: the signals of a tool run, which repeat a bundle");
  }
  const counted = Number(objectOf(state?.maintenance).historyEventCount);
  folder.leaveOut(
    "history/events.jsonl: an event that state.json counts, and the file no longer holds",
    counted - events,
  );
  await propose(batch, lessons);
  if (state !== null) await readFocus(batch, state);
}
