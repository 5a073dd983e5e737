import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import type { CheckStatus } from "../../../projections/evidence/decide.js";
import { judgeRequired } from "../../../projections/evidence/decide.js";
import {
  describeCheck,
  describeDuration,
  describeOutcome,
  describeTests,
  failureLines,
} from "../../../projections/evidence/views.js";
import { clip, oneLine } from "../../../projections/kernel/text.js";
import { Argument } from "../../../projections/shared/schema.js";
import type { Workflow } from "../../../projections/workflow/model.js";
import { nextChecks } from "../../../projections/workflow/phases.js";
import { WORKFLOW_VIEWS, workflowHere } from "../../../projections/workflow/roster.js";
import type { OpGen } from "../../operation/context.js";
import { fail, query, workspace } from "../../operation/context.js";
import { optionalText, seconds, workflow } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { withRedactions } from "../../operation/recorded.js";
import type { Workspace } from "../../platform/workspace.js";
import { evidenceAt } from "../evidence/evidence.js";
import { comparableChecks } from "../evidence/settings.js";
import { withEditedPlan } from "../workflow/plans.js";
import type { Checked } from "./run.js";
import { runCheck } from "./run.js";

/** What `check` did when it was given no name. */
export interface CheckedAll {
  /** The required checks that were not fresh. */
  readonly ran: readonly Checked[];
  /** Every required check, afterwards. */
  readonly checks: readonly CheckStatus[];
  /** That of the first check that failed, else 1 if any is not fresh. */
  readonly exitCode: number;
}

const MAX_FAILURES_SHOWN = 5;

export const check = defineOperation({
  name: "check",
  description: "Run a check, or all that are due, and record a receipt for each",
  example: "cairn check --name test -- npm test",
  mcp: { descriptions: { name: "a check that cairn.json names (default: all that are due)" } },
  input: {
    name: optionalText("the check's name; one from cairn.json needs no command"),
    command: Schema.optional(
      Schema.Array(Argument).annotate({ description: "the program and its arguments" }),
    ),
    timeout: seconds("stop it after this many seconds"),
    workflow,
  },
  cli: { positional: ["name"], trailing: "command" },
  *run(input): OpGen<Checked | CheckedAll> {
    const here = yield* workspace;
    const owner = yield* query(WORKFLOW_VIEWS, (states) =>
      workflowHere(states, { ...here.place, workflow: input.workflow }),
    );
    if (input.name !== undefined || input.command?.length) return yield* runCheck(here, owner, input);
    return yield* runDue(here, owner && (yield* withEditedPlan(here, owner)).workflow, input.timeout);
  },
  text: (result) => ("ran" in result ? allText(result) : checkedText(result)),
  exitStatus: ({ exitCode }) => exitCode,
});

/** Only commands from `cairn.json` are run, never those that the log remembers. */
function* runDue(here: Workspace, owner: Workflow | null, timeout: number | undefined): OpGen<CheckedAll> {
  const judge = Effect.map(evidenceAt(here, owner?.id ?? null), (evidence) =>
    judgeRequired(nextChecks(owner), evidence),
  );
  const named = new Set((yield* comparableChecks(here)).map(({ name }) => name));
  const required = yield* judge;
  if (required.length === 0) {
    const hint =
      'Write a cairn.json such as {"checks": {"test": "npm test"}}, or run: cairn check --name NAME -- COMMAND…';
    return yield* fail("INVALID_INPUT", "There is nothing to run: no check is required.", hint);
  }
  const ran: Checked[] = [];
  for (const { name, standing } of required) {
    if (standing !== "fresh" && named.has(name) && ran.at(-1)?.outcome !== "interrupted")
      ran.push(yield* runCheck(here, owner, { name, timeout }));
  }
  const checks = ran.length === 0 ? required : yield* judge;
  const isMet = checks.every(({ standing }) => standing === "fresh");
  return { ran, checks, exitCode: ran.find(({ exitCode }) => exitCode !== 0)?.exitCode ?? Number(!isMet) };
}

function checkedText(checked: Checked): string {
  const { name, durationMs, id, details, warnings } = checked;
  const summary = `Check ${name} ${describeOutcome(checked)} in ${describeDuration(durationMs)}. Receipt ${id}.`;
  const tests = [
    `Tests: ${describeTests(details?.tests ?? null)}.`,
    ...failureLines(checked, MAX_FAILURES_SHOWN).map((line) => `  ${oneLine(clip(line, 300))}`),
  ];
  return withRedactions(checked, summary, ...tests, ...warnings.map(oneLine));
}

function allText({ ran, checks }: CheckedAll): string {
  const isTold = ({ receipt, standing }: CheckStatus): boolean =>
    standing !== "stale" && ran.some(({ id }) => id === receipt?.id);
  const rest = checks
    .filter((status) => !isTold(status))
    .map((status) =>
      oneLine(
        `Check ${status.name} ${describeCheck(status)}.${status.standing === "fresh" ? "" : ` Run: ${status.run}`}`,
      ),
    );
  return [...ran.map(checkedText), ...rest].join("\n");
}
