// Which files have changed, and which of their lines are new.

import { statSync } from "node:fs";
import { join } from "node:path";
import type { ChangedFile } from "../../../projections/context/reality.js";
import { withoutComments } from "../../../projections/context/wording.js";
import { distinct } from "../../../projections/kernel/lists.js";
import type { Workflow } from "../../../projections/workflow/model.js";
import { attempt, type OpGen, op } from "../../operation/context.js";
import { pathToText } from "../../platform/entries.js";
import { commitNamed, git, splitOnNul } from "../../platform/git.js";
import type { Workspace } from "../../platform/workspace.js";
import { changesSince, currentTree } from "../evidence/trees.js";
import { readDocument } from "./files.js";

const DIFF = ["diff", "--no-renames", "--no-color", "--no-ext-diff", "--no-textconv"];

async function forkPoint({ root }: Workspace, base: string): Promise<string> {
  return (await git(root, ["merge-base", await commitNamed(root, base), "HEAD"])).trim();
}

/** The paths that are uncommitted, changed since the workflow began, or committed since `base`. */
export const changedPaths = op(function* (
  here: Workspace,
  workflow: Workflow | null,
  base?: string,
): OpGen<string[]> {
  const inWorkflow = workflow && (yield* changesSince(workflow.startTree, yield* currentTree(here)));
  const inGit = yield* attempt(() => here.changed({ base }));
  return distinct([...inGit, ...(inWorkflow ?? []).map(({ path }) => path)]).sort();
});

/** Where git shows no difference, as for a new file or without git, every line counts as new. */
export async function withAddedLines(
  here: Workspace,
  paths: readonly string[],
  base?: string,
): Promise<ChangedFile[]> {
  const since = base === undefined ? "HEAD" : await forkPoint(here, base);
  const ask = async (...flags: string[]): Promise<string> =>
    here.isRepository
      ? pathToText(await git(here.root, [...DIFF, ...flags, since, "--"]).catch(() => ""))
      : "";
  const diffed = new Set(splitOnNul(await ask("-z", "--name-only")));
  const added = new Set(
    (await ask("--unified=0")).split("\n").flatMap((line) => (line[0] === "+" ? line.slice(1).trim() : [])),
  );
  const changed: ChangedFile[] = [];
  for (const path of paths) {
    const isFile = statSync(join(here.root, path), { throwIfNoEntry: false })?.isFile() ?? true;
    const content = isFile
      ? await readDocument(here, path).then(
          (text) => text ?? "",
          () => null,
        )
      : null;
    const written = content?.split("\n") ?? [];
    const isNew = (line: number): boolean => !diffed.has(path) || added.has(written[line - 1]?.trim() ?? "");
    const lines = withoutComments(path, content ?? "")
      .split("\n")
      .map((text, index) => ({ line: index + 1, text: text.trim() }))
      .filter(({ line, text }) => text !== "" && isNew(line));
    changed.push({ path, added: content === null ? null : lines });
  }
  return changed;
}
