// Holds receipts against a tree, so that a gate can judge them.

import type { Evidence, Scope } from "../../../projections/evidence/decide.js";
import {
  isOnContent,
  isOnScope,
  judgeCheck,
  ROOT_FOLDER,
  scopeOf,
} from "../../../projections/evidence/decide.js";
import type { TreeMark } from "../../../projections/evidence/events.js";
import type { Receipt } from "../../../projections/evidence/state.js";
import { receipts, receiptsAt } from "../../../projections/evidence/state.js";
import { distinct } from "../../../projections/kernel/lists.js";
import type { PathTest } from "../../../projections/shared/paths.js";
import type { Op, OpGen } from "../../operation/context.js";
import { op, query, withJournal } from "../../operation/context.js";
import type { DiskFiles } from "../../platform/disk-files.js";
import { diskFiles } from "../../platform/disk-files.js";
import { pathToText } from "../../platform/entries.js";
import type { Tree } from "../../platform/tree.js";
import type { Workspace } from "../../platform/workspace.js";
import { ScopedTree } from "./scopes.js";
import { comparableChecks } from "./settings.js";
import { changesSince, currentTree, listedTree } from "./trees.js";

type Known = Pick<Evidence, "receipts" | "named">;

/** Pass `here` if the tree is its working tree. The bytes on its disk are then compared too. */
export const evidenceOn = op(function* (tree: Tree | null, known: Known, here?: Workspace): OpGen<Evidence> {
  if (tree === null) return { ...known, fingerprint: null };
  const scoped = new ScopedTree(tree);
  const differences = new Map<string, readonly string[]>();
  const evidence = {
    ...known,
    fingerprint: tree.fingerprint,
    fingerprintOf: (scope: Scope) => scoped.fingerprintOf(scope),
    differences,
  };
  let files: DiskFiles | undefined;
  for (const name of distinct(known.receipts.map((receipt) => receipt.name))) {
    const { receipt, standing } = judgeCheck(name, evidence);
    if (receipt?.details === undefined) continue;
    const scope = scopeOf(receipt, known.named);
    if (standing === "stale" && !isOnContent(receipt, evidence)) {
      const changes = yield* changesSince(
        { fingerprint: receipt.before, listing: receipt.details.listing },
        tree,
      );
      differences.set(receipt.id, (changes ?? []).map(({ path }) => path).filter(scoped.covers(scope)));
    } else if (receipt.worktree === here?.worktree && isOnScope(receipt, evidence)) {
      files ??= yield* filesOnDisk(here, tree);
      const { paths, digest } = scoped.unlikeGit(scope, files);
      if (digest !== receipt.details.bytes)
        differences.set(receipt.id, editedSince(receipt, files, paths, scoped.covers(scope)));
    }
  }
  return evidence;
});

export function filesOnDisk(here: Workspace, tree: Tree): Op<DiskFiles> {
  return withJournal(({ store }) => diskFiles(here, tree, store.cache));
}

/** Only a digest of the bytes is kept, so the files that differ are told by their times. */
function editedSince(
  { at, durationMs }: Receipt,
  files: DiskFiles,
  unlikeGit: readonly string[],
  covers: PathTest,
): string[] {
  const began = Date.parse(at) - durationMs;
  const touched = [...files].filter(([, { changedAt }]) => changedAt >= began).map(([path]) => path);
  const unlike = new Set(unlikeGit);
  const likeliest = [touched.filter((path) => unlike.has(path)), touched, unlikeGit].map((paths) =>
    paths.map(pathToText).filter(covers),
  );
  return likeliest.find(({ length }) => length > 0) ?? [ROOT_FOLDER];
}

/** For content that the log has seen. Without its listing, only a receipt for the whole of it is fresh. */
export const recordedEvidence = op(function* (mark: TreeMark | null, known: Known): OpGen<Evidence> {
  const tree = mark && (yield* listedTree(mark.listing, null));
  return tree === null
    ? { ...known, fingerprint: mark?.fingerprint ?? null }
    : yield* evidenceOn(tree, known);
});

/** The receipts of this worktree and of `owner`, a workflow or another worktree. Pass `tree` if it has been read. */
export const evidenceAt = op(function* (
  here: Workspace,
  owner: string | null,
  tree?: Tree | null,
): OpGen<Evidence> {
  const known = yield* query({ receipts }, (states) => receiptsAt(states.receipts, here.worktree, owner));
  const seen = tree === undefined && known.length > 0 ? yield* currentTree(here) : (tree ?? null);
  return yield* evidenceOn(seen, { receipts: known, named: yield* comparableChecks(here) }, here);
});
