// How far a memory can be trusted now: who may see it, what became of its sources, and whether its files changed.
import { type Decision, decisionIndex, decisions, isLive } from "../decisions/state.js";
import type { Index } from "../shared/rows.js";
import { isCurrent, isRetracted, type Memory, memories, memory } from "./state.js";

export const KNOWLEDGE = { memory, decisionIndex } as const;

export interface Knowledge {
  readonly memory: Index;
  readonly decisionIndex: Index;
  isErased(id: string): boolean;
}

/** A source that was erased, retracted or retired. `fate` says which. */
export interface Doubt {
  readonly source: string;
  readonly fate: string;
}

export interface Reader {
  readonly actor: string;
  readonly roles: readonly string[];
}

export type Doubted = Memory & { readonly doubts: readonly Doubt[] };

/** `staleFiles` have changed since it was proposed or last approved. */
export type JudgedMemory = Doubted & { readonly staleFiles: readonly string[] };

export function isFor({ scope, audience }: Memory, { actor, roles }: Reader): boolean {
  const names = scope === "agent" ? [actor] : roles;
  return scope === "project" || names.some((name) => name.toLowerCase() === audience?.toLowerCase());
}

/** Follows the sources, and theirs in turn. */
export function doubtsAbout(knowledge: Knowledge, sources: readonly string[]): Doubt[] {
  const doubts: Doubt[] = [];
  const reached = new Set(sources);
  for (const source of reached) {
    const remembered = memories.get(knowledge.memory, source);
    const decided = decisions.get(knowledge.decisionIndex, source);
    const fates = [
      knowledge.isErased(source) && "erased",
      isRetracted(knowledge.memory, source) && "retracted",
      remembered && !isCurrent(remembered) && remembered.status,
      decided && !isLive(decided) && decided.status,
    ];
    const fate = fates.find((found) => typeof found === "string");
    if (fate !== undefined) doubts.push({ source, fate });
    for (const further of (remembered ?? decided)?.sources ?? []) reached.add(further);
  }
  return doubts;
}

export function doubted(knowledge: Knowledge, found: Memory): Doubted {
  return { ...found, doubts: doubtsAbout(knowledge, found.sources) };
}

export const WITHHELD = "[withheld: it or its source was erased]";

/** The text may be a copy of erased text, so it is not shown. */
export function isWithheld({ isErased, doubts }: Pick<Doubted, "isErased" | "doubts">): boolean {
  return isErased || doubts.some(({ fate }) => fate === "erased");
}

/** If Cairn proposed the decision, `doubts` are about the answers that it was drawn from. */
export type DoubtedDecision = Decision & { readonly doubts: readonly Doubt[] };

export function withDoubts(knowledge: Knowledge, decision: Decision): DoubtedDecision {
  const doubts = doubtsAbout(knowledge, decision.sources);
  return { ...decision, doubts, ...(isWithheld({ isErased: false, doubts }) ? { title: WITHHELD } : {}) };
}

/** Whether the memory may appear in a brief, a report or an exported view. */
export function isSound(found: Doubted): boolean {
  return found.status === "approved" && !found.isErased && found.doubts.length === 0;
}

/** `digests` has the files as they are now. A file that is not in it never counts as stale. */
export function withStaleFiles(found: Doubted, digests: ReadonlyMap<string, string>): JudgedMemory {
  const isStale = (path: string, index: number): boolean =>
    digests.has(path) && digests.get(path) !== found.digests[index];
  return { ...found, staleFiles: found.files.filter(isStale) };
}
