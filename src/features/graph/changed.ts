// Which files count as changed, as git tells it.
import { CairnError } from "../../../projections/kernel/errors.js";
import { findRepository } from "../../engine/locate.js";
import { flag, optionalText } from "../../operation/fields.js";
import { pathToText } from "../../platform/entries.js";
import { git, splitOnNul } from "../../platform/git.js";
import type { Target } from "./target.js";

export const changeFields = {
  unpushed: flag("count the commits that are on no remote as changes too"),
  base: optionalText("count the commits since this branch or commit as changes too"),
};

interface ChangeInput {
  readonly changed?: boolean | undefined;
  readonly unpushed?: boolean | undefined;
  readonly base?: string | undefined;
}

export function asksForChanges({ changed, unpushed, base }: ChangeInput): boolean {
  return changed === true || unpushed === true || base !== undefined;
}

/** What is not committed, and the commits that are asked for. Paths are relative to the target's root. */
export async function changedFiles({ root }: Target, { unpushed, base }: ChangeInput): Promise<string[]> {
  if (findRepository(root) === null)
    throw new CairnError(
      "NOT_FOUND",
      `${root} is not in a git repository, so its changes are not known.`,
      "Name the files: cairn graph impact FILE…",
    );
  const names = ["-z", "--name-only", "--no-renames", "--relative"];
  const hasCommits = (await git(root, ["rev-parse", "--revs-only", "HEAD"])) !== "";
  const queries = [
    ["ls-files", "-z", "--others", "--exclude-standard", ...(hasCommits ? [] : ["--cached"])],
    ...(hasCommits ? [["diff", ...names, "HEAD", "--"]] : []),
    ...(hasCommits && unpushed ? [["log", ...names, "--format=", "HEAD", "--not", "--remotes", "--"]] : []),
    ...(base === undefined ? [] : [["diff", ...names, `${await commitNamed(root, base)}...HEAD`, "--"]]),
  ];
  const outputs = await Promise.all(queries.map((args) => git(root, args)));
  return [...new Set(outputs.flatMap(splitOnNul).map(pathToText))].sort();
}

function commitNamed(root: string, name: string): Promise<string> {
  return git(root, ["rev-parse", "--verify", "--end-of-options", `${name}^{commit}`]).then(
    (id) => id.trim(),
    (cause) => {
      throw new CairnError(
        "NOT_FOUND",
        `There is no branch or commit "${name}".`,
        "List them: git branch --all",
        cause,
      );
    },
  );
}
