// Runs one check, and records its receipt.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { AdHocRun } from "../../../projections/evidence/ad-hoc.js";
import { isOneOff, replacedBy } from "../../../projections/evidence/ad-hoc.js";
import { chooseCheck, requiredNames } from "../../../projections/evidence/checks.js";
import type { Scope } from "../../../projections/evidence/decide.js";
import { countsFor, MAX_NAMED_FILES } from "../../../projections/evidence/decide.js";
import type { TreeMark } from "../../../projections/evidence/events.js";
import { CheckDetailed, CheckRan } from "../../../projections/evidence/events.js";
import type { TestRun } from "../../../projections/evidence/results/run.js";
import type { Receipt, ReceiptDetails } from "../../../projections/evidence/state.js";
import { receiptOf, receipts, receiptsAt, withDetails } from "../../../projections/evidence/state.js";
import type { EventOf } from "../../../projections/kernel/event.js";
import { draft } from "../../../projections/kernel/event.js";
import { distinct } from "../../../projections/kernel/lists.js";
import { clip, firstFew, shellWords } from "../../../projections/kernel/text.js";
import { settleWorkflow } from "../../../projections/workflow/decide.js";
import type { Workflow } from "../../../projections/workflow/model.js";
import { workflows } from "../../../projections/workflow/state.js";
import type { OpGen } from "../../operation/context.js";
import { attempt, op, query, redactor, setting, transact, withJournal } from "../../operation/context.js";
import type { Recorded } from "../../operation/recorded.js";
import type { Workspace } from "../../platform/workspace.js";
import { branchPointTime } from "../evidence/baseline.js";
import { unmatched } from "../evidence/scopes.js";
import { checksSetting, comparableChecks } from "../evidence/settings.js";
import { keepSources, putJson, resultsOf } from "../evidence/sources.js";
import { markTree } from "../evidence/trees.js";
import { workStartOf } from "../workflow/owner.js";
import type { ObservedRun } from "./observe.js";
import { observeRun } from "./observe.js";

export type Checked = Recorded & Receipt & { readonly warnings: readonly string[] };

export interface CheckRequest {
  readonly name?: string | undefined;
  readonly command?: readonly string[] | undefined;
  readonly timeout?: number | undefined;
}

type History = Pick<ReceiptDetails, "isOneOff" | "replaced" | "suspects">;

const MAX_FAILURES = 10;
const MAX_MESSAGE_LENGTH = 400;
const MAX_SUSPECTS = 100;
/** An argument such as `add.test.js` or `test/add`. */
const FILE_NAME = /^[\w.][\w./-]*(?:\.[a-z]{1,4}|\/[\w-]+)$/i;

export const runCheck = op(function* (
  here: Workspace,
  workflow: Workflow | null,
  request: CheckRequest,
): OpGen<Checked> {
  const checks = yield* setting(checksSetting);
  // A separate redactor, since the result counts only the redactions in what is stored.
  const naming = yield* redactor;
  const { name, command, named } = chooseCheck(checks, request, (args) => naming.value(args));
  // A ledger that cannot take the receipt should say so before the check has run for minutes.
  yield* withJournal((journal) => journal.requireWritable("work"));

  const { place } = here;
  const cwd = request.command?.length ? here.cwd : here.root;
  const scope = { paths: named?.paths, plan: workflow?.base?.planFile ?? null };
  const timeoutSeconds = request.timeout ?? named?.timeoutSeconds;
  const run = yield* observeRun(here, { command, cwd, timeoutSeconds, scope, junit: named?.junit });
  const { outcome, exitCode, durationMs, before, after } = run;

  const redacting = yield* redactor;
  const { text, bytes, isCut } = run.output;
  const blob = yield* withJournal((journal) => journal.putBlob(Buffer.from(redacting.text(text))));
  const folder = here.pathInTree(cwd);
  const subject = { name, workflow: workflow?.id ?? null, worktree: here.worktree };
  const fingerprints = { before: before.tree.fingerprint, after: after.fingerprint };
  const receipt = {
    ...subject,
    command,
    folder,
    outcome,
    exitCode,
    durationMs,
    ...fingerprints,
    output: { blob, bytes, isCut },
  };
  const isMissing = (word: string): boolean => FILE_NAME.test(word) && !existsSync(resolve(cwd, word));
  const tests = naming.value(run.tests);
  const adHoc = {
    command: naming.value(command),
    hasOwnName: request.name !== undefined,
    exitCode,
    output: text,
    tests,
    namesMissingFile: command.slice(1).some(isMissing),
  };
  const details = {
    ...(yield* contentDetails(here, run, scope)),
    ...(yield* testDetails(tests)),
    ...(yield* historyOf(here, workflow, name, adHoc, run)),
  };

  const { events, redactions } = yield* transact({ workflows }, (states, { idAt }) => {
    const current = workflow && states.workflows.get(workflow.id);
    return [
      draft(CheckRan, receipt),
      draft(CheckDetailed, { ...subject, receipt: idAt(0), ...details }),
      ...(current ? settleWorkflow(current, place) : []),
    ];
  });
  const [ran, detailed] = events as [EventOf<typeof CheckRan>, EventOf<typeof CheckDetailed>];
  const missing = unmatched(before.tree, scope.paths);
  const warnings = [
    countsFor(named, receipt)
      ? []
      : `This does not meet the check, which cairn.json defines otherwise. Run: cairn check ${name}`,
    run.unsteady.length === 0
      ? []
      : `The receipt is stale, since these changed during the run: ${firstFew(run.unsteady, 5)}. Rerun it, or list what it writes in .gitignore.`,
    missing.length === 0
      ? []
      : `No file matches ${firstFew(missing, 5)} in its paths, so it depends on the whole tree.`,
    details.replaced.length === 0
      ? []
      : `This does not meet the check, which first ran as: cairn check --name ${name} -- ${shellWords(details.replaced)}`,
    details.isOneOff && workflow !== null && outcome !== "passed"
      ? "This was a one-off run, so no gate requires it."
      : [],
  ].flat();
  return { ...withDetails(receiptOf(ran), detailed), redactions: redactions + redacting.count, warnings };
});

