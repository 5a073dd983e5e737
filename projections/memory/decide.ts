// Each decider returns the events that a request calls for: none if it is already met, and throws to refuse.

import { isSelfApproval, type Reviewer, selfApproval } from "../decisions/review.js";
import { decisions, decisionsWith } from "../decisions/state.js";
import type { Decided, Moment } from "../kernel/decision.js";
import { CairnError } from "../kernel/errors.js";
import { type Draft, draft, type EventOf } from "../kernel/event.js";
import { relevantTo } from "../shared/postings.js";
import { idIn } from "../shared/rendering.js";
import type { Index } from "../shared/rows.js";
import { MemoryProposed, MemoryReviewed, type MemoryStatus, SourceRetracted } from "./events.js";
import { echoes, isRecalled } from "./likeness.js";
import { isCurrent, type Memory, memories, memoriesLike, retractions } from "./state.js";
import { type Doubted, doubted, type Knowledge } from "./trust.js";

export type MemoryProposal = EventOf<typeof MemoryProposed>["data"];

export const MAX_MEMORY_LENGTH = 2000;

export function memoryNamed(index: Index, id: string): Memory {
  const found = memories.get(index, idIn(id));
  if (found !== undefined) return found;
  throw new CairnError("NOT_FOUND", `There is no memory ${id}.`, "List them: cairn memory list --all");
}

/** A memory that already says this to the same readers, whatever became of it. */
export function sameMemory(
  index: Index,
  { text, scope, audience }: Pick<MemoryProposal, "text" | "scope" | "audience">,
): Memory | undefined {
  const twins = memoriesLike(index, text).filter(
    (other) =>
      (other.scope === "project" || (other.scope === scope && other.audience === audience)) &&
      echoes(text, other.text),
  );
  return twins.find(isCurrent) ?? twins.at(-1);
}

/** The id of a standing decision that already says this. */
export function decisionSaying(
  { decisionIndex }: Pick<Knowledge, "decisionIndex">,
  text: string,
): string | undefined {
  const near = decisionsWith(
    decisionIndex,
    relevantTo(decisionIndex, { text, files: [], workflow: null }, 10),
  );
  return near.find(({ title, reason }) =>
    [title, `${title}, because ${reason}`].some((known) => echoes(text, known)),
  )?.id;
}

/**
 * For what someone states, and perhaps approves at once. What the rules find goes through `novelAmong`.
 * The result is the memory's id, also if it was known already.
 */
export function proposeMemory(
  knowledge: Knowledge,
  proposal: MemoryProposal,
  { idAt }: Moment,
  approver?: Reviewer,
): Decided<string> {
  const known = proposal.supersedes === null ? sameMemory(knowledge.memory, proposal) : undefined;
  if (known !== undefined) return { events: [], result: known.id };
  const { text, supersedes, sources } = proposal;
  const decided = sources.length === 0 ? decisionSaying(knowledge, text) : undefined;
  if (isRecalled(text) || decided !== undefined) {
    const problem = decided
      ? `Decision ${decided} says this already.`
      : "This text cites Cairn's own output, so Cairn recalled it.";
    throw new CairnError(
      "NOT_ALLOWED",
      problem,
      "Propose only what you found out yourself, and cite events with --source.",
    );
  }
  if (supersedes !== null) requireCurrent(memoryNamed(knowledge.memory, supersedes));
  const [id, proposed] = [idAt(0), draft(MemoryProposed, proposal)];
  if (approver === undefined) return { events: [proposed], result: id };
  const candidate = {
    ...proposal,
    id,
    status: "candidate",
    isErased: false,
    actor: approver.actor,
    session: null,
  } as Memory;
  const digests = new Map(proposal.files.map((path, index) => [path, proposal.digests[index] as string]));
  const approval = reviewMemory(
    doubted(knowledge, candidate),
    { to: "approved", reason: null, digests },
    approver,
  );
  return { events: [proposed, ...approval], result: id };
}

export function retractSource(knowledge: Knowledge, source: string, reason: string): Draft[] {
  const command = memories.get(knowledge.memory, source)
    ? "memory invalidate"
    : decisions.get(knowledge.decisionIndex, source) && "decision reject";
  if (command)
    throw new CairnError(
      "INVALID_INPUT",
      `${source} has a review of its own.`,
      `Run: cairn ${command} ${source} --reason "…"`,
    );
  return retractions.get(knowledge.memory, source) === undefined
    ? [draft(SourceRetracted, { source, reason })]
    : [];
}

function requireCurrent(found: Memory): void {
  if (isCurrent(found)) return;
  const hint = found.supersededBy
    ? `Act on its successor, ${found.supersededBy}.`
    : "It reaches nobody as it is. See the others: cairn memory list";
  throw new CairnError("INVALID_TRANSITION", `Memory ${found.id} is already ${found.status}.`, hint);
}

export function supersedeMemory(knowledge: Knowledge, id: string, name: string, reviewer: Reviewer): Draft[] {
  const { id: successor, status } = memoryNamed(knowledge.memory, name);
  if (status !== "approved" || successor === id) {
    const problem =
      successor === id ? "A memory cannot replace itself." : `Memory ${successor} is not approved.`;
    throw new CairnError("INVALID_TRANSITION", problem, "Name another memory that is approved.");
  }
  const older = doubted(knowledge, memoryNamed(knowledge.memory, id));
  if (older.supersededBy !== successor) requireCurrent(older);
  return reviewMemory(older, { to: "superseded", reason: null, successor }, reviewer);
}

export interface MemoryVerdict {
  readonly to: Exclude<MemoryStatus, "candidate">;
  readonly reason: string | null;
  readonly successor?: string;
  /** The cited files as they are now. */
  readonly digests?: ReadonlyMap<string, string>;
}

export function reviewMemory(found: Doubted, verdict: MemoryVerdict, reviewer: Reviewer): Draft[] {
  const { id, status: from } = found;
  const { to, reason, successor = null } = verdict;
  const isApproval = to === "approved";
  if (from === to && !isApproval) return [];
  // A rejection can be thought better of. A replacement cannot, since both would then stand.
  if (from === "superseded" || !isApproval) requireCurrent(found);
  if (isApproval) requireApprovable(found, reviewer);
  const digests = isApproval ? found.files.map((path) => verdict.digests?.get(path) ?? "unknown") : [];
  return [
    draft(MemoryReviewed, {
      memory: id,
      from,
      to,
      successor,
      via: reviewer.via,
      by: reviewer.by,
      reason,
      digests,
    }),
  ];
}

function requireApprovable(found: Doubted, reviewer: Reviewer): void {
  const { id, doubts, isErased } = found;
  const [doubt] = doubts;
  if (isErased || doubt !== undefined) {
    const problem = doubt === undefined ? "was erased" : `rests on ${doubt.source}, which was ${doubt.fate}`;
    const hint = `If it is true all the same, state it afresh: cairn memory supersede ${id} "…"`;
    throw new CairnError("INVALID_TRANSITION", `Memory ${id} ${problem}.`, hint);
  }
  if (isSelfApproval(found, reviewer))
    throw selfApproval(
      `${reviewer.actor} cannot approve its own memory, ${id}.`,
      `cairn memory approve ${id}`,
      "memory",
    );
}
