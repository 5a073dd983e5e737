import * as Schema from "effect/Schema";
import { isTestPath, isWorthKeeping } from "../../../projections/evidence/weakening/files.js";
import type { Report } from "../../../projections/lifecycle/report.js";
import { reportMarkdown } from "../../../projections/lifecycle/report-markdown.js";
import { type Status, statusText } from "../../../projections/overview/status.js";
import {
  abandonWorkflow,
  finishWorkflow,
  moveWorkflow,
  startWorkflow,
} from "../../../projections/workflow/decide.js";
import { cappedPaths } from "../../../projections/workflow/gate.js";
import { checksOfWorkflow } from "../../../projections/workflow/phases.js";
import { NO_PLAN } from "../../../projections/workflow/plan/plan.js";
import {
  describeEntry,
  openWorkflow,
  type RosterEntry,
  roster,
  WORKFLOW_VIEWS,
} from "../../../projections/workflow/roster.js";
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
  workspace,
} from "../../operation/context.js";
import { at, flag, optionalText, text, workflow } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { type Recorded, recorded, withRedactions } from "../../operation/recorded.js";
import { findCommit } from "../../platform/git.js";
import type { Workspace } from "../../platform/workspace.js";
import { comparableChecks } from "../evidence/settings.js";
import { currentTree, markTree } from "../evidence/trees.js";
import { memorySettings } from "../memory/settings.js";
import { progressAt } from "../overview/progress.js";
import { closingFields } from "../workflow/closing.js";
import { isPlanFile, keepPlan, planFrom } from "../workflow/plans.js";
import { planFields, sourceOf } from "./plan.js";
import { change, close, findTarget, findTargetToClose } from "./steps.js";

export type Started = Recorded & Status & { readonly warnings: readonly string[] };

export const start = defineOperation({
  name: "start",
  description: "Start a workflow, from a plan or without one",
  example: 'cairn start --goal "Add login" --plan plan.md',
  mcp: { descriptions: { plan: "the plan itself, in Markdown or JSON" } },
  input: {
    goal: optionalText("what the work is for (default: the plan's goal or title)"),
    plan: Schema.optional(planFields.plan),
    source: planFields.source,
    parallel: flag("start it although this worktree has an open workflow"),
  },
  cli: { fromFile: "plan", fileName: "source" },
  *run(input): OpGen<Started> {
    const here = yield* workspace;
    const version =
      input.plan === undefined ? null : yield* planFrom(input.plan, sourceOf(here, input.source));
    const { plan = NO_PLAN, redactions = 0 } = version ?? {};
    const goal = input.goal ?? plan.goal;
    if (!goal) return yield* fail("INVALID_INPUT", "The workflow has no goal.", 'Add --goal "…".');
    // A broken config is better reported before the write than after it.
    const named = yield* comparableChecks(here);
    const tree = yield* currentTree(here);
    const { keepSources } = yield* attempt(() => import("../evidence/sources.js"));
    const base = {
      commit: here.isRepository ? yield* attempt(() => findCommit(here.root, "HEAD")) : null,
      sources: yield* keepSources(here, tree),
      checks: named.map(({ name, command, isRequired, paths }) => ({
        name,
        command,
        isRequired,
        ...(paths && { paths }),
      })),
      planFile: planFileOf(version?.source ?? ""),
    };
    const id = randomDigits(10).toLowerCase();
    const isParallel = input.parallel ?? false;
    const request = { id, goal, version, place: here.place, base, tree: yield* markTree(tree), isParallel };
    if (version !== null) yield* keepPlan(version);
    const written = recorded(
      yield* transact({ roster }, (states, { idAt }) => startWorkflow(states.roster, request, idAt(0))),
    );
    const { status } = yield* progressAt(here, { workflow: id }, tree);
    return { ...written, redactions: written.redactions + redactions, ...status, warnings: plan.warnings };
  },
  text: (started) => withRedactions(started, ...started.warnings, statusText(started)),
});

/** No check depends on the plan's file, so it must be a document, and not something that a check reads. */
function planFileOf(source: string): string | null {
  return isPlanFile(source) && !source.includes("://") && !isTestPath(source) && !isWorthKeeping(source)
    ? source
    : null;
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
    const uncommitted = yield* attempt(() => here.changed().then(cappedPaths, () => null));
    const gate = { checks: checksOfWorkflow(found.workflow), since: found.workflow.startTree };
    const written = yield* close(here, found, input, gate, (target, evidence, request, id) =>
      finishWorkflow(target, evidence, { ...request, next: input.next ?? null, uncommitted }, id),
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

export const move = defineOperation({
  name: "workflow move",
  description: "Carry a workflow on in this worktree and on this branch",
  example: "cairn workflow move",
  mcp: true,
  input: { workflow },
  *run(input): OpGen<Recorded & Status> {
    const here = yield* workspace;
    const { id } = (yield* findTarget(here, input.workflow)).workflow;
    const written = yield* transact(WORKFLOW_VIEWS, (states) =>
      moveWorkflow(openWorkflow(states, { ...here.place, workflow: id }), here.place),
    );
    return { ...recorded(written), ...(yield* progressAt(here, { workflow: id })).status };
  },
  text: (moved) => withRedactions(moved, statusText(moved)),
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
