// A workflow as a case for snipara-evals: what was planned is expected, and what was recorded is observed.
import type { Decision } from "../decisions/state.js";
import type { Handoff } from "../handoff/state.js";
import { distinct } from "../kernel/lists.js";
import { shellWords } from "../kernel/text.js";
import type { Report } from "../lifecycle/report.js";
import type { Workflow } from "../workflow/model.js";
import { checksOfWorkflow } from "../workflow/phases.js";

type Item<Field extends string> = { readonly id: string; readonly files?: readonly string[] } & Record<
  Field,
  string
>;

export interface EvalCase {
  readonly id: string;
  readonly name: string;
  readonly expected: {
    readonly context: readonly Item<"text">[];
    readonly decisions: readonly Item<"statement">[];
    readonly impact: readonly Item<"target">[];
    readonly verification: readonly Item<"check">[];
    readonly continuity: readonly Item<"handoff">[];
  };
  readonly observed: {
    readonly answer: string;
    readonly filesChanged: readonly string[];
    readonly commandsRun: readonly string[];
    readonly checks: readonly {
      readonly name: string;
      readonly status: "pass" | "fail";
      readonly command: string;
    }[];
  };
}

/** Claims are left out. So is a check with no result at a gate, since naming it would score it as covered. */
export function evalCaseOf(
  workflow: Workflow,
  report: Report,
  context: {
    readonly decisions: readonly Decision[];
    readonly handoff: Handoff | null;
    readonly required: readonly string[];
  },
): EvalCase {
  const { decisions, handoff, required } = context;
  const { changed, why, next, evidence } = report;
  const checks = evidence.checks
    .filter(({ standing }) => standing === "fresh" || standing === "failed")
    .map(({ name, standing, command }) => ({
      name,
      status: standing === "fresh" ? ("pass" as const) : ("fail" as const),
      command: shellWords(command),
    }));
  const said = [changed.summary, ...changed.phases.map(({ summary }) => summary), why, next];
  return {
    id: `cairn-${workflow.id}`,
    name: workflow.goal,
    expected: {
      context: [{ id: "goal", text: workflow.goal }],
      decisions: decisions
        .filter(({ status }) => status === "approved")
        .map(({ id, title }) => ({ id, statement: title })),
      impact: distinct(workflow.phases.flatMap(({ files }) => files)).map((path) => ({
        id: path,
        target: path,
        files: [path],
      })),
      verification: distinct([...required, ...checksOfWorkflow(workflow)]).map((name) => ({
        id: name,
        check: name,
        keywords: [name],
      })),
      continuity: handoff === null ? [] : [{ id: handoff.id, handoff: handoff.next }],
    },
    observed: {
      answer: said.filter((text) => text !== null).join("\n"),
      filesChanged: changed.files.paths,
      commandsRun: distinct(checks.map(({ command }) => command)),
      checks,
    },
  };
}
