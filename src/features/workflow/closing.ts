import type { TreeMark } from "../../../projections/evidence/events.js";
import { distinct } from "../../../projections/kernel/lists.js";
import { type ClosingRequest, cappedPaths } from "../../../projections/workflow/gate.js";
import { type OpGen, op } from "../../operation/context.js";
import { files, list, optionalText, risks, text, workflow } from "../../operation/fields.js";
import type { Tree } from "../../platform/tree.js";
import type { Workspace } from "../../platform/workspace.js";
import { changesSince, markTree } from "../evidence/trees.js";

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

/** Adds the changed files: those in the input, and those that differ from `baseline`, the tree at the start. */
export const closingRequest = op(function* (
  here: Workspace,
  input: ClosingInput,
  baseline: TreeMark | null,
  tree: Tree | null,
): OpGen<ClosingRequest> {
  const named = (input.files ?? []).map((path) => here.pathInTree(path));
  const seen = ((yield* changesSince(baseline, tree)) ?? []).map(({ path }) => path);
  return { ...input, changed: cappedPaths(distinct([...named, ...seen])), tree: yield* markTree(tree) };
});
