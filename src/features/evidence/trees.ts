// Looking at the working tree, and keeping its listing so that later changes can be named.

import * as Effect from "effect/Effect";
import type { TreeMark } from "../../../projections/evidence/events.js";
import type { FileChange } from "../../../projections/shared/paths.js";
import { sha256Hex } from "../../engine/log/digest.js";
import type { OpGen } from "../../operation/context.js";
import { type Op, op, withJournal } from "../../operation/context.js";
import { textToPath } from "../../platform/entries.js";
import { Tree } from "../../platform/tree.js";
import type { Workspace } from "../../platform/workspace.js";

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

/** Null if this machine lacks the listing. The pieces that it shares with `similar` are not read again. */
export function listedTree(listing: string, similar: Tree | null): Op<Tree | null> {
  return withJournal(async (journal) => {
    const index = await journal.getBlob(listing);
    if (index === null) return null;
    const shared = new Map(similar?.pieces().map((piece) => [sha256Hex(piece), piece]));
    const hashes = new TextDecoder().decode(index).split("\n");
    const pieces = await Promise.all(hashes.map((hash) => shared.get(hash) ?? journal.getBlob(hash)));
    return pieces.every((piece) => piece !== null) ? Tree.fromPieces(pieces) : null;
  });
}

/** Null if either side is unknown, as when the mark was made on another machine. */
export function changesSince(mark: TreeMark | null, tree: Tree | null): Op<FileChange[] | null> {
  if (mark === null || tree === null) return Effect.succeed(null);
  if (mark.fingerprint === tree.fingerprint) return Effect.succeed([]);
  return Effect.map(listedTree(mark.listing, tree), (earlier) => earlier && tree.changesSince(earlier));
}

/** As `changesSince`, without what merges and rebases have brought in since `at`. */
export const ownChangesSince = op(function* (
  here: Workspace,
  mark: TreeMark | null,
  at: string,
  tree: Tree | null,
): OpGen<FileChange[] | null> {
  const changes = yield* changesSince(mark, tree);
  if (tree === null || changes === null || changes.length === 0) return changes;
  const incoming = yield* Effect.promise(() => here.incoming(at).catch(() => new Map()));
  if (incoming.size === 0) return changes;
  const entries = tree.entries();
  return changes.filter(
    ({ path }) => incoming.get(textToPath(path)) !== (entries.get(textToPath(path)) ?? null),
  );
});
