import { SYSTEM_HOST } from "../host.js";
import { ChainReader } from "./chain.js";
import { NO_ID } from "./ids.js";
import type { Cursor } from "./merge.js";
import { holdsHead, rewind } from "./rewind.js";
import { type Head, NO_HEAD } from "./seal.js";
import type { ChainInfo, ChainSource } from "./source.js";

/** Every chain's newest commit, found from `known` or the witness so that the cost does not grow with history. */
export async function findTip(
  source: ChainSource,
  chains: readonly ChainInfo[],
  known: Cursor = {},
): Promise<Cursor> {
  const tip: Record<string, Head> = {};
  for (const info of chains) {
    if (info.dormant) {
      tip[info.chain] = info.witness as Head;
      continue;
    }
    const witnessed = info.size > (source.host ?? SYSTEM_HOST).shortChainBytes ? info.witness : null;
    const hint = later(known[info.chain] ?? NO_HEAD, witnessed ?? NO_HEAD);
    const isUsable = hint.end <= info.size && (await holdsHead(source, info.chain, hint));
    const reader = new ChainReader(source, info, isUsable ? hint : NO_HEAD);
    while ((await reader.next()) !== null);
    tip[info.chain] = reader.head;
  }
  return tip;
}

/** A power cut can keep an unsynced commit's seal and lose its events, so such a head is scanned again. */
export async function survived(source: ChainSource, info: ChainInfo, head: Head): Promise<boolean> {
  const { chain, witness } = info;
  if (head.number < (witness?.number ?? 0)) return true;
  if (head.number === witness?.number) return head.seal === witness.seal;
  const previous = await rewind(source, chain, head, ({ number }) => number < head.number);
  const reader = new ChainReader(source, { chain, size: head.end, witness: null }, previous);
  while ((await reader.next()) !== null);
  return reader.head.seal === head.seal;
}

function later(one: Head, other: Head): Head {
  return other.number >= one.number ? other : one;
}

/** Steps each chain back from its head in `tip`. */
export async function rewound(
  source: ChainSource,
  tip: Cursor,
  isFarEnough: (reached: Head, head: Head) => boolean,
): Promise<Cursor> {
  const cursor: Record<string, Head> = {};
  for (const [chain, head] of Object.entries(tip))
    cursor[chain] = await rewind(source, chain, head, (reached) => isFarEnough(reached, head));
  return cursor;
}

/** Where to read from, to meet the commit that holds this id and all later ones. */
export async function cursorBefore(
  source: ChainSource,
  chains: readonly ChainInfo[],
  id: string,
): Promise<Cursor> {
  return rewound(source, await findTip(source, chains), ({ lastId }) => lastId < id);
}

/** The highest event id under a cursor. Headers are not events. */
export function highestId(cursor: Cursor): string {
  let highest = NO_ID;
  for (const { number, lastId } of Object.values(cursor)) {
    if (number > 0 && lastId > highest) highest = lastId;
  }
  return highest;
}
