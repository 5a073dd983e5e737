// What git's HEAD and reflogs say about a branch. They are read as files, since hooks cannot afford to start git.

import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { BranchOrigin } from "../../projections/shared/place.js";
import type { Repository } from "../engine/locate.js";
import { headTarget, type Move, tableListIn, tableMoves } from "./reftable.js";

const MAX_ORIGINS = 20;

export function branchOf({ gitDir }: Repository): string | null {
  const named = /^ref: (.*)$/m.exec(readFileSync(join(gitDir, "HEAD"), "utf8"))?.[1];
  // With reftable, the file holds only this placeholder.
  const ref = named === "refs/heads/.invalid" ? headTarget(gitDir) : named;
  return /^refs\/heads\/(.+)/.exec(ref ?? "")?.[1] ?? null;
}

function movesIn(gitDir: string, ref: string): Move[] {
  if (existsSync(tableListIn(gitDir))) return tableMoves(gitDir, ref);
  const path = join(gitDir, "logs", ref);
  const log = existsSync(path) && statSync(path).isFile() ? readFileSync(path, "utf8") : "";
  return Array.from(
    log.matchAll(/^(\w+) (\w+) [^\t\n]* (\d+) [+-]\d+\t(.*)$/gm),
    ([, from = "", to = "", seconds, message = ""]) => ({
      from,
      to,
      seconds: Number(seconds),
      message,
    }),
  );
}

/** The names that a branch had before, the branch that was checked out when it was made, and so on back. */
export function originsOf({ gitDir, commonDir }: Repository, branch: string): BranchOrigin[] {
  const checkouts = movesIn(gitDir, "HEAD");
  const origins: BranchOrigin[] = [];
  for (let name: string | undefined = branch; name !== undefined && origins.length < MAX_ORIGINS; ) {
    const own = movesIn(commonDir, `refs/heads/${name}`);
    for (const { message, seconds } of own.toReversed()) {
      const former = /^Branch: renamed refs\/heads\/(\S+) to /.exec(message)?.[1];
      // Reftable logs a rename twice.
      if (former === undefined || former === name) continue;
      origins.push({ branch: former, seconds });
      name = former;
    }
    const [birth] = own;
    const ending = ` to ${name}`;
    const isFirstCheckout = ({ from, to, seconds, message }: Move): boolean =>
      from === to && message.endsWith(ending) && Math.abs(seconds - (birth?.seconds ?? 0)) <= 1;
    const first =
      birth?.message === "branch: Created from HEAD" ? checkouts.find(isFirstCheckout) : undefined;
    name = /^checkout: moving from (\S+)/.exec(first?.message ?? "")?.[1];
    if (first !== undefined && name !== undefined) origins.push({ branch: name, seconds: first.seconds });
  }
  return origins;
}

/** A number that grows with each checkout, stash, reset and commit in this worktree. */
export function checkoutsIn({ gitDir }: Repository): number {
  if (existsSync(tableListIn(gitDir))) return tableMoves(gitDir, "HEAD").length;
  return statSync(join(gitDir, "logs", "HEAD"), { throwIfNoEntry: false })?.size ?? 0;
}

/** A merge, pull or rebase. */
export interface Arrival {
  /** The branch's commit before it. */
  readonly from: string;
  /** The revision that was brought in. */
  readonly theirs: string;
}

export function arrivalsIn({ commonDir }: Repository, branch: string, since: string): Arrival[] {
  const earliest = Math.floor(Date.parse(since) / 1000);
  return movesIn(commonDir, `refs/heads/${branch}`).flatMap(({ from, to, seconds, message }) => {
    if (seconds < earliest || !/^(?:merge|pull|rebase|commit \(merge\))/.test(message)) return [];
    const onto = /\(finish\): .* onto (\w+)$/.exec(message)?.[1];
    return { from, theirs: onto ?? (/fast-forward/i.test(message) ? to : `${to}^2`) };
  });
}

export function stashesIn({ commonDir }: Repository): string[] {
  return movesIn(commonDir, "refs/stash")
    .map(({ message }) => message)
    .reverse();
}

export function headIn({ gitDir }: Repository): string | null {
  const moves = movesIn(gitDir, "HEAD");
  const id = moves.at(-1)?.to;
  const made = moves.findLast(({ to, message }) => to === id && message.startsWith("commit"));
  return made === undefined ? null : `${made.to.slice(0, 7)} ${made.message.replace(/^[^:]*: /, "")}`;
}
