// Where a command runs.

export interface BranchOrigin {
  readonly branch: string;
  /** When the newer branch took over from it, in seconds since 1970. */
  readonly seconds: number;
}

export interface Place {
  readonly worktree: string;
  /** The name of the worktree's folder. */
  readonly folder: string;
  readonly branch: string | null;
  /** The branches that this one was made from or renamed from, nearest first. It is asked only when it matters. */
  origins(): readonly BranchOrigin[];
}
