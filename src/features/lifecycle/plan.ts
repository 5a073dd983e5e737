import * as Schema from "effect/Schema";
import { requireCheckName } from "../../../projections/evidence/checks.js";
import { oneLine } from "../../../projections/kernel/text.js";
import type { Status } from "../../../projections/overview/status.js";
import { statusText } from "../../../projections/overview/status.js";
import { phaseNamed } from "../../../projections/workflow/phases.js";
import { followPlan, revisePhase } from "../../../projections/workflow/revise.js";
import { phaseText } from "../../../projections/workflow/views.js";
import type { OpGen } from "../../operation/context.js";
import { withJournal, workspace } from "../../operation/context.js";
import { at, files, list, optionalText, text, workflow } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import type { Recorded } from "../../operation/recorded.js";
import { recorded, withRedactions } from "../../operation/recorded.js";
import type { Workspace } from "../../platform/workspace.js";
import { progressAt } from "../overview/progress.js";
import { keepPlan, planFrom, plannedWorkflow } from "../workflow/plans.js";
import type { PhaseChanged } from "./phases.js";
import { answer, begin, changeText } from "./phases.js";
import { change } from "./steps.js";

export interface ShownPlan {
  readonly source: string | null;
  readonly text: string;
}

export const planFields = {
  plan: Schema.Unknown.annotate({ description: "a plan in Markdown or JSON, or - for standard input" }),
  source: optionalText("where the plan came from: a file or an address (default: the file of --plan)"),
};

export function sourceOf(here: Workspace, source: string | undefined): string | null {
  return source === undefined ? null : source.includes("://") ? source : here.pathInTree(source);
}

export const show = defineOperation({
  name: "plan show",
  description: "Print the workflow's plan, or one of its phases in full",
  example: "cairn plan show build",
  mcp: true,
  isReadOnly: true,
  input: { phase: optionalText("a phase's id (default: the whole plan)"), workflow, at },
  cli: { positional: ["phase"] },
  *run(input): OpGen<ShownPlan> {
    const here = yield* workspace;
    const chosen = yield* plannedWorkflow(here, input.workflow, input.at);
    const { source = null, rules = "", blob = "" } = chosen.plan ?? {};
    if (input.phase !== undefined) return { source, text: phaseText(phaseNamed(chosen, input.phase)) };
    // Another clone, or an edit that is not recorded yet, has all of the parts but not the whole.
    const whole = yield* withJournal((journal) => journal.getBlob(blob));
    const isComplete = chosen.phases.every(
      ({ isRevised, id }) => !isRevised && chosen.plan?.phases.some((listed) => listed.id === id),
    );
    const parts = [rules || `# ${chosen.goal}`, ...chosen.phases.map(phaseText)];
    return {
      source,
      text: whole !== null && isComplete ? new TextDecoder().decode(whole) : parts.join("\n\n"),
    };
  },
  text: (shown) => shown.text.trimEnd(),
  notice: ({ source }) => source && `From ${oneLine(source)}.`,
});

export const revise = defineOperation({
  name: "plan revise",
  description: "Give the workflow a new version of its plan, and keep what is done",
  example: "cairn plan revise --plan plan.md",
  mcp: { descriptions: { plan: "the plan itself, in Markdown or JSON" } },
  input: { ...planFields, workflow },
  cli: { fromFile: "plan", fileName: "source" },
  *run(input): OpGen<Recorded & Status & { readonly warnings: readonly string[] }> {
    const [here, found] = yield* begin(input.workflow);
    const version = yield* planFrom(input.plan, sourceOf(here, input.source));
    yield* keepPlan(version);
    const written = yield* change(here, found, (target) => followPlan(target.workflow, version));
    const { status } = yield* progressAt(here, { workflow: found.workflow.id });
    return { ...recorded(written), ...status, warnings: version.plan.warnings };
  },
  text: (revised) => withRedactions(revised, ...revised.warnings, statusText(revised)),
});

export const revisePhaseTerms = defineOperation({
  name: "phase revise",
  description: "Change what a phase asks for. A list that is given replaces the old one",
  example:
    'cairn phase revise build --acceptance "It rejects an empty password" --reason "Tokens are out of scope"',
  mcp: true,
  input: {
    id: text("the phase's id"),
    title: optionalText("what the phase is"),
    description: optionalText("more about it"),
    acceptance: list("something that must be true when it is done"),
    dependsOn: list("a phase that comes first"),
    checks: list("a check that it requires"),
    files,
    reason: optionalText("why, for the record"),
    workflow,
  },
  cli: { positional: ["id"] },
  *run(input): OpGen<PhaseChanged> {
    const [here, found] = yield* begin(input.workflow);
    const written = yield* change(here, found, ({ workflow: open }) => {
      const phase = phaseNamed(open, input.id);
      const { title = phase.title, description = phase.description, acceptance = phase.acceptance } = input;
      const terms = {
        title,
        description,
        acceptance,
        dependsOn: input.dependsOn?.map((name) => phaseNamed(open, name).id) ?? phase.dependsOn,
        checks: input.checks?.map(requireCheckName) ?? phase.checks,
        files: input.files?.map((path) => here.pathInTree(path)) ?? phase.files,
      };
      return revisePhase(open, phase, terms, input.reason ?? null);
    });
    return yield* answer(here, found, input.id, written);
  },
  text: changeText,
});
