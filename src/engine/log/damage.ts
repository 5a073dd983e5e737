import { CairnError } from "../../../projections/kernel/errors.js";
import { LINE_FEED } from "./line.js";
import type { ChainSource } from "./source.js";

/** Where a chain stops being trustworthy. */
export interface Damage {
  readonly chain: string;
  /** The line, from 1, and the byte offset, from 0, in the chain's file. */
  readonly line: number;
  readonly offset: number;
  readonly message: string;
}

export const DAMAGE_HINT =
  "Run `cairn verify` for every place, then restore the file from a backup or run `cairn audit repair`.";

export class DamageError extends CairnError {
  readonly damage: Damage;

  constructor(damage: Damage) {
    super("LEDGER_DAMAGED", `The ledger is damaged at ${describeDamage(damage)}`, DAMAGE_HINT);
    this.damage = damage;
  }
}

/** A chain that is being read has been replaced. That is no damage, and a new listing has what was kept. */
export class PrunedMeanwhile extends CairnError {
  constructor() {
    super("LEDGER_BUSY", "The activity log was pruned meanwhile.", "Try again.");
  }
}

export function describeDamage({ chain, line, offset, message }: Damage): string {
  return `${chain}.jsonl, line ${line} (byte ${offset}): ${message}`;
}

const COUNTING_BYTES = 1024 * 1024;

/** Line numbers are counted only here, so that a healthy read never pays for them. */
export async function damageAt(
  source: ChainSource,
  chain: string,
  offset: number,
  message: string,
): Promise<DamageError | PrunedMeanwhile> {
  if (await source.isPruned?.(chain)) return new PrunedMeanwhile();
  let line = 1;
  for (let start = 0; start < offset; start += COUNTING_BYTES) {
    const bytes = await source.read(chain, start, Math.min(COUNTING_BYTES, offset - start));
    for (let index = bytes.indexOf(LINE_FEED); index !== -1; index = bytes.indexOf(LINE_FEED, index + 1))
      line++;
  }
  return new DamageError({ chain, line, offset, message });
}
