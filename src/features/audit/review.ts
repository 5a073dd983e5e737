// What the log and the base say of the content under review.

import type { GatedChange, GateWeakening } from "../../../projections/audit/gate.js";
import { undeclaredChecks, withReasons } from "../../../projections/audit/gate.js";
import type { Evidence } from "../../../projections/evidence/decide.js";
import { isOnContent } from "../../../projections/evidence/decide.js";
import type { Receipt } from "../../../projections/evidence/state.js";
import { NO_ID } from "../../engine/log/ids.js";
import { idOf } from "../../engine/replay/filter.js";
import type { OpGen } from "../../operation/context.js";
import { attempt, op, redactor, withJournal } from "../../operation/context.js";
import { flag, optionalText } from "../../operation/fields.js";
import { commitTree } from "../../platform/revisions.js";
import type { Workspace } from "../../platform/workspace.js";
import { evidenceOn } from "../evidence/evidence.js";
import { weakeningsIn } from "../evidence/weakening.js";
import type { Coverage, GateRecord } from "./gate-evidence.js";
import { recordedFor } from "./gate-evidence.js";
import { failingBaseTests } from "./rerun.js";
import type { GateSubject } from "./subject.js";

export interface Review {
  readonly record: GateRecord;
  readonly evidence: Evidence;
  readonly change: GatedChange;
  readonly weakenings: readonly GateWeakening[];
}

export const reviewFields = {
  base: optionalText(
    "the branch whose cairn.json is the policy (default: the pull request's, else the main one)",
  ),
  head: optionalText("the commit to judge (default: the pull request's, else the working tree)"),
  baseTests: flag("also run the base's tests against this code, and list those that no longer pass"),
};

export const reviewOf = op(function* (
  here: Workspace,
  subject: GateSubject,
  signed: readonly Coverage[],
  runsBaseTests: boolean,
): OpGen<Review> {
  const { tree, head, fork, branch, mergeBaseTime } = subject;
  const redacting = yield* redactor;
  const named = redacting.value(subject.checks);
  const content = yield* evidenceOn(tree, { receipts: [], named });
  const isForContent = (receipt: Receipt): boolean => isOnContent(receipt, content);
  const record = yield* withJournal((journal) => recordedFor(journal, isForContent, signed));
  const evidence = yield* evidenceOn(
    tree,
    { receipts: record.receipts, named },
    head === null ? here : undefined,
  );
  const since = mergeBaseTime === null ? NO_ID : idOf(mergeBaseTime, "base");
  const change = {
    ...record,
    tested: record.receipts.filter(isForContent),
    fingerprint: tree.fingerprint,
    branch,
    since,
  };
  if (fork === null) return { record, evidence, change, weakenings: [] };

  const base = yield* attempt(() => commitTree(here.root, fork));
  const found = yield* weakeningsIn(here, {
    baseline: { tree: base, sources: null, checks: null },
    tree,
    isWorking: head === null,
    evidence,
    terms: redacting.value(subject.ownChecks),
    names: undeclaredChecks(evidence),
  });
  if (runsBaseTests) found.push(...(yield* failingBaseTests(here, subject, base)));
  return { record, evidence, change, weakenings: withReasons(found, change) };
});
