import type { Reviewer } from "../../../projections/decisions/review.js";
import {
  type MemoryVerdict,
  memoryNamed,
  reviewMemory,
  supersedeMemory,
} from "../../../projections/memory/decide.js";
import { isDiscredited, isInBulkReview } from "../../../projections/memory/health.js";
import { doubted, type JudgedMemory } from "../../../projections/memory/trust.js";
import { memoryLines, memoryText } from "../../../projections/memory/views.js";
import { attempt, fail, type Op, type OpGen, op, workspace } from "../../operation/context.js";
import { by, flag, list, optionalText, text } from "../../operation/fields.js";
import { defineOperation, type Operation } from "../../operation/operation.js";
import { type Recorded, recorded, withRedactions } from "../../operation/recorded.js";
import type { Workspace } from "../../platform/workspace.js";
import { confirmed } from "../decisions/steps.js";
import { digestsOf } from "./digests.js";
import { amend, memoriesNamed, memoriesWithStatus, memoryReviewer } from "./knowledge.js";
import { personPresent } from "./person.js";
import { memoryFields, proposeStatement } from "./propose.js";

export interface Reviewed extends Recorded {
  /** As they are now. */
  readonly memories: readonly JudgedMemory[];
}

export interface BatchInput {
  readonly ids?: readonly string[] | undefined;
  readonly all?: boolean | undefined;
  readonly reason?: string | undefined;
  readonly by?: string | undefined;
}

const NO_CANDIDATES = "No candidate awaits review.";

function candidates(here: Workspace): Op<JudgedMemory[]> {
  return memoriesWithStatus(here, ["candidate"]);
}

/** Reviews all the memories in one commit, or none of them. */
const apply = op(function* (
  here: Workspace,
  some: readonly JudgedMemory[],
  verdict: MemoryVerdict,
  reviewer: Reviewer,
): OpGen<Reviewed> {
  const ids = [...new Set(some.map(({ id }) => id))];
  if (ids.length === 0) return { id: null, redactions: 0, memories: [] };
  const digests = digestsOf(here, some);
  const written = yield* amend((knowledge) =>
    ids.flatMap((id) =>
      reviewMemory(doubted(knowledge, memoryNamed(knowledge.memory, id)), { ...verdict, digests }, reviewer),
    ),
  );
  return { ...recorded(written), memories: yield* memoriesNamed(here, ids) };
});

function reviewedText(done: Reviewed): string {
  return withRedactions(done, ...memoryLines(done.memories)) || NO_CANDIDATES;
}

function inBatch(
  to: MemoryVerdict["to"],
  declaration: Pick<Operation, "name" | "description" | "example">,
): Operation<BatchInput, Reviewed> {
  const all = flag(
    to === "invalidated" ? "every approved memory that is stale or flagged" : "every candidate",
  );
  return defineOperation({
    ...declaration,
    input: { ids: list("a memory's id"), all, reason: optionalText("why, for the record"), by },
    cli: { positional: ["ids"] },
    *run({ ids = [], all = false, reason = null, by: person }): OpGen<Reviewed> {
      const hint = `For example: ${declaration.example}`;
      if (all === ids.length > 0) return yield* fail("INVALID_INPUT", "Give either ids or --all.", hint);
      const here = yield* workspace;
      const some = all
        ? (yield* memoriesWithStatus(here, [to === "invalidated" ? "approved" : "candidate"])).filter(
            (found) => isInBulkReview(found, to),
          )
        : yield* memoriesNamed(here, ids);
      const reviewer = yield* memoryReviewer(person);
      const question = [`Should these be ${to}?`, ...memoryLines(some)].join("\n");
      const confirmer = some.length === 0 ? reviewer : yield* confirmed(reviewer, question);
      return yield* apply(here, some, { to, reason }, confirmer);
    },
    text: reviewedText,
  });
}

