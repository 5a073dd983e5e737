// The steps that the workflow's operations have in common.

import * as Effect from "effect/Effect";
import { docket, unanswered } from "../../../projections/decisions/state.js";
import type { Evidence } from "../../../projections/evidence/decide.js";
import type { TreeMark } from "../../../projections/evidence/events.js";
import { receipts } from "../../../projections/evidence/state.js";
import type { Draft } from "../../../projections/kernel/event.js";
import { distinct } from "../../../projections/kernel/lists.js";
import { receiptsAt } from "../../../projections/overview/situation.js";
import type { Target } from "../../../projections/workflow/decide.js";
import { type ClosingRequest, pathsOf } from "../../../projections/workflow/gate.js";
import {
  openWorkflow,
  WORKFLOW_VIEWS,
  type WorkflowStates,
  workflowFlag,
  workflowToClose,
} from "../../../projections/workflow/roster.js";
import type { Appended } from "../../engine/replay/commits.js";
import { query, type Steps, type Task, transact } from "../../operation/context.js";
import { files, list, optionalText, risks, text, workflow } from "../../operation/fields.js";
import type { Tree } from "../../platform/tree.js";
import type { Workspace } from "../../platform/workspace.js";
import { changesSince, comparableChecks, markTree } from "../evidence/trees.js";

function targetOf(states: WorkflowStates, { worktree }: Workspace, name: string | undefined): Target {
  const open = openWorkflow(states, { worktree, workflow: name });
  return { workflow: open, flag: workflowFlag(states.roster, worktree, open.id) };
}

/** A look before the write, so that a request that cannot succeed creates no ledger and stores no listing. */
export function findTarget(here: Workspace, name: string | undefined): Task<Target> {
  return query(WORKFLOW_VIEWS, (states) => targetOf(states, here, name));
}

export function findTargetToClose(here: Workspace, name: string | undefined): Task<Target> {
  const choice = { worktree: here.worktree, workflow: name };
  return query(WORKFLOW_VIEWS, (states) => targetOf(states, here, workflowToClose(states, choice).id));
}

export function change(
  here: Workspace,
  { workflow: { id } }: Target,
  decide: (target: Target) => Draft[],
): Task<Appended> {
  return transact(WORKFLOW_VIEWS, (states) => decide(targetOf(states, here, id)));
}

export const closingFields = {
  summary: text("what was done"),
  why: optionalText("why it was done this way"),
  evidence: list("a claim such as passed:TEXT, which is shown as one and meets no gate"),
  files,
  risks,
  override: optionalText("close it although the gate says no, and keep this reason on record"),
  workflow,
};

type ClosingInput = Omit<ClosingRequest, "changed" | "tree" | "unanswered"> & {
  readonly files?: readonly string[] | undefined;
};

/** What was said, with the files that it names and those that differ from `baseline`, the tree when the work began. */
export const closingRequest = Effect.fnUntraced(function* (
  here: Workspace,
  input: ClosingInput,
  baseline: TreeMark | null,
  tree: Tree | null,
): Steps<ClosingRequest> {
  const named = (input.files ?? []).map((path) => here.pathInTree(path));
  const seen = ((yield* changesSince(baseline, tree)) ?? []).map(({ path }) => path);
  return { ...input, changed: pathsOf(distinct([...named, ...seen])), tree: yield* markTree(tree) };
});

/** Lets `decide` put the request to its gate, on the content that the request names. */
export const close = Effect.fnUntraced(function* (
  here: Workspace,
  { workflow: { id } }: Target,
  request: ClosingRequest,
  decide: (target: Target, evidence: Evidence, request: ClosingRequest) => Draft[],
): Steps<Appended> {
  const named = yield* comparableChecks(here);
  return yield* transact({ ...WORKFLOW_VIEWS, receipts, docket }, (states) => {
    const evidence = {
      receipts: receiptsAt(states.receipts, here.worktree, id),
      named,
      fingerprint: request.tree?.fingerprint ?? null,
    };
    return decide(targetOf(states, here, id), evidence, {
      ...request,
      unanswered: unanswered(states.docket),
    });
  });
});
