import type { Evidence } from "../../../projections/evidence/decide.js";
import type { TreeMark } from "../../../projections/evidence/events.js";
import { distinct } from "../../../projections/kernel/lists.js";
import { type ClosingRequest, cappedPaths } from "../../../projections/workflow/gate.js";
import { attempt, type OpGen, op } from "../../operation/context.js";
import { files, list, optionalText, risks, text, workflow } from "../../operation/fields.js";
import type { Tree } from "../../platform/tree.js";
import type { Workspace } from "../../platform/workspace.js";
import type { WorkStart } from "../evidence/baseline.js";
import { markTree, ownChangesSince } from "../evidence/trees.js";

export const closingFields = {
  summary: text("what was done"),
  why: optionalText("why it was done this way"),
  evidence: list("a claim such as passed:TEXT, which is shown as one and meets no gate"),
  files,
  risks,
  override: optionalText("close it although the gate says no, and keep this reason on record"),
  workflow,
};

export type ClosingInput = Omit<
  ClosingRequest,
  "changed" | "tree" | "branch" | "weakenings" | "unanswered"
> & {
  readonly files?: readonly string[] | undefined;
};

/** The work that a gate is to close. */
export interface GatedWork {
  /** The worktree that holds it. */
  readonly there: Workspace;
  readonly tree: Tree | null;
  readonly evidence: Evidence;
  readonly checks: readonly string[];
  /** What its checks are compared with. */
  readonly start: WorkStart;
  /** What its changed files are counted from. */
  readonly since: TreeMark | null;
}

/** Adds what the tree shows: the files that changed, and how the checks were weakened. */
export const closingRequest = op(function* (
  here: Workspace,
  input: ClosingInput,
  work: GatedWork,
): OpGen<ClosingRequest> {
  const { there, tree, evidence, checks, start, since } = work;
  const named = (input.files ?? []).map((path) => here.pathInTree(path));
  const seen = ((yield* ownChangesSince(there, since, start.at ?? new Date().toISOString(), tree)) ?? []).map(
    ({ path }) => path,
  );
  const { weakeningsSince } = yield* attempt(() => import("../evidence/weakening.js"));
  const weakenings = tree === null ? [] : yield* weakeningsSince(there, start, tree, evidence, checks);
  const changed = cappedPaths(distinct([...named, ...seen]));
  return { ...input, changed, tree: yield* markTree(tree), branch: there.branch, weakenings };
});
