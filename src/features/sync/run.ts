import type { SigningKey } from "../../engine/log/signed-note.js";
import type { Journal } from "../../engine/replay/journal.js";
import type { PullOptions, SyncProblem } from "../../engine/replay/pull.js";
import type { Leaving } from "./push.js";

export interface SyncOptions extends PullOptions {
  readonly pulls: boolean;
  readonly pushes: boolean;
  /** Whether to put this clone's copy in place of one that is refused. */
  readonly restores: boolean;
  /** Null accepts any key. */
  readonly acceptedKeys: readonly string[] | null;
  readonly allowed: readonly string[] | undefined;
  /** This clone's public key. The first push may create it. */
  ownKey(): string | undefined;
  signingKey(): SigningKey;
}

export interface SyncCounts {
  received: number;
  sent: number;
  leaving: readonly Leaving[];
  readonly forks: string[];
  /** The chains whose history on the remote was replaced. */
  replaced: readonly string[];
  /** The stray refs that were deleted, since they held erased words. */
  readonly removed: string[];
  /** The chains whose events from the future were given new ids. */
  readonly redated: readonly string[];
  problems: readonly SyncProblem[];
}

export interface SyncRun {
  readonly journal: Journal;
  readonly options: SyncOptions;
  readonly counts: SyncCounts;
}

export function notAccepted(chain: string, signer: string | null, code: SyncProblem["code"]): SyncProblem {
  const message = `It is signed by ${signer ?? "another key"}, which is not among the acceptedKeys of cairn.json.`;
  return { chain, code, message };
}
