// Where work stands: what the log says, held against the config and the working tree.

import * as Effect from "effect/Effect";
import {
  focusOf,
  lastRecordedFingerprint,
  OVERVIEW_VIEWS,
  type Situation,
  situationOf,
} from "../../../projections/overview/situation.js";
import { type Status, statusOf } from "../../../projections/overview/status.js";
import type { Point } from "../../engine/replay/filter.js";
import { type Op, type OpGen, op, query, withJournal } from "../../operation/context.js";
import type { Tree } from "../../platform/tree.js";
import type { Workspace } from "../../platform/workspace.js";
import { comparableChecks } from "../evidence/settings.js";
import { treeOrNull } from "../evidence/trees.js";
import { contributions } from "./contributions.js";

export interface WorkProgress {
  readonly situation: Situation;
  readonly status: Status;
  /** Null if it was not read. */
  readonly tree: Tree | null;
}

interface Question {
  readonly workflow?: string | undefined;
  readonly at?: Point | undefined;
  readonly isBrief?: boolean;
}

/** Whether the tree that is here says nothing of the question: one about the past, or about a stranger's bundle. */
function isOffTree(here: Workspace, at: Point | undefined): Op<boolean> {
  return withJournal(
    async ({ store }) => at !== undefined || (store.exported !== undefined && !here.isRepository),
  );
}

/** Pass `tree` if it has been read already. Otherwise it is read for a brief, or if there are receipts to judge. */
export const progressAt = op(function* (
  here: Workspace,
  { workflow, at, isBrief = false }: Question,
  tree?: Tree | null,
): OpGen<WorkProgress> {
  const isOff = yield* isOffTree(here, at);
  // Git lists the tree while the log is read.
  const look = async (): Promise<Tree | null> =>
    isOff ? null : tree === undefined ? treeOrNull(here) : tree;
  const early = isBrief ? look() : null;
  const situation = yield* query(
    OVERVIEW_VIEWS,
    (states) => situationOf(states, { worktree: here.worktree, workflow }),
    at,
  );
  const looking = early ?? (situation.receipts.length > 0 ? look() : null);
  const named = yield* comparableChecks(here);
  const added = yield* contributions({ here, focus: focusOf(situation), at, isBrief });
  const seen = yield* Effect.promise(async () => looking);
  const fingerprint = isOff ? lastRecordedFingerprint(situation) : (seen?.fingerprint ?? null);
  return { situation, status: statusOf(situation, named, fingerprint, added), tree: seen };
});
