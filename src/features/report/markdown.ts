import { reasonFor } from "../../../projections/evidence/weakened.js";
import { summaryMarkdown, type Verdict } from "../../../projections/report/summary.js";
import { checksOfWorkflow } from "../../../projections/workflow/phases.js";
import type { Point } from "../../engine/replay/filter.js";
import { type OpGen, op, redactor, workspace } from "../../operation/context.js";
import { weakeningsSince } from "../evidence/weakening.js";
import { recordedGraph } from "../graph/recorded-graph.js";
import { gatherReport } from "../lifecycle/report.js";
import { progressAt } from "../overview/progress.js";
import { workStartOf } from "../workflow/owner.js";

export const summaryFor = op(function* (
  question: {
    readonly workflow?: string | undefined;
    readonly at?: Point | undefined;
  },
  verdict?: Verdict,
): OpGen<string> {
  const here = yield* workspace;
  const { status, evidence, tree } = yield* progressAt(here, question);
  const workflow = status.workflow ?? status.previous;
  const report = workflow && (yield* gatherReport(here, workflow.id, question.at));
  const own = yield* recordedGraph(workflow?.worktree ?? here.worktree, question.at);
  // Clones share findings but not nodes, so a local scan is the fallback, as in CI.
  const local = own.graph.nodes.length > 0 ? own : yield* recordedGraph(here.worktree, question.at);
  const { graph, findings } = local.graph.nodes.length > 0 ? local : own;
  const open = status.workflow?.status === "open" ? status.workflow : null;
  const found =
    open && tree
      ? yield* weakeningsSince(here, workStartOf(open), tree, evidence, checksOfWorkflow(open))
      : [];
  const weakenings = found.filter((weakening) => reasonFor(weakening, open?.overrides ?? []) === undefined);
  // Text was redacted when it was stored, but the writer did not know this environment's secrets.
  const redacted = (yield* redactor).value({
    report,
    phases: workflow?.phases ?? [],
    checks: workflow?.status === "open" ? status.checks : [],
  });
  return summaryMarkdown({ ...redacted, weakenings, findings, graph }, verdict);
});
