import { type IntentReport, intentOf } from "../../../projections/graph/intent.js";
import { oneLine } from "../../../projections/kernel/text.js";
import { chosenWorkflow, WORKFLOW_VIEWS } from "../../../projections/workflow/roster.js";
import { fail, type OpGen, query, workspace } from "../../operation/context.js";
import { at, optionalText, workflow } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { type GraphResult, loadGraph, problemsNotice } from "./load.js";

const VERDICTS = {
  shown: "The graph shows all that was recognised in the task. That does not prove that it works.",
  missing: "The graph lacks some of what the task calls for.",
  unclear: "Cairn cannot tell whether the task is done.",
};

export const intent = defineOperation({
  name: "graph intent",
  description: "Say which capabilities a task calls for, and which the graph shows",
  example: 'cairn graph intent "Add a tool that creates issues, with validation and an audit log"',
  mcp: true,
  input: { task: optionalText("the task's text (default: the workflow's goal)"), workflow, at },
  cli: { positional: ["task"], aliases: ["verify-intent"] },
  *run(input): OpGen<GraphResult & IntentReport & { readonly task: string }> {
    const { place } = yield* workspace;
    const goalOf = query(
      WORKFLOW_VIEWS,
      (states) => chosenWorkflow(states, { ...place, workflow: input.workflow })?.goal,
      input.at,
    );
    const task = input.task ?? (yield* goalOf);
    if (task === undefined)
      return yield* fail(
        "NO_WORKFLOW",
        "There is no workflow whose goal could be the task.",
        'Give its text: cairn graph intent "…"',
      );
    const { graph, problems } = yield* loadGraph(input.at);
    return { task, ...intentOf(task, graph), problems };
  },
  text: ({ verdict, expectations }) =>
    [
      ...expectations.map(
        ({ capability, standing, reason }) => `${standing.padEnd(8)}${oneLine(`${capability}: ${reason}`)}`,
      ),
      ...(expectations.length === 0 ? ["The task names no capability that the graph could show."] : []),
      VERDICTS[verdict],
    ].join("\n"),
  notice: problemsNotice,
  exitStatus: ({ verdict }) => (verdict === "missing" ? 1 : 0),
});
