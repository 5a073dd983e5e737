import { posix } from "node:path";
import { CairnError } from "../../../projections/kernel/errors.js";
import { isUnder } from "../../../projections/shared/paths.js";
import { flag, optionalText } from "../../operation/fields.js";
import type { CommitRange } from "../../platform/changes.js";
import type { ScanTarget } from "./target.js";

export const changeFields = {
  unpushed: flag("count the commits that are on no remote as changes too"),
  base: optionalText("count the commits since this branch or commit as changes too"),
};

interface ChangeInput extends CommitRange {
  readonly changed?: boolean | undefined;
}

export function asksForChanges({ changed, unpushed, base }: ChangeInput): boolean {
  return changed === true || unpushed === true || base !== undefined;
}

/** Uncommitted changes, plus those of the given commits. Paths are relative to the target's root. */
export async function changedFiles({ root, here }: ScanTarget, commits: CommitRange): Promise<string[]> {
  const there = here.at(root);
  if (!there.isRepository)
    throw new CairnError(
      "NOT_FOUND",
      `${root} is not in a git repository, so its changes are not known.`,
      "Name the files: cairn graph impact FILE…",
    );
  const folder = there.pathInTree(root);
  const inside = (await there.changed(commits)).filter((path) => isUnder(path, folder));
  return inside.map((path) => posix.relative(folder, path)).sort();
}