function* contentDetails(
  here: Workspace,
  run: ObservedRun,
  scope: Scope,
): OpGen<Omit<ReceiptDetails, keyof History | "tests" | "results" | "failures">> {
  const { before, after, bytes, unsteady, outcome } = run;
  const isWorthKeeping = outcome === "failed" && before.tree.fingerprint === after.fingerprint;
  return {
    listing: ((yield* markTree(before.tree)) as TreeMark).listing,
    scope: before.fingerprintOf(scope),
    plan: scope.plan,
    bytes,
    isSteady: unsteady.length === 0,
    unsteady: unsteady.slice(0, MAX_NAMED_FILES),
    sources: isWorthKeeping ? yield* keepSources(here, after) : null,
  };
}

function* testDetails(run: TestRun | null): OpGen<Pick<ReceiptDetails, "tests" | "results" | "failures">> {
  if (run === null) return { tests: null, results: null, failures: [] };
  const { runner, passed, failed, skipped } = run;
  const failures = run.tests
    .filter(({ status }) => status === "failed")
    .slice(0, MAX_FAILURES)
    .map(({ name, file, message }) => ({
      name: clip(name, MAX_MESSAGE_LENGTH),
      file,
      message: message && clip(message, MAX_MESSAGE_LENGTH),
    }));
  return { tests: { runner, passed, failed, skipped }, results: yield* putJson(run), failures };
}

/** What the check's last run means for this one. Each run hands this on, since only a few receipts are kept. */
function* historyOf(
  here: Workspace,
  workflow: Workflow | null,
  name: string,
  adHoc: AdHocRun,
  run: ObservedRun,
): OpGen<History> {
  const checks = yield* comparableChecks(here);
  const named = checks.find((check) => check.name === name);
  const owner = workflow?.id ?? null;
  const previous = yield* query({ receipts }, (states) =>
    receiptsAt(states.receipts, here.worktree, owner).find(
      (other) => other.name === name && other.workflow === owner && countsFor(named, other),
    ),
  );
  const planned = workflow === null ? [] : [workflow, ...workflow.phases].flatMap((part) => part.checks);
  const declared = requiredNames(checks, planned);

  const carried = previous?.details?.suspects ?? [];
  // With no workflow, the work ends when the main branch moves on.
  const isOver =
    owner === null &&
    carried.length > 0 &&
    (previous as Receipt).at < (yield* attempt(() => branchPointTime(here)));
  const suspects = isOver ? [] : [...carried];
  if (previous?.outcome === "failed" && run.outcome === "passed") {
    const { editsBehindPass } = yield* attempt(() => import("../evidence/weakening.js"));
    const check = { name, command: adHoc.command, isRequired: true, timeoutSeconds: undefined };
    suspects.push(...(yield* editsBehindPass(here, check, workStartOf(workflow), previous, run.before.tree)));
  }
  const history = { isOneOff: false, replaced: [], suspects: distinct(suspects).slice(-MAX_SUSPECTS) };
  if (named !== undefined) return history;
  // With no workflow, a name is bound to its command only by a failure that still stands.
  const binding =
    owner !== null || previous?.outcome === "failed" || previous?.details?.replaced.length
      ? previous
      : undefined;
  return {
    ...history,
    isOneOff: isOneOff(adHoc, binding, declared.length > 0),
    replaced: replacedBy(adHoc, binding, yield* resultsOf(binding)),
  };
}
