// Erasures, repairs and prunings change how other chains are read. They are kept in small chains of their own, so that a
// reader knows all of them before it starts, however long or damaged the others are.

import { ChainReader } from "./chain.js";
import { isCount } from "./json.js";
import { type Head, NO_HEAD } from "./seal.js";
import {
  type ChainInfo,
  type ChainSource,
  type ErasedDigests,
  isChainName,
  logOf,
  sourceOf,
} from "./source.js";

export const CORRECTION_PREFIX = "mend";
export const SALVAGE_PREFIX = "salvage";
export const KEPT_PREFIX = "kept";
export const PRUNED_TYPE = "_ledger.pruned";

/** The facts of an `event.erased`. */
export interface Erasure {
  readonly event: string;
  readonly digest: string;
  /** Where the event's line was, in the clone that erased it. */
  readonly chain: string;
  readonly offset: number;
  readonly bytes: number;
  readonly blobs: readonly string[];
}

/** The facts of a `chain.repaired`. */
export interface Repair {
  readonly chain: string;
  /** The last good commit. Nothing after it counts. */
  readonly head: Head;
  readonly damage: { readonly line: number; readonly offset: number; readonly message: string };
  /** The chain that holds copies of the intact commits after the damage. */
  readonly salvage: string | null;
  readonly salvagedEvents: number;
}

/** The facts of a `_ledger.pruned`. */
export interface Pruning {
  /** What it removed was recorded before this time. */
  readonly before: string;
  readonly events: number;
  readonly blobs: number;
  readonly replaced: readonly Replacement[];
}

/** Chains of activity that no longer count, and the chain that has copies of the commits which stay. */
export interface Replacement {
  readonly chains: readonly string[];
  readonly kept: string | null;
}

export interface Corrections {
  /** In the order of their chains, and of recording within each. */
  readonly erasures: readonly Erasure[];
  readonly digests: ErasedDigests | undefined;
  readonly repairs: readonly Repair[];
  readonly prunings: readonly Pruning[];
  /** The chains that those have replaced. */
  readonly pruned: ReadonlySet<string>;
  /** How far each undamaged chain of corrections was read. */
  readonly ends: ReadonlyMap<string, number>;
}

export const NO_CORRECTIONS: Corrections = {
  erasures: [],
  digests: undefined,
  repairs: [],
  prunings: [],
  pruned: new Set(),
  ends: new Map(),
};

export function isCorrectionChain(chain: string): boolean {
  return /\/mend[0-9a-f]{20}$/.test(chain);
}

/** Grows with every erasure, repair and pruning of a log, and so serves as a version number for its corrections. */
export function correctionBytes(chains: readonly ChainInfo[]): number {
  return chains.reduce((sum, { chain, size }) => (isCorrectionChain(chain) ? sum + size : sum), 0);
}

export function isSalvageChain(chain: string): boolean {
  return /\/salvage[0-9a-f]{20}$/.test(chain);
}

export function isKeptChain(chain: string): boolean {
  return /^activity\/kept[0-9a-f]{20}$/.test(chain);
}

export async function readCorrections(
  source: ChainSource,
  infos: readonly ChainInfo[],
): Promise<Corrections> {
  const contents = new Map<ChainInfo, Uint8Array>();
  for (const info of infos) contents.set(info, await source.read(info.chain, 0, info.size));
  // An erasure's reason can be erased too, so the digests are needed before these chains' own seals can be checked.
  const claimed = new Map([...contents.values()].flatMap(claimedDigests));

  const erasures: Erasure[] = [];
  const repairs: Repair[] = [];
  // By id, since a folder holds copies of its database's corrections.
  const pruningsById = new Map<string, Pruning>();
  const ends = new Map<string, number>();
  for (const [info, bytes] of contents) {
    const reader = new ChainReader(sourceOf(bytes, claimed), info, NO_HEAD);
    // Damage is not reported here. A reader of the log finds it again and reports it.
    const damage = await reader.drain(({ lines }) => {
      for (const event of lines.map((line) => line.parse())) {
        if (event?.type === "event.erased" && isErasure(event.data)) erasures.push(event.data);
        if (event?.type === "chain.repaired" && isRepair(event.data)) repairs.push(event.data);
        if (event?.type === PRUNED_TYPE && isActivity(info.chain) && isPruning(event.data))
          pruningsById.set(event.id, event.data);
      }
    });
    if (damage === null) ends.set(info.chain, reader.head.end);
  }
  const digests =
    erasures.length === 0 ? undefined : new Map(erasures.map(({ event, digest }) => [event, digest]));
  const prunings = [...pruningsById.values()];
  const pruned = new Set(prunings.flatMap(({ replaced }) => replaced.flatMap(({ chains }) => chains)));
  return { erasures, digests, repairs, prunings, pruned, ends };
}

function claimedDigests(bytes: Uint8Array): [string, string][] {
  const claims = new TextDecoder().decode(bytes).matchAll(/"digest":"([\w-]{43})","event":"(\w{26})"/g);
  return [...claims].map(([, digest = "", id = ""]) => [id, digest]);
}

function isErasure(data: unknown): data is Erasure {
  const { event, digest, chain, offset, bytes, blobs } = data as Erasure;
  const areTexts = Array.isArray(blobs) && [event, digest, chain, ...blobs].every(isText);
  return areTexts && [offset, bytes].every(isCount);
}

function isRepair(data: unknown): data is Repair {
  const { chain, head, damage } = data as Partial<Repair>;
  return [chain, damage?.message].every(isText) && isHead(head);
}

/** No pruning can hide a work chain, or a correction. */
function isPruning(data: unknown): data is Pruning {
  const { before, events, blobs, replaced } = data as Pruning;
  const isPrunable = (chain: string): boolean => isActivity(chain) && !isCorrectionChain(chain);
  const isReplacement = (one: Replacement | null): boolean =>
    Array.isArray(one?.chains) && one.chains.every(isPrunable);
  return (
    isText(before) &&
    [events, blobs].every(isCount) &&
    Array.isArray(replaced) &&
    replaced.every(isReplacement)
  );
}

function isActivity(chain: string): boolean {
  return isText(chain) && isChainName(chain) && logOf(chain) === "activity";
}

export function isHead(head: Head | undefined): boolean {
  return [head?.seal, head?.lastId].every(isText) && isCount(head?.end);
}

export function isText(value: unknown): boolean {
  return typeof value === "string";
}

/** A copy counts only once a correction names it. */
function isShown(chain: string, { repairs, prunings, pruned }: Corrections): boolean {
  if (pruned.has(chain)) return false;
  if (isKeptChain(chain)) return prunings.some(({ replaced }) => replaced.some(({ kept }) => kept === chain));
  return !isSalvageChain(chain) || repairs.some(({ salvage }) => salvage === chain);
}

/** The chains as readers must see them: a repaired one ends at its last good commit, and copies take its place. */
export function applyCorrections(infos: readonly ChainInfo[], corrections: Corrections): ChainInfo[] {
  const { repairs, ends } = corrections;
  return infos
    .filter(({ chain, dormant }) => dormant || isShown(chain, corrections))
    .map((info) => {
      if (info.dormant) return info;
      // A repair shortens the chain only in the clone that made it. Another clone's copy may be intact.
      const head = repairs.find(
        (repair) => repair.chain === info.chain && repair.head.seal === info.repairedAt,
      )?.head;
      // A reader sees exactly the corrections that were applied.
      if (head === undefined) return { ...info, size: ends.get(info.chain) ?? info.size };
      const size = Math.min(info.size, head.end);
      return { ...info, size, witness: head.number < 0 ? null : head };
    });
}
