// Runs one check, and records its receipt.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { ChosenCheck, NamedCheck } from "../../../projections/evidence/checks.js";
import { chooseCheck } from "../../../projections/evidence/checks.js";
import type { Scope } from "../../../projections/evidence/decide.js";
import { countsFor, MAX_NAMED_FILES } from "../../../projections/evidence/decide.js";
import type { TreeMark } from "../../../projections/evidence/events.js";
import { CheckDetailed, CheckRan } from "../../../projections/evidence/events.js";
import type { TestRun } from "../../../projections/evidence/results/run.js";
import type { Receipt, ReceiptDetails } from "../../../projections/evidence/state.js";
import { receiptOf, withDetails } from "../../../projections/evidence/state.js";
import type { EventOf } from "../../../projections/kernel/event.js";
import { draft } from "../../../projections/kernel/event.js";
import { clip, firstFew, shellWords } from "../../../projections/kernel/text.js";
import { settleWorkflow } from "../../../projections/workflow/decide.js";
import type { Workflow } from "../../../projections/workflow/model.js";
import { workflows } from "../../../projections/workflow/state.js";
import type { OpGen } from "../../operation/context.js";
import { op, redactor, setting, transact, withJournal } from "../../operation/context.js";
import type { Recorded } from "../../operation/recorded.js";
import type { Workspace } from "../../platform/workspace.js";
import { unmatched } from "../evidence/scopes.js";
import { checksSetting } from "../evidence/settings.js";
import { keepSources, putJson } from "../evidence/sources.js";
import { markTree } from "../evidence/trees.js";
import { type History, historyOf } from "./history.js";
import type { ObservedRun } from "./observe.js";
import { observeRun } from "./observe.js";

export type Checked = Recorded & Receipt & { readonly warnings: readonly string[] };

export interface CheckRequest {
  readonly name?: string | undefined;
  readonly command?: readonly string[] | undefined;
  readonly timeout?: number | undefined;
}

interface RunSubject extends ChosenCheck {
  readonly cwd: string;
  readonly hasOwnName: boolean;
  /** The agent that ran it, if Cairn did not. */
  readonly observedIn?: string;
}

const MAX_FAILURES = 10;
const MAX_MESSAGE_LENGTH = 400;
/** An argument such as `add.test.js` or `test/add`. */
const FILE_NAME = /^[\w.][\w./-]*(?:\.[a-z]{1,4}|\/[\w-]+)$/i;

export const runCheck = op(function* (
  here: Workspace,
  workflow: Workflow | null,
  request: CheckRequest,
): OpGen<Checked> {
  const checks = yield* setting(checksSetting);
  const naming = yield* redactor;
  const chosen = chooseCheck(checks, request, (args) => naming.value(args));
  const { command, named } = chosen;
  // A ledger that cannot take the receipt should say so before the check has run for minutes.
  yield* withJournal((journal) => journal.requireWritable("work"));

  const cwd = request.command?.length ? here.cwd : here.root;
  const scope = scopeFor(named, workflow);
  const timeoutSeconds = request.timeout ?? named?.timeoutSeconds;
  const run = yield* observeRun(here, { command, cwd, timeoutSeconds, scope, junit: named?.junit });
  return yield* recordRun(here, workflow, { ...chosen, cwd, hasOwnName: request.name !== undefined }, run);
});

export function scopeFor(named: NamedCheck | undefined, workflow: Workflow | null): Scope {
  return { paths: named?.paths, plan: workflow?.base?.planFile ?? null };
}

export const recordRun = op(function* (
  here: Workspace,
  workflow: Workflow | null,
  { name, command, named, cwd, hasOwnName, observedIn }: RunSubject,
  run: ObservedRun,
): OpGen<Checked> {
  const { outcome, exitCode, durationMs, before, after } = run;
  const scope = scopeFor(named, workflow);
  // A separate redactor, since the result counts only the redactions in what is stored.
  const naming = yield* redactor;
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
    hasOwnName,
    exitCode,
    output: text,
    tests,
    namesMissingFile: command.slice(1).some(isMissing),
  };
  const details = {
    ...(yield* contentDetails(here, run, scope)),
    ...(yield* testDetails(tests)),
    ...(yield* historyOf(here, workflow, name, adHoc, run)),
    ...(observedIn && { observedIn }),
  };

  const { events, redactions } = yield* transact({ workflows }, (states, { idAt }) => {
    const current = workflow && states.workflows.get(workflow.id);
    return [
      draft(CheckRan, receipt),
      draft(CheckDetailed, { ...subject, receipt: idAt(0), ...details }),
      ...(current ? settleWorkflow(current, here.place) : []),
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
