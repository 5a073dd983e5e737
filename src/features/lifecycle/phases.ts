import type { Draft } from "../../../projections/kernel/event.js";
import { oneLine } from "../../../projections/kernel/text.js";
import {
  addPhase,
  blockPhase,
  commitPhase,
  reopenPhase,
  skipPhase,
  startPhase,
  type WorkflowTarget,
} from "../../../projections/workflow/decide.js";
import type { Phase, Workflow } from "../../../projections/workflow/model.js";
import { checksOfPhase, phaseNamed } from "../../../projections/workflow/phases.js";
import { phaseLine } from "../../../projections/workflow/views.js";
import type { Appended } from "../../engine/replay/commits.js";
import { type OpGen, op, redactor, workspace } from "../../operation/context.js";
import * as fields from "../../operation/fields.js";
import { defineOperation, type Operation } from "../../operation/operation.js";
import { type Recorded, recorded, withRedactions } from "../../operation/recorded.js";
import type { Tree } from "../../platform/tree.js";
import type { Workspace } from "../../platform/workspace.js";
import { comparableChecks } from "../evidence/settings.js";
import { currentTree, markTree } from "../evidence/trees.js";
import { progressAt } from "../overview/progress.js";
import { closingFields } from "../workflow/closing.js";
import { plannedWorkflow } from "../workflow/plans.js";
import type { FoundTarget } from "./steps.js";
import { change, close, findTarget } from "./steps.js";

export interface PhaseChanged extends Recorded {
  readonly phase: Phase;
  readonly workflow: Workflow;
  readonly nextAction: string;
}

const { text, workflow } = fields;
const id = text("the phase's id");
const cli = { positional: ["id"] };

/** Finds the workflow, and reads the config so that a broken one is reported before the write. */
export function* begin(name: string | undefined): OpGen<readonly [Workspace, FoundTarget]> {
  const here = yield* workspace;
  yield* comparableChecks(here);
  return [here, yield* findTarget(here, name)];
}

export const answer = op(function* (
  here: Workspace,
  target: WorkflowTarget,
  phase: string,
  written: Appended & { readonly tree?: Tree | null },
): OpGen<PhaseChanged> {
  const { status } = yield* progressAt(here, { workflow: target.workflow.id }, written.tree);
  const workflow = status.workflow as Workflow;
  const { nextAction } = status;
  return { ...recorded(written), phase: phaseNamed(workflow, phase), workflow, nextAction };
});

export function changeText(changed: PhaseChanged): string {
  const { workflow, phase, nextAction } = changed;
  const criteria =
    phase.closing === null ? [] : phase.acceptance.map((criterion) => `  - ${oneLine(criterion)}`);
  const claimed =
    criteria.length === 0 ? [] : ["Closing it claims these, which Cairn has not checked:", ...criteria];
  return withRedactions(changed, phaseLine(workflow, phase), ...claimed, `Next: ${oneLine(nextAction)}`);
}

export const start = defineOperation({
  name: "phase start",
  description: "Start a phase, or restart a blocked one",
  example: "cairn phase start build",
  mcp: true,
  input: { id, workflow },
  cli,
  *run(input): OpGen<PhaseChanged> {
    const [here, found] = yield* begin(input.workflow);
    const tree = yield* currentTree(here);
    const mark = yield* markTree(tree);
    const written = yield* change(here, found, (target) =>
      startPhase(target, phaseNamed(target.workflow, input.id), mark),
    );
    return yield* answer(here, found, input.id, { ...written, tree });
  },
  text: changeText,
});

export const commit = defineOperation({
  name: "phase commit",
  description: "Close a phase, if its checks pass on this content",
  example: 'cairn phase commit build --summary "Added the form and its tests"',
  mcp: true,
  input: { id, ...closingFields },
  cli,
  *run(input): OpGen<PhaseChanged> {
    const [here, found] = yield* begin(input.workflow);
    const phase = phaseNamed(found.workflow, input.id);
    const gate = {
      checks: checksOfPhase(found.workflow, phase),
      since: phase.startTree ?? found.workflow.landmark.tree,
    };
    const written = yield* close(here, found, input, gate, (target, ...rest) =>
      commitPhase(target, phaseNamed(target.workflow, input.id), ...rest),
    );
    return yield* answer(here, found, input.id, written);
  },
  text: changeText,
});

export interface ReasonInput {
  readonly id: string;
  readonly reason: string;
  readonly workflow?: string | undefined;
}

function withReason(
  decide: (target: WorkflowTarget, phase: Phase, reason: string) => Draft[],
  declaration: Pick<Operation, "name" | "description" | "example">,
): Operation<ReasonInput, PhaseChanged> {
  return defineOperation({
    ...declaration,
    mcp: true,
    input: { id, reason: text("why, for the record"), workflow },
    cli,
    *run(input): OpGen<PhaseChanged> {
      const [here, found] = yield* begin(input.workflow);
      const written = yield* change(here, found, (target) =>
        decide(target, phaseNamed(target.workflow, input.id), input.reason),
      );
      return yield* answer(here, found, input.id, written);
    },
    text: changeText,
  });
}

export const block = withReason(blockPhase, {
  name: "phase block",
  description: "Record what stops a phase",
  example: 'cairn phase block deploy --reason "No staging key"',
});

export const skip = withReason(skipPhase, {
  name: "phase skip",
  description: "Leave a phase out",
  example: 'cairn phase skip docs --reason "Nothing public changed"',
});

export const reopen = withReason(reopenPhase, {
  name: "phase reopen",
  description: "Make a completed, skipped or blocked phase pending again",
  example: 'cairn phase reopen build --reason "The form loses input"',
});

export const add = defineOperation({
  name: "phase add",
  description: "Add a phase to the workflow",
  example: 'cairn phase add "Write the docs" --id docs --depends-on build --check lint',
  mcp: true,
  input: {
    title: text("what the phase is"),
    id: fields.optionalText("its id (default: made from the title)"),
    description: fields.optionalText("more about it"),
    acceptance: fields.list("something that must be true when it is done"),
    dependsOn: fields.list("a phase that comes first"),
    checks: fields.list("a check that it requires"),
    files: fields.files,
    workflow,
  },
  cli: { positional: ["title"] },
  *run(input): OpGen<PhaseChanged> {
    const [here, found] = yield* begin(input.workflow);
    // An id would show a secret in another spelling, so what it is made from is redacted first.
    const redacting = yield* redactor;
    const title = redacting.text(input.title);
    const { description = "", acceptance = [], dependsOn = [], checks = [] } = input;
    const files = (input.files ?? []).map((path) => here.pathInTree(path));
    const request = {
      id: redacting.value(input.id),
      title,
      description,
      acceptance,
      dependsOn,
      checks,
      files,
    };
    const written = yield* change(here, found, (target) => addPhase(target, request));
    const redactions = written.redactions + redacting.count;
    return yield* answer(here, found, written.result, { ...written, redactions });
  },
  text: changeText,
});

export const list = defineOperation({
  name: "phase list",
  description: "List every phase of the workflow",
  example: "cairn phase list",
  mcp: true,
  isReadOnly: true,
  input: { workflow, at: fields.at },
  *run(input): OpGen<Workflow> {
    return yield* plannedWorkflow(yield* workspace, input.workflow, input.at);
  },
  text: (chosen) =>
    chosen.phases.map((phase) => phaseLine(chosen, phase)).join("\n") || "The workflow has no phases.",
});
