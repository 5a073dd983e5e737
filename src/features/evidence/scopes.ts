// The part of a tree that a check depends on.

import type { Scope } from "../../../projections/evidence/decide.js";
import { cached } from "../../../projections/kernel/lists.js";
import type { PathTest } from "../../../projections/shared/paths.js";
import { isUnder, stemOf, within } from "../../../projections/shared/paths.js";
import { sha256Hex } from "../../engine/log/digest.js";
import type { DiskFiles } from "../../platform/disk-files.js";
import { pathToText, textToPath } from "../../platform/entries.js";
import type { Tree } from "../../platform/tree.js";

/** The entries of `paths` that no file matches. */
export function unmatched(tree: Tree, paths: readonly string[] = []): string[] {
  const files = paths.length === 0 ? [] : [...tree.entries().keys()].map(pathToText);
  return paths.filter((path) => !files.some(matcherOf([path])));
}

/** Most entries are plain folders, and the stems spare most files the slower match of a pattern. */
function matcherOf(paths: readonly string[]): PathTest {
  const [stems, fits] = [paths.map(stemOf), within(paths)];
  const isPlain = paths.every((path, index) => path === stems[index]);
  return (path) => stems.some((stem) => isUnder(path, stem)) && (isPlain || fits(path));
}

export class ScopedTree {
  readonly tree: Tree;
  readonly #parts = new Map<string, Tree>();

  constructor(tree: Tree) {
    this.tree = tree;
  }

  /** A mistyped entry would hide the files that it meant, so the check then depends on them all. */
  covers({ paths, plan }: Scope): PathTest {
    const fits = paths === undefined || unmatched(this.tree, paths).length > 0 ? null : matcherOf(paths);
    return (path) => path !== plan && (fits?.(path) ?? true);
  }

  part(scope: Scope): Tree {
    return cached(this.#parts, JSON.stringify([scope.paths, scope.plan]), () => {
      if (scope.paths !== undefined) return this.tree.filter(this.covers(scope));
      return scope.plan === null ? this.tree : this.tree.with(new Map([[textToPath(scope.plan), null]]));
    });
  }

  fingerprintOf(scope: Scope): string {
    return sha256Hex(JSON.stringify([scope.paths, scope.plan, this.part(scope).fingerprint]));
  }

  /** The files in the scope whose bytes on the disk are not what git would store, and a digest of them. */
  unlikeGit(scope: Scope, files: DiskFiles): { readonly paths: string[]; readonly digest: string } {
    const paths: string[] = [];
    for (const [path, entry] of this.part(scope).entries())
      if (files.get(path)?.entry !== entry) paths.push(path);
    const digest =
      paths.length === 0
        ? ""
        : sha256Hex(paths.map((path) => `${files.get(path)?.entry} ${path}`).join("\0"));
    return { paths, digest };
  }
}
