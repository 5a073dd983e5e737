import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { decisions } from "../../../projections/decisions/state.js";
import { idIn } from "../../../projections/decisions/views.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import { draft, type RecordedEvent } from "../../../projections/kernel/event.js";
import { counted, oneLine } from "../../../projections/kernel/text.js";
import { LONGEST_MEMORY, type Proposal, proposeMemory, twinOf } from "../../../projections/memory/decide.js";
import { MemoryKind, SourceRetracted } from "../../../projections/memory/events.js";
import { memories, retractions, sourcedMemories } from "../../../projections/memory/state.js";
import type { JudgedMemory } from "../../../projections/memory/trust.js";
import { describeMemory, memoryText } from "../../../projections/memory/views.js";
import { isId } from "../../engine/log/ids.js";
import { Catalog } from "../../engine/replay/catalog.js";
import { type Steps, type Task, withJournal, workspace } from "../../operation/context.js";
import { list, optionalText, text, workflow } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { type Recorded, recorded, withRedactions } from "../../operation/recorded.js";
import type { Workspace } from "../../platform/workspace.js";
import { placeOf, redactor } from "../decisions/steps.js";
import { ABSENT, digestsOf } from "./digests.js";
import { amend, memoriesFound, memoriesNamed } from "./knowledge.js";

export interface Proposed extends Recorded {
  /** The memory's id, also when it was known already. */
  readonly id: string;
  readonly memory: JudgedMemory;
  readonly isDuplicate: boolean;
}

function eventNamed(name: string): Task<RecordedEvent> {
  return withJournal(async (journal) => {
    const event = isId(idIn(name)) ? await journal.reading(new Catalog([])).find(idIn(name)) : null;
    if (event !== null) return event;
    throw new CairnError("NOT_FOUND", `There is no event ${name}.`, "List them: cairn log");
  });
}

export const memoryFields = {
  kind: Schema.optional(
    MemoryKind.annotate({ description: "a gotcha is a trap, and `guard` warns of a guard (default: fact)" }),
  ),
  files: list("a file that it is about; it goes stale when that changes"),
  sources: list("the id of an event that it comes from"),
  role: optionalText("only for readers with this role"),
  agent: optionalText("only for this actor"),
  workflow,
};

type Statement = Schema.Struct.Type<typeof memoryFields> & { readonly text: string };

/** Records a statement as a candidate. What it leaves open is taken from the memory that it is to replace. */
export const state = Effect.fnUntraced(function* (
  here: Workspace,
  input: Statement,
  older?: JudgedMemory,
): Steps<Proposed> {
  const { role, agent } = input;
  if (role !== undefined && agent !== undefined)
    throw new CairnError("INVALID_INPUT", "A memory has one scope.", "Give --role or --agent.");
  if (input.text.length > LONGEST_MEMORY) {
    const hint = "Say it in a few sentences, and keep the rest in a note or a pack.";
    throw new CairnError("TOO_LARGE", `A memory holds at most ${LONGEST_MEMORY} characters.`, hint);
  }
  const typed = input.files?.map((path) => here.pathInTree(path));
  const digests = digestsOf(here, [{ files: typed ?? older?.files ?? [] }]);
  const missing = typed?.find((path) => digests.get(path) === ABSENT);
  if (missing !== undefined)
    throw new CairnError("INVALID_INPUT", `${missing} is no readable file in this tree.`, "Check the path.");
  const files = [...digests.keys()].filter((path) => digests.get(path) !== ABSENT);
  const sources = yield* Effect.forEach(input.sources ?? [], eventNamed);
  const redacting = yield* redactor;
  const proposal: Proposal = {
    text: redacting.text(input.text),
    kind: input.kind ?? older?.kind ?? "fact",
    scope: role ? "role" : agent ? "agent" : (older?.scope ?? "project"),
    audience: role ?? agent ?? older?.audience ?? null,
    origin: "stated",
    sources: sources.map(({ id }) => id),
    author: null,
    workflow: (yield* placeOf(here, input)).workflow,
    supersedes: older?.id ?? null,
    files,
    digests: files.map((path) => digests.get(path) as string),
  };
  let twin: string | undefined;
  const written = yield* amend((knowledge) => {
    twin = older === undefined ? twinOf(knowledge.memory, proposal)?.id : undefined;
    return twin === undefined ? proposeMemory(knowledge, proposal) : [];
  });
  const id = twin ?? (written.events[0]?.id as string);
  const [memory] = (yield* memoriesNamed(here, [id])) as [JudgedMemory];
  return { id, redactions: written.redactions + redacting.count, memory, isDuplicate: twin !== undefined };
});

function proposedText(proposed: Proposed): string {
  const { memory, isDuplicate } = proposed;
  return withRedactions(
    proposed,
    ...(isDuplicate ? ["It is known already, so nothing was recorded."] : []),
    memoryText(memory),
    ...(memory.status === "candidate"
      ? [`It reaches no brief until a person approves it: cairn memory approve ${memory.id}`]
      : []),
  );
}

export const propose = defineOperation({
  name: "memory propose",
  description: "Propose something worth remembering, for a person to review",
  example: 'cairn memory propose "The tests need TZ=UTC" --kind gotcha',
  input: { text: text("what to remember, in a sentence or two"), ...memoryFields },
  cli: { positional: ["text"] },
  *run(input): Steps<Proposed> {
    return yield* state(yield* workspace, input);
  },
  text: proposedText,
});

export const retract = defineOperation({
  name: "memory retract",
  description: "Take an event back as a source, and flag all that was drawn from it",
  example: 'cairn memory retract EVENT_ID --reason "That run used the wrong database"',
  input: { id: text("the event's id"), reason: text("why, for the record") },
  cli: { positional: ["id"] },
  *run({ id, reason }): Steps<Recorded & { readonly flagged: readonly JudgedMemory[] }> {
    const { id: source } = yield* eventNamed(id);
    const written = yield* amend((knowledge) => {
      const command = memories.get(knowledge.memory, source)
        ? "memory invalidate"
        : decisions.get(knowledge.docket, source) && "decision reject";
      if (command)
        throw new CairnError(
          "INVALID_INPUT",
          `${source} has a review of its own.`,
          `Run: cairn ${command} ${source} --reason "…"`,
        );
      return retractions.get(knowledge.memory, source) === undefined
        ? [draft(SourceRetracted, { source, reason })]
        : [];
    });
    const current = yield* memoriesFound(yield* workspace, sourcedMemories);
    return {
      ...recorded(written),
      flagged: current.filter(({ doubts }) => doubts.some((doubt) => doubt.source === source)),
    };
  },
  text: (done) =>
    withRedactions(
      done,
      `Retracted. It flags ${counted(done.flagged.length, "memory", "memories")}.`,
      ...done.flagged.map((found) => `  ${oneLine(describeMemory(found))}`),
    ),
});
