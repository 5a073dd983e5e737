import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import type { Reviewer } from "../../../projections/decisions/review.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import type { RecordedEvent } from "../../../projections/kernel/event.js";
import { counted } from "../../../projections/kernel/text.js";
import {
  MAX_MEMORY_LENGTH,
  type MemoryProposal,
  proposeMemory,
  retractSource,
} from "../../../projections/memory/decide.js";
import { MemoryKind } from "../../../projections/memory/events.js";
import { sourcedMemories } from "../../../projections/memory/state.js";
import type { JudgedMemory } from "../../../projections/memory/trust.js";
import { memoryLines, memoryText } from "../../../projections/memory/views.js";
import { idIn } from "../../../projections/shared/rendering.js";
import { isId } from "../../engine/log/ids.js";
import { Catalog } from "../../engine/replay/catalog.js";
import { fail, type Op, type OpGen, op, redactor, withJournal, workspace } from "../../operation/context.js";
import { list, optionalText, text, workflow } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { type Recorded, recorded, withRedactions } from "../../operation/recorded.js";
import type { Workspace } from "../../platform/workspace.js";
import { workflowAndPhase } from "../workflow/owner.js";
import { ABSENT, digestsOf } from "./digests.js";
import { amend, memoriesFound, memoriesNamed } from "./knowledge.js";

export interface Proposed extends Recorded {
  /** The memory's id, also when it was known already. */
  readonly id: string;
  readonly memory: JudgedMemory;
  readonly isDuplicate: boolean;
}

function eventNamed(name: string): Op<RecordedEvent> {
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

/** Records a statement as a candidate. Fields that it omits are taken from `older`, the memory to be replaced. */
export const proposeStatement = op(function* (
  here: Workspace,
  input: Statement,
  older?: JudgedMemory,
  approver?: Reviewer,
): OpGen<Proposed> {
  const { role, agent } = input;
  if (role !== undefined && agent !== undefined)
    return yield* fail("INVALID_INPUT", "A memory has one scope.", "Give --role or --agent.");
  if (input.text.length > MAX_MEMORY_LENGTH) {
    const hint = "Say it in a few sentences, and keep the rest in a note or a pack.";
    return yield* fail("TOO_LARGE", `A memory holds at most ${MAX_MEMORY_LENGTH} characters.`, hint);
  }
  const typed = input.files?.map((path) => here.pathInTree(path));
  const digests = digestsOf(here, [{ files: typed ?? older?.files ?? [] }]);
  const missing = typed?.find((path) => digests.get(path) === ABSENT);
  if (missing !== undefined)
    return yield* fail("INVALID_INPUT", `${missing} is no readable file in this tree.`, "Check the path.");
  const files = [...digests.keys()].filter((path) => digests.get(path) !== ABSENT);
  const sources = yield* Effect.forEach(input.sources ?? [], eventNamed);
  const redacting = yield* redactor;
  const proposal: MemoryProposal = {
    text: redacting.text(input.text),
    kind: input.kind ?? older?.kind ?? "fact",
    scope: role ? "role" : agent ? "agent" : (older?.scope ?? "project"),
    audience: role ?? agent ?? older?.audience ?? null,
    origin: "stated",
    sources: sources.map(({ id }) => id),
    author: null,
    workflow: (yield* workflowAndPhase(here, input)).workflow,
    supersedes: older?.id ?? null,
    files,
    digests: files.map((path) => digests.get(path) as string),
  };
  const written = yield* amend((knowledge, moment) => proposeMemory(knowledge, proposal, moment, approver));
  const id = written.result;
  const [memory] = (yield* memoriesNamed(here, [id])) as [JudgedMemory];
  const redactions = written.redactions + redacting.count;
  return { id, redactions, memory, isDuplicate: written.events.length === 0 };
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
  mcp: true,
  input: { text: text("what to remember, in a sentence or two"), ...memoryFields },
  cli: { positional: ["text"] },
  *run(input): OpGen<Proposed> {
    return yield* proposeStatement(yield* workspace, input);
  },
  text: proposedText,
});

export const retract = defineOperation({
  name: "memory retract",
  description: "Take an event back as a source, and flag all that was drawn from it",
  example: 'cairn memory retract EVENT_ID --reason "That run used the wrong database"',
  input: { id: text("the event's id"), reason: text("why, for the record") },
  cli: { positional: ["id"] },
  *run({ id, reason }): OpGen<Recorded & { readonly flagged: readonly JudgedMemory[] }> {
    const { id: source } = yield* eventNamed(id);
    const written = yield* amend((knowledge) => retractSource(knowledge, source, reason));
    const current = yield* memoriesFound(yield* workspace, sourcedMemories);
    const flagged = current.filter(({ doubts }) => doubts.some((doubt) => doubt.source === source));
    return { ...recorded(written), flagged };
  },
  text: (done) =>
    withRedactions(
      done,
      `Retracted. It flags ${counted(done.flagged.length, "memory", "memories")}.`,
      ...memoryLines(done.flagged, "  "),
    ),
});
