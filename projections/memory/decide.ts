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
import { isCurrent, isRetracted, type Memory, memories, memoriesLike } from "./state.js";
import { type Doubted, doubted, type Knowledge } from "./trust.js";

export type MemoryProposal = EventOf<typeof MemoryProposed>["data"];

export const MAX_MEMORY_LENGTH = 2000;

export function memoryNamed(index: Index, id: string): Memory {
  const found = memories.get(index, idIn(id));
  if (found !== undefined) return found;
  throw new CairnError("NOT_FOUND", `There is no memory ${id}.`, "List them: cairn memory list --all");
}

/** A memory of any status that already says this to the same readers. */
export function sameMemory(
  index: Index,
  { text, scope, audience }: Pick<MemoryProposal, "text" | "scope" | "audience">,
): Memory | undefined {
  const duplicates = memoriesLike(index, text).filter(
    (other) =>
      (other.scope === "project" || (other.scope === scope && other.audience === audience)) &&
      echoes(text, other.text),
  );
  return duplicates.find(isCurrent) ?? duplicates.at(-1);
}

/** The id of a live decision that already says this. */
export function decisionSaying(
  { decisionIndex }: Pick<Knowledge, "decisionIndex">,
  text: string,
): string | undefined {
  const ids = relevantTo(decisionIndex, { text, files: [], workflow: null }, 10);
  return decisionsWith(decisionIndex, ids).find(({ title, reason }) =>
    [title, `${title}, because ${reason}`].some((known) => echoes(text, known)),
  )?.id;
}

/**
 * For a memory that someone states, and may approve at once. Rule-found candidates use `novelAmong`.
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
    const hint = "Propose only what you found out yourself, and cite events with --source.";
    throw new CairnError("NOT_ALLOWED", problem, hint);
  }
  if (supersedes !== null) requireCurrent(memoryNamed(knowledge.memory, supersedes));
  const [id, proposed] = [idAt(0), draft(MemoryProposed, proposal)];
  if (approver === undefined) return { events: [proposed], result: id };
  const { actor } = approver;
  const candidate = { ...proposal, id, status: "candidate", isErased: false, actor, session: null } as Memory;
  const digests = new Map(proposal.files.map((path, index) => [path, proposal.digests[index] as string]));
  const verdict = { to: "approved", reason: null, digests } as const;
  return {
    events: [proposed, ...reviewMemory(doubted(knowledge, candidate), verdict, approver)],
    result: id,
  };
}

export function retractSource(knowledge: Knowledge, source: string, reason: string): Draft[] {
  const command = memories.get(knowledge.memory, source)
    ? "memory invalidate"
    : decisions.get(knowledge.decisionIndex, source) && "decision reject";
  if (command) {
    const hint = `Run: cairn ${command} ${source} --reason "…"`;
    throw new CairnError("INVALID_INPUT", `${source} has a review of its own.`, hint);
  }
  return isRetracted(knowledge.memory, source) ? [] : [draft(SourceRetracted, { source, reason })];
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
  // A rejected memory can be approved later. A superseded one cannot, or it would apply beside its successor.
  if (from === "superseded" || !isApproval) requireCurrent(found);
  if (isApproval) requireApprovable(found, reviewer);
  const digests = isApproval ? found.files.map((path) => verdict.digests?.get(path) ?? "unknown") : [];
  const { via, by } = reviewer;
  return [draft(MemoryReviewed, { memory: id, from, to, successor, via, by, reason, digests })];
}

function requireApprovable(found: Doubted, reviewer: Reviewer): void {
  const { id, doubts, isErased } = found;
  const [doubt] = doubts;
  if (isErased || doubt !== undefined) {
    const problem = doubt === undefined ? "was erased" : `rests on ${doubt.source}, which was ${doubt.fate}`;
    const hint = `If it is true all the same, state it afresh: cairn memory supersede ${id} "…"`;
    throw new CairnError("INVALID_TRANSITION", `Memory ${id} ${problem}.`, hint);
  }
  if (isSelfApproval(found, reviewer)) {
    const problem = `${reviewer.actor} cannot approve its own memory, ${id}.`;
    throw selfApproval(problem, `cairn memory approve ${id}`, "memory");
  }
}
