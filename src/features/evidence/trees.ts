// Looking at the working tree, and keeping its listing so that later changes can be named.

import * as Effect from "effect/Effect";
import type { Evidence } from "../../../projections/evidence/decide.js";
import type { TreeMark } from "../../../projections/evidence/events.js";
import { receipts, receiptsAt } from "../../../projections/evidence/state.js";
import type { FileChange } from "../../../projections/shared/paths.js";
import { type Op, type OpGen, op, query, withJournal } from "../../operation/context.js";
import { Tree } from "../../platform/tree.js";
import type { Workspace } from "../../platform/workspace.js";
import { comparableChecks } from "./settings.js";

/** Null if the tree cannot be read. No receipt is then fresh, but a handoff can still be recorded. */
export function treeOrNull(here: Workspace): Promise<Tree | null> {
  return here.tree().catch(() => null);
}

export function currentTree(here: Workspace): Op<Tree | null> {
  return Effect.promise(() => treeOrNull(here));
}

export function markTree(tree: Tree | null): Op<TreeMark | null> {
  return withJournal(async (journal) => {
    if (tree === null) return null;
    const hashes: string[] = [];
    for (const piece of tree.pieces()) hashes.push(await journal.putBlob(piece));
    return { fingerprint: tree.fingerprint, listing: await journal.putBlob(Buffer.from(hashes.join("\n"))) };
  });
}

/** Null if either side is unknown, as when the mark was made on another machine. */
export function changesSince(mark: TreeMark | null, tree: Tree | null): Op<FileChange[] | null> {
  return withJournal(async (journal) => {
    if (mark === null || tree === null) return null;
    if (mark.fingerprint === tree.fingerprint) return [];
    const listing = await journal.getBlob(mark.listing);
    if (listing === null) return null;
    const hashes = new TextDecoder().decode(listing).split("\n");
    const pieces = await Promise.all(hashes.map((hash) => journal.getBlob(hash)));
    return pieces.every((piece) => piece !== null) ? tree.changesSince(Tree.fromPieces(pieces)) : null;
  });
}

export const evidenceAt = op(function* (here: Workspace, workflow: string | null): OpGen<Evidence> {
  const known = yield* query({ receipts }, (states) => receiptsAt(states.receipts, here.worktree, workflow));
  const tree = known.length === 0 ? null : yield* currentTree(here);
  return { receipts: known, named: yield* comparableChecks(here), fingerprint: tree?.fingerprint ?? null };
});
