// Who means to change which files. A claim stops nobody: it makes an overlap visible to both sides.
import { append } from "../kernel/lists.js";
import { defineProjection, type Projection } from "../kernel/projection.js";
import type { Index } from "../kernel/rows.js";
import { membersOf } from "../kernel/sorted.js";
import { SETS, tasksIn } from "./board.js";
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

export const WHOLE_TREE = ".";

/** Lapsed claims are dropped as later events arrive, so this does not grow with history. */
export const fileClaims: Projection<readonly FileClaim[], "single"> = defineProjection({
  name: "cairn.file-claims",
  version: 1,
  events: [FilesClaimed, FilesReleased],
  initial: [] as readonly FileClaim[],
  evolve: (claims, event) => {
    const { actor, at } = event;
    const paths = new Set(event.data.files);
    const isEnded = ({ path }: FileClaim): boolean =>
      event.type === "file.released" ? isWithin(path, paths) : paths.has(path);
    const kept = claims.filter((claim) => claim.expiresAt > at && !(claim.actor === actor && isEnded(claim)));
    if (event.type === "file.released") return kept;
    const { expiresAt, reason } = event.data;
    return [
      ...kept,
      ...[...paths].map((path) => ({ path, actor, expiresAt, reason, task: null, worktree: null })),
    ];
  },
});

export interface ClaimStates {
  readonly fileClaims: readonly FileClaim[];
  readonly board: Index;
}

/** Those that were made by hand, and the files of each claimed task. */
export function liveClaims({ fileClaims: made, board }: ClaimStates, now: string): FileClaim[] {
  const ofTasks = [...tasksIn(board, membersOf(board, SETS.holdingFiles, now))].flatMap((task) =>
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

/** A pattern stands for the folder that its fixed part names. */
export function claimablePath(path: string): string {
  const steps = path.split("/");
  const pattern = steps.findIndex((step) => step.includes("*"));
  return pattern === -1 ? path : steps.slice(0, pattern).join("/") || WHOLE_TREE;
}

/** The path itself, and each folder that holds it. */
function enclosing(path: string): string[] {
  const steps = path.split("/");
  return [...new Set([WHOLE_TREE, ...steps.map((_, index) => steps.slice(0, index + 1).join("/"))])];
}

export function isWithin(path: string, folders: ReadonlySet<string>): boolean {
  return enclosing(path).some((folder) => folders.has(folder));
}

/** Finds the claims that cover a path. */
export function coverage(claims: readonly FileClaim[]): (path: string) => FileClaim[] {
  const byPath = new Map<string, FileClaim[]>();
  for (const claim of claims) append(byPath, claim.path, claim);
  return (path) => enclosing(path).flatMap((folder) => byPath.get(folder) ?? []);
}

/** An edit in a task's own worktree is the task's, whatever name its agent goes by. */
export function isAgainst(claim: FileClaim, { actor, worktree }: Editor): boolean {
  return claim.actor !== actor && claim.worktree !== worktree;
}

/** Each pair of claims by different actors, of which `one` covers `other`. */
export function overlapsAmong(claims: readonly FileClaim[]): Overlap[] {
  const covering = coverage(claims);
  return claims.flatMap((other) =>
    covering(other.path)
      .filter((one) => (one.path === other.path ? one.actor < other.actor : one.actor !== other.actor))
      .map((one) => ({ one, other })),
  );
}
