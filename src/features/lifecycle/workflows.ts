import * as Schema from "effect/Schema";
import { Redactor } from "../../../projections/kernel/redaction/redact.js";
import type { Report } from "../../../projections/lifecycle/report.js";
import { reportMarkdown } from "../../../projections/lifecycle/report-markdown.js";
import { type Status, statusText } from "../../../projections/overview/status.js";
import { abandonWorkflow, finishWorkflow, startWorkflow } from "../../../projections/workflow/decide.js";
import { cappedPaths } from "../../../projections/workflow/gate.js";
import { NO_PLAN, type Plan } from "../../../projections/workflow/plan/plan.js";
import { describeEntry, type RosterEntry, roster } from "../../../projections/workflow/roster.js";
import { randomDigits } from "../../engine/log/ids.js";
import type { Point } from "../../engine/replay/filter.js";
import {
  attempt,
  fail,
  type Op,
  type OpGen,
  query,
  setting,
  transact,
  withJournal,
  workspace,
} from "../../operation/context.js";
import { at, flag, optionalText, text, workflow } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { type Recorded, recorded, withRedactions } from "../../operation/recorded.js";
import type { Workspace } from "../../platform/workspace.js";
import { comparableChecks } from "../evidence/settings.js";
import { currentTree, markTree } from "../evidence/trees.js";
import { memorySettings } from "../memory/settings.js";
import { progressAt } from "../overview/progress.js";
import { closingFields, closingRequest } from "../workflow/closing.js";
import { change, close, findTargetToClose } from "./steps.js";

export type Started = Recorded & Status & { readonly warnings: readonly string[] };

export const start = defineOperation({
  name: "start",
  description: "Start a workflow, from a plan or without one",
  example: 'cairn start --goal "Add login" --plan plan.md',
  mcp: { descriptions: { plan: "the plan itself, in Markdown or JSON" } },
  input: {
    goal: optionalText("what the work is for (default: the plan's goal or title)"),
    plan: Schema.optional(
      Schema.Unknown.annotate({ description: "a plan in Markdown or JSON, or - for standard input" }),
    ),
    parallel: flag("start it although this worktree has an open workflow"),
  },
  cli: { fromFile: "plan" },
  *run(input): OpGen<Started> {
    const here = yield* workspace;
    const { plan, redactions } = yield* planFrom(input.plan);
    const goal = input.goal ?? plan.goal;
    if (!goal) return yield* fail("INVALID_INPUT", "The workflow has no goal.", 'Add --goal "…".');
    // A broken config is better reported before the write than after it.
    yield* comparableChecks(here);
    const tree = yield* currentTree(here);
    const { worktree, folder, branch } = here;
    const id = randomDigits(10).toLowerCase();
    const isParallel = input.parallel ?? false;
    const request = { id, goal, plan, worktree, folder, branch, tree: yield* markTree(tree), isParallel };
    const written = recorded(yield* transact({ roster }, (states) => startWorkflow(states.roster, request)));
    const { status } = yield* progressAt(here, { workflow: id }, tree);
    return { ...written, redactions: written.redactions + redactions, ...status, warnings: plan.warnings };
  },
  text: (started) => withRedactions(started, ...started.warnings, statusText(started)),
});

function planFrom(source: unknown): Op<{ plan: Plan; redactions: number }> {
  return withJournal(async ({ author }) => {
    if (source === undefined) return { plan: NO_PLAN, redactions: 0 };
    const { readPlan } = await import("../../../projections/workflow/plan/read.js");
    const redactor = new Redactor(author.surroundings);
    return { plan: readPlan(source, (value) => redactor.value(value)), redactions: redactor.count };
  });
}

export const finish = defineOperation({
  name: "finish",
  description: "Close the workflow if its checks pass, and print its report",
  example: 'cairn finish --summary "Login works" --next "Watch the error rate"',
  mcp: true,
  input: { ...closingFields, next: optionalText("what should happen after this") },
  *run(input): OpGen<Recorded & { readonly report: Report }> {
    const here = yield* workspace;
    const found = yield* findTargetToClose(here, input.workflow);
    // The report needs these, and a broken config is better reported before the write than after it.
    yield* setting(memorySettings);
    const closing = yield* closingRequest(here, input, found.workflow.startTree, yield* currentTree(here));
    const uncommitted = yield* attempt(() => here.changed().then(cappedPaths, () => null));
    const written = yield* close(here, found, closing, (target, evidence, request) =>
      finishWorkflow(target, evidence, { ...request, next: input.next ?? null, uncommitted }),
    );
    return { ...recorded(written), report: yield* reportFor(here, found.workflow.id) };
  },
  text: (finished) => withRedactions(finished, reportMarkdown(finished.report)),
});

export const report = defineOperation({
  name: "workflow report",
  description: "Print the report of a workflow, open or closed",
  example: "cairn workflow report --workflow main",
  mcp: true,
  isReadOnly: true,
  input: { workflow, at },
  *run(input): OpGen<Report> {
    return yield* reportFor(yield* workspace, input.workflow, input.at);
  },
  text: reportMarkdown,
});

/** The report is loaded lazily, since it imports all of the memory feature. */
function* reportFor(here: Workspace, name: string | undefined, point?: Point): OpGen<Report> {
  const { gatherReport } = yield* attempt(() => import("./report.js"));
  return yield* gatherReport(here, name, point);
}

export const abandon = defineOperation({
  name: "workflow abandon",
  description: "Close a workflow that will not be finished",
  example: 'cairn workflow abandon --reason "The feature was dropped"',
  mcp: true,
  input: { reason: text("why it is given up"), workflow },
  *run(input): OpGen<Recorded & { readonly workflow: string }> {
    const here = yield* workspace;
    const found = yield* findTargetToClose(here, input.workflow);
    const written = yield* change(here, found, (target) => abandonWorkflow(target, input.reason));
    return { ...recorded(written), workflow: found.workflow.id };
  },
  text: (abandoned) => withRedactions(abandoned, `Abandoned workflow ${abandoned.workflow}.`),
});

export interface WorkflowList {
  readonly open: readonly RosterEntry[];
  /** The last twenty, newest first. */
  readonly closed: readonly RosterEntry[];
}

export const list = defineOperation({
  name: "workflow list",
  description: "List the open workflows, and the last that were closed",
  example: "cairn workflow list",
  mcp: true,
  isReadOnly: true,
  input: { at },
  run: (input): Op<WorkflowList> => query({ roster }, (states) => states.roster, input.at),
  text: ({ open, closed }) =>
    [
      ...open.map((entry) => `open    ${describeEntry(entry)}`),
      ...closed.map((entry) => `closed  ${describeEntry(entry)}`),
    ].join("\n") || "There is no workflow yet.",
});
