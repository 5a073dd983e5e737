// Answers that came second, having been given in a clone that had not yet seen the first.
import type { Rows } from "../kernel/projection.js";
import { type Index, rowKind } from "../shared/rows.js";

export interface LostAnswer {
  readonly question: string;
  readonly answer: string;
  readonly at: string;
}

const byActor = rowKind<readonly LostAnswer[]>("lost");
const MAX_KEPT = 10;

/** Newest first. */
export function lostAnswersOf(index: Index, actor: string): readonly LostAnswer[] {
  return byActor.get(index, actor) ?? [];
}

export function addLostAnswer(rows: Rows<unknown>, actor: string, lost: LostAnswer): void {
  byActor.set(rows, actor, [lost, ...lostAnswersOf(rows, actor).slice(0, MAX_KEPT - 1)]);
}