export const approve = inBatch("approved", {
  name: "memory approve",
  description: "Approve candidates, or vouch again for stale or aged memories",
  example: "cairn memory approve ID OTHER_ID",
});

export const reject = inBatch("rejected", {
  name: "memory reject",
  description: "Reject candidates, which are then not proposed again",
  example: 'cairn memory reject --all --reason "Routine work"',
});

export const invalidate = inBatch("invalidated", {
  name: "memory invalidate",
  description: "Retire memories that are no longer true",
  example: 'cairn memory invalidate ID --reason "The cache is gone"',
});

export const supersede = defineOperation({
  name: "memory supersede",
  description: "Replace a memory with new text, or with another memory",
  example: 'cairn memory supersede ID "The tests set TZ themselves"',
  input: {
    id: text("the id of the memory to replace"),
    text: optionalText("what to remember instead; it takes over once it is approved"),
    with: optionalText("the id of an approved memory that takes over"),
    ...memoryFields,
    by,
  },
  cli: { positional: ["id", "text"] },
  *run(input): OpGen<Reviewed> {
    const { text: statement, with: successor } = input;
    if ((statement === undefined) === (successor === undefined)) {
      const hint = 'For example: cairn memory supersede ID "…"';
      return yield* fail("INVALID_INPUT", "Give either new text or --with.", hint);
    }
    const here = yield* workspace;
    const [older] = (yield* memoriesNamed(here, [input.id])) as [JudgedMemory];
    const reviewer = yield* memoryReviewer(input.by);
    if (statement === undefined) {
      const written = yield* amend((knowledge) =>
        supersedeMemory(knowledge, older.id, successor as string, reviewer),
      );
      return { ...recorded(written), memories: yield* memoriesNamed(here, [older.id, successor as string]) };
    }
    // A person who types the replacement has reviewed it.
    const approver = reviewer.via === "terminal" ? reviewer : undefined;
    const { id, redactions } = yield* proposeStatement(here, { ...input, text: statement }, older, approver);
    return { id, redactions, memories: yield* memoriesNamed(here, [older.id, id]) };
  },
  text: (done) => {
    const next = `\nIt takes over when a person approves it: cairn memory approve ${done.id}`;
    return reviewedText(done) + (done.memories[1]?.status === "candidate" ? next : "");
  },
});

export const review = defineOperation({
  name: "memory review",
  description: "Go through the candidates one by one, or list them if nobody is there to ask",
  example: "cairn memory review",
  input: { by },
  *run(
    input,
  ): OpGen<{ readonly reviewed: readonly JudgedMemory[]; readonly waiting: readonly JudgedMemory[] }> {
    const here = yield* workspace;
    const person = yield* personPresent(yield* memoryReviewer(input.by));
    const reviewed: JudgedMemory[] = [];
    // An MCP call begins again with each answer, and would come back to whatever was skipped.
    const skip = person?.reviewer.via === "terminal" ? ["skip"] : [];
    for (const candidate of person === null ? [] : yield* candidates(here)) {
      const options = [...(isDiscredited(candidate) ? [] : ["approve"]), "reject", ...skip, "quit"];
      const choice = yield* attempt(async () => person?.choose(memoryText(candidate), options));
      if (!person || !choice || choice === "quit") break;
      if (choice === "skip") continue;
      const verdict = { to: choice === "approve" ? "approved" : "rejected", reason: null } as const;
      reviewed.push(...(yield* apply(here, [candidate], verdict, person.reviewer)).memories);
    }
    return { reviewed, waiting: yield* candidates(here) };
  },
  text: ({ reviewed, waiting }) => {
    const hint = "Decide with: cairn memory approve ID…, or cairn memory reject ID…";
    const rest = waiting.length === 0 ? [NO_CANDIDATES] : ["Awaiting review:", ...memoryLines(waiting), hint];
    return [...memoryLines(reviewed), ...rest].join("\n");
  },
});
