import { decisionsOf, docket } from "../../../projections/decisions/state.js";
import { trails } from "../../../projections/handoff/state.js";
import { printable } from "../../../projections/kernel/text.js";
import { type EvalCase, evalCaseOf } from "../../../projections/peers/eval-case.js";
import { type Workflow, workflows } from "../../../projections/workflow/state.js";
import { attempt, query, type Steps, workspace } from "../../operation/context.js";
import { at, workflow } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { gatherReport } from "../lifecycle/report.js";

export const exportCase = defineOperation({
  name: "context export",
  description: "Print a workflow as a case for snipara-evals",
  example: "cairn context export --workflow main",
  input: { workflow, at },
  *run(input): Steps<EvalCase> {
    const here = yield* workspace;
    const report = yield* gatherReport(here, input.workflow, input.at);
    const { checks } = yield* attempt(() => here.config());
    const required = checks.filter(({ isRequired }) => isRequired).map(({ name }) => name);
    const id = report.workflow;
    return yield* query(
      { workflows, trails, docket },
      (states) =>
        evalCaseOf(states.workflows.get(id) as Workflow, report, {
          decisions: decisionsOf(states.docket, id),
          handoff: states.trails.get(id)?.handoff ?? null,
          required,
        }),
      input.at,
    );
  },
  text: (found) => printable(JSON.stringify(found, null, 2)),
});
