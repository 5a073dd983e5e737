// Compares the checks of a gate, and the tests behind them, with those at the start of the work.

import type { NamedCheck } from "../../../projections/evidence/checks.js";
import { isSameCommand } from "../../../projections/evidence/checks.js";
import type { Evidence } from "../../../projections/evidence/decide.js";
import { judgeCheck, judgeRequired } from "../../../projections/evidence/decide.js";
import type { Weakening } from "../../../projections/evidence/events.js";
import type { Receipt } from "../../../projections/evidence/state.js";
import type { CheckTerms } from "../../../projections/evidence/weakened.js";
import { replacedCommand, weakenedTerms } from "../../../projections/evidence/weakened.js";
import type { CheckRuns } from "../../../projections/evidence/weakening/compare.js";
import { redToGreen, weakeningsBetween } from "../../../projections/evidence/weakening/compare.js";
import type { Side } from "../../../projections/evidence/weakening/files.js";
import { distinct } from "../../../projections/kernel/lists.js";
import { CONFIG_FILE } from "../../engine/locate.js";
import type { OpGen } from "../../operation/context.js";
import { attempt, op, redactor } from "../../operation/context.js";
import { parseConfig } from "../../platform/config.js";
import type { Tree } from "../../platform/tree.js";
import type { Workspace } from "../../platform/workspace.js";
import type { Baseline, WorkStart } from "./baseline.js";
import { baselineOf } from "./baseline.js";
import { checksSetting } from "./settings.js";
import { resultsOf, sidesOf } from "./sources.js";
import { listedTree } from "./trees.js";

export interface Comparison {
  readonly baseline: Baseline;
  readonly tree: Tree;
  /** Whether `tree` is the working tree, and not a commit. */
  readonly isWorking: boolean;
  readonly evidence: Evidence;
  /** The checks of `tree`, if the evidence has others. */
  readonly terms?: readonly CheckTerms[];
  /** The checks that the gate requires, besides those that `cairn.json` does. */
  readonly names: readonly string[];
}

/** For the gate of a workflow or a task. */
export const weakeningsSince = op(function* (
  here: Workspace,
  start: WorkStart,
  tree: Tree,
  evidence: Evidence,
  names: readonly string[],
): OpGen<Weakening[]> {
  const baseline = yield* baselineOf(here, start, tree);
  const {
    tree: earlier,
    sources,
    checks,
  } = baseline ?? { tree, sources: null, checks: start.checks ?? null };
  // What a merge or a rebase brought in is not this work's doing.
  const { at } = start;
  const incoming =
    at === undefined || baseline === null ? new Map() : yield* attempt(() => here.incoming(at));
  const merged = { tree: earlier.with(incoming), sources, checks: incoming.has(CONFIG_FILE) ? null : checks };
  return yield* weakeningsIn(here, { baseline: merged, tree, isWorking: true, evidence, names });
});

export const weakeningsIn = op(function* (
  here: Workspace,
  { baseline, tree, isWorking, evidence, terms = evidence.named, names }: Comparison,
): OpGen<Weakening[]> {
  const [base, head] = (yield* sidesOf(
    here,
    [baseline, { tree, sources: null }],
    isWorking ? tree : null,
  )) as [Side, Side];
  const redacting = yield* redactor;
  const earlier = redacting.value(baseline.checks ?? (yield* attempt(() => checksIn(here, base))));
  const statuses = judgeRequired(names, evidence);
  const isGated = ({ name, isRequired }: CheckTerms): boolean =>
    isRequired || names.includes(name) || statuses.some((status) => status.name === name);
  const gated = earlier.filter(isGated);
  const adHoc = statuses.flatMap(({ name, receipt }) =>
    receipt === null || evidence.named.some((check) => check.name === name) ? [] : receipt,
  );
  const found = [...weakenedTerms(gated, terms), ...adHoc.flatMap(replacedCommand)];
  if (baseline.tree.fingerprint === tree.fingerprint) return found;

  const runs: CheckRuns[] = [];
  const edited: Weakening[] = [];
  for (const name of distinct([...gated, ...statuses].map((check) => check.name))) {
    const { receipt, standing } =
      statuses.find((status) => status.name === name) ?? judgeCheck(name, evidence);
    const command =
      [...gated, ...evidence.named].find((check) => check.name === name)?.command ?? receipt?.command ?? [];
    const check = { name, command, isRequired: true, timeoutSeconds: undefined };
    const own = evidence.receipts.filter((other) => other.name === name);
    const before = yield* resultsOf(
      own.find(
        (other) =>
          other.before === baseline.tree.fingerprint &&
          other.outcome === "passed" &&
          isSameCommand(other.command, command),
      ),
    );
    runs.push({ check, before, after: standing === "fresh" ? yield* resultsOf(receipt) : null });
    const suspects = receipt?.details?.suspects ?? [];
    // Only an edit that is still there counts, so those files are put back as they were and compared.
    if (suspects.length > 0)
      edited.push(
        ...(yield* attempt(() => redToGreen(check, base, overlaid(head, base, suspects), head, null))),
      );
  }
  if (runs.length > 0) found.push(...(yield* attempt(() => weakeningsBetween(base, head, runs))));
  const isTold = ({ files, tests }: Weakening): boolean =>
    files.every((file) => found.some((other) => other.files.includes(file))) &&
    tests.every((test) => found.some((other) => other.tests.includes(test)));
  const bound = (weakening: Weakening): Weakening =>
    weakening.kind === "script" || weakening.kind === "settings"
      ? { ...weakening, ids: weakening.files.map((file) => head.ids.get(file)).join(" ") }
      : weakening;
  return redacting.value([...found, ...edited.filter((weakening) => !isTold(weakening))].map(bound));
});

/** A `cairn.json` that was broken named no checks. */
async function checksIn({ settingKeys }: Workspace, side: Side): Promise<NamedCheck[]> {
  try {
    return parseConfig((await side.read(CONFIG_FILE)) ?? "{}", settingKeys).get(checksSetting);
  } catch {
    return [];
  }
}

function overlaid(side: Side, other: Side, paths: readonly string[]): Side {
  const ids = new Map(side.ids);
  for (const path of paths) {
    const id = other.ids.get(path);
    if (id === undefined) ids.delete(path);
    else ids.set(path, id);
  }
  return { ids, read: (path) => (paths.includes(path) ? other : side).read(path) };
}

/** The files whose edits alone turned a check from its failure in `red` to a pass on `tree`. */
export const editsBehindPass = op(function* (
  here: Workspace,
  check: NamedCheck,
  start: WorkStart,
  red: Receipt,
  tree: Tree,
): OpGen<readonly string[]> {
  const failedOn = red.details && (yield* listedTree(red.details.listing, tree));
  if (!failedOn || failedOn.fingerprint === tree.fingerprint) return [];
  const failing = { tree: failedOn, sources: red.details?.sources ?? null };
  const baseline = (yield* baselineOf(here, start, tree)) ?? failing;
  const sides = (yield* sidesOf(here, [baseline, failing, { tree, sources: null }], tree)) as [
    Side,
    Side,
    Side,
  ];
  const failed = yield* resultsOf(red);
  return (yield* attempt(() => redToGreen(check, ...sides, failed))).flatMap(({ files }) => files);
});
