// The status of the work: the log, compared with the config and the working tree.

import * as Effect from "effect/Effect";
import type { Evidence } from "../../../projections/evidence/decide.js";
import { LOG_NAMES } from "../../../projections/kernel/event.js";
import {
  focusOf,
  lastRecordedTree,
  OVERVIEW_VIEWS,
  type Situation,
  situationOf,
} from "../../../projections/overview/situation.js";
import { type Status, statusOf } from "../../../projections/overview/status.js";
import type { Contribution } from "../../../projections/shared/topics.js";
import type { Point } from "../../engine/replay/filter.js";
import { attempt, CurrentLedger, type OpGen, op, query } from "../../operation/context.js";
import { loadAll, type OverviewRequest } from "../../operation/feature.js";
import type { Tree } from "../../platform/tree.js";
import type { Workspace } from "../../platform/workspace.js";
import { evidenceOn, recordedEvidence } from "../evidence/evidence.js";
import { comparableChecks } from "../evidence/settings.js";
import { treeOrNull } from "../evidence/trees.js";
import { withEditedPlan } from "../workflow/plans.js";

interface WorkProgress {
  readonly situation: Situation;
  readonly status: Status;
  readonly evidence: Evidence;
  /** Null if it was not read. */
  readonly tree: Tree | null;
}

interface ProgressRequest {
  readonly workflow?: string | undefined;
  readonly at?: Point | undefined;
  readonly isBrief?: boolean;
}

/** Asks each feature that the project uses what it adds to `status` or the brief. */
const contributions = op(function* (request: Omit<OverviewRequest, "hasEvents">): OpGen<Contribution[]> {
  const { features, journal } = yield* CurrentLedger;
  const types = (yield* attempt(() => Promise.all(LOG_NAMES.map((log) => journal.types(log))))).flat();
  const hasEvents = (...prefixes: readonly string[]): boolean =>
    types.some((type) => prefixes.some((prefix) => type.startsWith(prefix)));
  const used = features.flatMap(({ status }) =>
    status && (!status.when || hasEvents(...status.when)) ? status.load : [],
  );
  return yield* Effect.forEach(yield* attempt(() => loadAll(used)), (contribute) =>
    contribute({ ...request, hasEvents }),
  );
});

/** Pass `tree` if it has been read already. Otherwise it is read for a brief, or if there are receipts to judge. */
export const progressAt = op(function* (
  here: Workspace,
  { workflow, at, isBrief = false }: ProgressRequest,
  tree?: Tree | null,
): OpGen<WorkProgress> {
  const { store } = (yield* CurrentLedger).journal;
  // The working tree says nothing about the past, or about a bundle from another project.
  const ignoresTree = at !== undefined || (store.exported !== undefined && !here.isRepository);
  // Git lists the tree while the log is read.
  const look = async (): Promise<Tree | null> =>
    ignoresTree ? null : tree === undefined ? treeOrNull(here) : tree;
  const early = isBrief ? look() : null;
  const found = yield* query(
    OVERVIEW_VIEWS,
    (states) => situationOf(states, { ...here.place, workflow }),
    at,
  );
  const isLastKnown = ignoresTree || found.elsewhere !== null;
  const planned =
    isLastKnown || !found.workflow?.base?.planFile ? null : yield* withEditedPlan(here, found.workflow);
  const situation = {
    ...found,
    workflow: planned?.workflow ?? found.workflow,
    elsewhere: ignoresTree ? null : found.elsewhere,
  };
  const looking = isLastKnown ? null : (early ?? (situation.receipts.length > 0 ? look() : null));
  const named = yield* comparableChecks(here);
  const added = yield* contributions({ here, focus: focusOf(situation), at, isBrief });
  if (planned?.problem)
    added.push({ topics: [{ title: "Plan", lines: [planned.problem], weight: "essential" }], step: null });
  const seen = yield* Effect.promise(async () => looking);
  const known = { receipts: situation.receipts, named };
  const evidence = isLastKnown
    ? {
        ...(yield* recordedEvidence(lastRecordedTree(situation), known)),
        isLastKnown: found.elsewhere !== null && !ignoresTree,
      }
    : yield* evidenceOn(seen, known, here);
  return { situation, status: statusOf(situation, evidence, added), evidence, tree: seen };
});
