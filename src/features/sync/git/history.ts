// Reads fetched histories. Each function starts a fixed number of processes, however many chains there are.
import { closeSync, openSync } from "node:fs";
import type { RemoteLink } from "./link.js";

/** By git commit: its parents. */
export type Parents = ReadonlyMap<string, readonly string[]>;

export interface Range {
  readonly path: string;
  readonly offset: number;
  readonly size: number;
}

export async function parentsUnder(link: RemoteLink, tips: readonly string[]): Promise<Parents> {
  const listing = await link.git(["rev-list", "--parents", "--stdin"], { input: linesOf(tips) });
  const links = listing.split("\n").map((line) => line.split(" "));
  return new Map(links.map(([commit = "", ...parents]) => [commit, parents]));
}

/** The git commits after `base`, oldest first. Null unless they follow it one by one. */
export function lineAfter(parents: Parents, base: string | undefined, tip: string): string[] | null {
  const commits: string[] = [];
  for (let commit: string | undefined = tip; commit !== base; commit = parents.get(commit)?.[0]) {
    if (commit === undefined || (parents.get(commit)?.length ?? 2) > 1) return null;
    commits.push(commit);
  }
  return commits.reverse();
}

/** Writes the `commits` files of each line of git commits to `path`, and says where each line's are. */
export async function unpackRuns(
  link: RemoteLink,
  lines: readonly (readonly string[])[],
  path: string,
): Promise<Range[]> {
  const input = linesOf(lines.flat().map((commit) => `${commit}:commits`));
  const sizes = (await link.git(["cat-file", "--batch-check=%(objectsize)"], { input })).split("\n").values();
  const output = openSync(path, "w");
  // With no format, git puts only line feeds around the files, which a chain may hold anywhere.
  await link.git(["cat-file", "--batch="], { input, output }).finally(() => closeSync(output));
  let end = 0;
  return lines.map((commits) => {
    const offset = end;
    for (const _ of commits) {
      const said: string = sizes.next().value ?? "";
      // For a file that is missing, both commands print the same line.
      end += Number.isNaN(Number(said)) ? said.length + 1 : Number(said) + 2;
    }
    return { path, offset, size: end - offset };
  });
}

/** The text of each `commit:path`, or nothing where there is no such file. */
export async function filesAt(link: RemoteLink, names: readonly string[]): Promise<string[]> {
  if (names.length === 0) return [];
  const output = await link.git(["cat-file", "--batch=%(objectsize)"], { input: linesOf(names) });
  let start = 0;
  return names.map(() => {
    const header = output.indexOf("\n", start) + 1;
    const size = Number(output.slice(start, header));
    start = Number.isNaN(size) ? header : header + size + 1;
    return Number.isNaN(size) ? "" : Buffer.from(output.slice(header, header + size), "latin1").toString();
  });
}

function linesOf(items: readonly string[]): string {
  return items.map((item) => `${item}\n`).join("");
}
