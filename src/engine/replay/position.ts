// Where a fold is in its log. A team's log gains a chain for each CI job, so dormant chains count as one.
import { correctionBytes } from "../log/corrections.js";
import { bytesUnder, type Cursor } from "../log/merge.js";
import type { Head } from "../log/seal.js";
import { bytesOf, type ChainInfo, type Dormant } from "../log/source.js";
import { highestId } from "../log/tip.js";
import type { Table } from "./table.js";

/** Heads that are kept apart from a cursor, and looked at only when they may have changed. */
export interface Rest extends Dormant {
  /** Null if they are lost. */
  heads(): Cursor | null;
}

export interface LogPosition {
  readonly cursor: Cursor;
  readonly rest?: Rest | undefined;
  /** The order of the last commit that was folded. One that sorts before it has arrived late. */
  readonly order: string;
}

export interface FoldProgress extends LogPosition {
  readonly table: Table;
}

type Reach = Pick<LogPosition, "cursor"> & { readonly rest?: Dormant | undefined };

export function bytesAt({ cursor, rest }: Reach): number {
  return bytesUnder(cursor) + (rest?.bytes ?? 0);
}

export function lastIdOf({ cursor, rest }: Reach): string {
  const highest = highestId(cursor);
  return rest !== undefined && rest.lastId > highest ? rest.lastId : highest;
}

/** With every head in its cursor. */
export function spelledOut<Position extends LogPosition>(position: Position): Position | null {
  if (position.rest === undefined) return position;
  const heads = position.rest.heads();
  return heads && { ...position, cursor: { ...heads, ...position.cursor }, rest: undefined };
}

/** One log's chains at one moment. */
export class Listing {
  readonly all: readonly ChainInfo[];
  /** Those that are not dormant. */
  readonly awake: readonly ChainInfo[];
  readonly dormant: Rest | undefined;
  readonly bytes: number;
  readonly correctionBytes: number;

  constructor(all: readonly ChainInfo[]) {
    const dormant = all.find((info) => info.dormant)?.dormant;
    const heads = (): Cursor =>
      Object.fromEntries(
        all.filter((info) => info.dormant).map((info) => [info.chain, info.witness as Head]),
      );
    this.all = all;
    this.awake = dormant ? all.filter((info) => !info.dormant) : all;
    this.dormant = dormant && { ...dormant, heads };
    this.bytes = bytesOf(this.awake) + (dormant?.bytes ?? 0);
    this.correctionBytes = correctionBytes(this.awake);
  }

  /** The chains that a fold at this position still has to read. */
  chainsAfter({ rest }: LogPosition): readonly ChainInfo[] {
    return rest === undefined ? this.all : this.awake;
  }

  /** The position with no rest, unless that is today's dormant chains. */
  adapted(progress: FoldProgress): FoldProgress | null {
    return progress.rest?.name === this.dormant?.name ? progress : spelledOut(progress);
  }

  /** For a fold that has read the whole log. */
  shortened(progress: FoldProgress): FoldProgress {
    if (progress.rest !== undefined || this.dormant === undefined) return progress;
    const cursor = Object.fromEntries(this.awake.map(({ chain }) => [chain, progress.cursor[chain] as Head]));
    return { ...progress, cursor, rest: this.dormant };
  }
}
