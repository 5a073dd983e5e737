// Who means to change which files. A claim stops nobody: it makes an overlap visible to both sides.
import type { Decided, Moment } from "../kernel/decision.js";
import { draft } from "../kernel/event.js";
import { append, distinct } from "../kernel/lists.js";
import type { Projection } from "../kernel/projection.js";
import { foldersAbove, isUnder } from "../shared/paths.js";
import { builtInProjection } from "../shared/projections.js";
import type { Index } from "../shared/rows.js";
import { membersOf } from "../shared/sorted.js";
import { TASK_SETS, tasksIn } from "./board.js";
import type { Editor } from "./edits.js";
import { FilesClaimed, FilesReleased } from "./events.js";

export interface FileClaim {
  /** A file, or a folder with all that is in it. */
  readonly path: string;
  readonly actor: string;
  readonly expiresAt: string;
  readonly reason: string | null;
  /** The claimed task that names the path, if that is where the claim comes from. */
  readonly task: string | null;
  /** That task's own worktree. */
  readonly worktree: string | null;
}

export interface Overlap {
  readonly one: FileClaim;
  readonly other: FileClaim;
}

/** Lapsed claims are dropped as later events arrive, so this does not grow with history. */
export const fileClaims: Projection<readonly FileClaim[], "single"> = builtInProjection({
  name: "cairn.file-claims",
  events: [FilesClaimed, FilesReleased],
  initial: [] as readonly FileClaim[],
  evolve: (claims, event) => {
    const { actor, at } = event;
    const paths = new Set(event.data.files);
    const ended = new Set(event.data.files.map((path) => path.normalize()));
    const isEnded = ({ path }: FileClaim): boolean =>
      [path, ...(event.type === "file.released" ? foldersAbove(path) : [])].some((name) =>
        ended.has(name.normalize()),
      );
    const kept = claims.filter((claim) => claim.expiresAt > at && !(claim.actor === actor && isEnded(claim)));
    if (event.type === "file.released") return kept;
    const { expiresAt, reason } = event.data;
    return [
      ...kept,
      ...[...paths].map((path) => ({ path, actor, expiresAt, reason, task: null, worktree: null })),
    ];
  },
});

interface ClaimStates {
  readonly fileClaims: readonly FileClaim[];
  readonly board: Index;
}

/** The claims made with `file claim`, and the files of each claimed task. */
export function liveClaims({ fileClaims: made, board }: ClaimStates, now: string): FileClaim[] {
  const ofTasks = [...tasksIn(board, membersOf(board, TASK_SETS.holdingFiles, now))].flatMap((task) =>
    task.files.map((path) => ({
      path,
      actor: task.owner as string,
      expiresAt: task.expiresAt as string,
      reason: task.title,
      task: task.id,
      worktree: task.worktree?.id ?? null,
    })),
  );
  return [...made, ...ofTasks].filter(({ expiresAt }) => expiresAt > now);
}

/** Finds the claims that cover a path, in either normal form. */
export function coverage(claims: readonly FileClaim[]): (path: string) => FileClaim[] {
  const byPath = new Map<string, FileClaim[]>();
  for (const claim of claims) append(byPath, claim.path.normalize(), claim);
  return (path) =>
    distinct([...foldersAbove(path).reverse(), path]).flatMap(
      (folder) => byPath.get(folder.normalize()) ?? [],
    );
}

/** An edit in a task's own worktree never conflicts with that task's claim, whoever makes it. */
export function conflictsWith(claim: FileClaim, { actor, worktree }: Editor): boolean {
  return claim.actor !== actor && claim.worktree !== worktree;
}

/** Each pair of claims by different actors, of which `one` covers `other`. */
export function overlapsAmong(claims: readonly FileClaim[]): Overlap[] {
  const covering = coverage(claims);
  return claims.flatMap((other) =>
    covering(other.path)
      .filter((one) =>
        one.path.normalize() === other.path.normalize() ? one.actor < other.actor : one.actor !== other.actor,
      )
      .map((one) => ({ one, other })),
  );
}

/** Gives up the actor's live claims at or under these paths, and says which they were. */
export function releaseFiles(
  claims: readonly FileClaim[],
  paths: readonly string[],
  { actor, now }: Moment,
): Decided<string[]> {
  const held = claims
    .filter((claim) => claim.actor === actor && claim.expiresAt > now)
    .map(({ path }) => path);
  const result = held.filter((path) => paths.some((folder) => isUnder(path, folder)));
  return { events: result.length === 0 ? [] : [draft(FilesReleased, { files: paths })], result };
}
