import { contextIndex, lastSnapshot } from "../../../projections/context/state.js";
import { decisionIndex, decisionsOf } from "../../../projections/decisions/state.js";
import { trails } from "../../../projections/handoff/state.js";
import { printable } from "../../../projections/kernel/text.js";
import type { Status } from "../../../projections/overview/status.js";
import { type Continuity, continuityOf } from "../../../projections/peers/continuity.js";
import { type EvalCase, evalCaseOf } from "../../../projections/peers/eval-case.js";
import type { Workflow } from "../../../projections/workflow/model.js";
import { workflows } from "../../../projections/workflow/state.js";
import type { Point } from "../../engine/replay/filter.js";
import { timeAt } from "../../operation/clock.js";
import { CurrentLedger, type OpGen, query, setting, workspace } from "../../operation/context.js";
import { at, workflow } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { checksSetting } from "../evidence/settings.js";
import { gatherReport } from "../lifecycle/report.js";

export const exportCase = defineOperation({
  name: "context export",
  description: "Print a workflow as a case for snipara-evals",
  example: "cairn context export --workflow main",
  input: { workflow, at },
  *run(input): OpGen<EvalCase> {
    const here = yield* workspace;
    const report = yield* gatherReport(here, input.workflow, input.at);
    const checks = yield* setting(checksSetting);
    const required = checks.filter(({ isRequired }) => isRequired).map(({ name }) => name);
    const id = report.workflow;
    return yield* query(
      { workflows, trails, decisionIndex },
      (states) =>
        evalCaseOf(states.workflows.get(id) as Workflow, report, {
          decisions: decisionsOf(states.decisionIndex, id),
          handoff: states.trails.get(id)?.handoff ?? null,
          required,
        }),
      input.at,
    );
  },
  text: (found) => printable(JSON.stringify(found, null, 2)),
});

export function* continuityFor(status: Status, point: Point | undefined): OpGen<Continuity> {
  const { worktree } = yield* workspace;
  const snapshot = yield* query(
    { contextIndex },
    (states) => lastSnapshot(states.contextIndex, worktree),
    point,
  );
  const ledger = (yield* CurrentLedger).journal.store.location;
  return continuityOf(status, { now: timeAt(point), ledger, snapshot });
}
