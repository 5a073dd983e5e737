// The content of tests and settings as they were: from git if it has them, else from a copy that was kept.

import { readFileSync } from "node:fs";
import * as Effect from "effect/Effect";
import type { TestRun } from "../../../projections/evidence/results/run.js";
import type { Receipt } from "../../../projections/evidence/state.js";
import type { Side } from "../../../projections/evidence/weakening/files.js";
import { isWorthKeeping } from "../../../projections/evidence/weakening/files.js";
import { cached } from "../../../projections/kernel/lists.js";
import type { Op, OpGen } from "../../operation/context.js";
import { attempt, op, redactor, withJournal } from "../../operation/context.js";
import { fileAt, pathToText, statOf, textToPath } from "../../platform/entries.js";
import { objectContent } from "../../platform/revisions.js";
import { MEBIBYTE } from "../../platform/text-file.js";
import type { Tree } from "../../platform/tree.js";
import type { Workspace } from "../../platform/workspace.js";

/** A tree, and the blob that holds what git lacks of it. */
export interface Snapshot {
  readonly tree: Tree;
  readonly sources: string | null;
}

const MAX_FILE_BYTES = MEBIBYTE;
const MAX_KEPT_BYTES = 16 * MEBIBYTE;

function textOnDisk({ root }: Workspace, path: string): string | undefined {
  const file = fileAt(root, textToPath(path));
  const stats = statOf(file);
  return stats?.isFile() && stats.size <= MAX_FILE_BYTES ? readFileSync(file, "utf8") : undefined;
}

/** Stores the uncommitted tests and settings, redacted. Null if there are none. */
export const keepSources = op(function* (here: Workspace, tree: Tree | null): OpGen<string | null> {
  if (tree === null) return null;
  const paths = here.isRepository
    ? yield* attempt(() => here.changed())
    : [...tree.entries().keys()].map(pathToText);
  const redacting = yield* redactor;
  const kept: [string, string][] = [];
  let bytes = 0;
  for (const path of paths.filter(isWorthKeeping).sort()) {
    const text = bytes < MAX_KEPT_BYTES ? textOnDisk(here, path) : undefined;
    bytes += text?.length ?? 0;
    if (text !== undefined) kept.push([path, redacting.text(text)]);
  }
  return kept.length === 0 ? null : yield* putJson(kept);
});

export function putJson(value: unknown): Op<string> {
  return withJournal((journal) => journal.putBlob(Buffer.from(JSON.stringify(value))));
}

/** Null if this machine lacks it. */
function getJson<Value>(hash: string | null | undefined): Op<Value | null> {
  return withJournal(async (journal) => {
    const content = hash ? await journal.getBlob(hash) : null;
    return content && JSON.parse(new TextDecoder().decode(content));
  });
}

export function resultsOf(receipt: Receipt | null | undefined): Op<TestRun | null> {
  const counts = receipt?.details?.tests;
  // Another clone has only the counts and the first failures.
  const failures =
    receipt?.details?.failures.map((failure) => ({ ...failure, status: "failed" as const })) ?? [];
  return Effect.map(
    getJson<TestRun>(receipt?.details?.results),
    (run) => run ?? (counts ? { ...counts, tests: failures, isComplete: false } : null),
  );
}

/** One side of a comparison for each snapshot. `working` is the working tree, whose files are read from the disk. */
export const sidesOf = op(function* (
  here: Workspace,
  snapshots: readonly Snapshot[],
  working: Tree | null,
): OpGen<Side[]> {
  const copies: Map<string, string>[] = [];
  for (const { sources } of snapshots) copies.push(new Map(yield* getJson<[string, string][]>(sources)));
  const redacting = yield* redactor;
  const idsByTree = new Map<Tree, Map<string, string>>();
  const idsOf = (tree: Tree): Map<string, string> =>
    cached(
      idsByTree,
      tree,
      () =>
        new Map(
          Array.from(tree.entries(), ([path, entry]) => [pathToText(path), entry.slice("100644 ".length)]),
        ),
    );
  const read = async (path: string, id: string): Promise<string | undefined> => {
    if (working !== null && idsOf(working).get(path) === id) return textOnDisk(here, path);
    return objectContent(here.root, id).then(String, () => undefined);
  };
  return snapshots.map(({ tree }, index) => ({
    ids: idsOf(tree),
    read: async (path) => {
      const id = idsOf(tree).get(path);
      const text = id === undefined ? null : (copies[index]?.get(path) ?? (await read(path, id)));
      // A copy was redacted, so what it is compared with must be too.
      return text && copies.some((copy) => copy.has(path)) ? redacting.text(text) : text;
    },
  }));
});
