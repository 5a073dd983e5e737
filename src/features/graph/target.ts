// Which folder a command is about, and what `cairn.json` says of it.

import { realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, resolve } from "node:path";
import type { Rule } from "../../../projections/graph/judge.js";
import { choices, chooseFolder, type FolderChoice } from "../../../projections/graph/state.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import { sha256Hex } from "../../engine/log/digest.js";
import type { Point } from "../../engine/replay/filter.js";
import { attempt, type OpGen, op, query, transact, workspace } from "../../operation/context.js";
import { optionalText } from "../../operation/fields.js";
import type { Workspace } from "../../platform/workspace.js";
import type { Scope } from "./extract/sources.js";
import { graphSettings } from "./settings.js";

export interface ScanTarget extends Scope {
  readonly here: Workspace;
  /** Identifies the folder in the log without revealing its path. */
  readonly graph: string;
  readonly rules: readonly Rule[];
  /** Changes whenever the settings do. */
  readonly settings: string;
}

export const folder = optionalText("the folder to scan (default: the top of the tree)");

/** Paths are relative to the top of the tree, or to the folder itself if it lies outside. */
export async function targetAt(here: Workspace, given: string | undefined): Promise<ScanTarget> {
  const path = resolve(here.cwd, given ?? here.root);
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory())
    throw new CairnError(
      "NOT_FOUND",
      `There is no folder ${path}.`,
      "Name one that exists: cairn graph scan DIR",
    );
  const real = realpathSync.native(path);
  const inTree = here.pathInTree(real);

  return {
    ...(isAbsolute(inTree) ? { root: real, folder: "." } : { root: here.root, folder: inTree }),
    ...(await here.setting(graphSettings)),
    here,
    graph: sha256Hex(real).slice(0, 16),
  };
}

/** The folder that was last scanned from this worktree, or else its top. */
export const chosenTarget = op(function* (at?: Point): OpGen<ScanTarget> {
  const here = yield* workspace;
  const choice = yield* query({ choices }, (states) => states.choices.get(here.worktree), at);
  // Redaction replaced the home folder with a tilde.
  const path = choice && resolve(here.root, choice.folder.replace(/^~(?=\/|$)/, homedir));
  return yield* attempt(() => targetAt(here, path));
});

export function choiceOf({ here, graph, root, folder }: ScanTarget): FolderChoice {
  return { worktree: here.worktree, graph, folder: root === here.root ? folder : root };
}

/** Makes a folder the one that questions in this worktree are about. */
export const choose = op(function* (given: string | undefined): OpGen<ScanTarget> {
  const here = yield* workspace;
  const target = yield* attempt(() => targetAt(here, given));
  yield* transact({ choices }, (states) => chooseFolder(states, choiceOf(target)));
  return target;
});
