import { isAbsolute } from "node:path";
import { CairnError } from "../../../projections/kernel/errors.js";
import type { LogName } from "../../../projections/kernel/event.js";
import { noLedger } from "../../engine/audit/no-ledger.js";
import {
  type Checkpoint,
  differenceFrom,
  signCheckpoint,
  type TreeHead,
  treesOf,
} from "../../engine/log/checkpoint.js";
import type { MerkleTree } from "../../engine/log/merkle.js";
import type { ChainInfo } from "../../engine/log/source.js";
import { durableChains } from "../../engine/replay/durable.js";
import type { Journal } from "../../engine/replay/journal.js";
import { lastSigned, lastSignedPath, rememberSigned, signingKey } from "./keys.js";

/** The chains to sign, up to their last durable commit. */
export async function chainsToVouchFor(journal: Journal, logs: readonly LogName[]): Promise<ChainInfo[]> {
  const chains = await durableChains(journal.corrected, logs);
  if (chains.length > 0) return chains;
  throw noLedger(journal);
}

/** Signs the chains, unless that would contradict `earlier`, or the last checkpoint that this key made of them. */
export async function sign(
  { corrected, store }: Journal,
  logs: readonly LogName[],
  chains: readonly ChainInfo[],
  earlier: Checkpoint | null = null,
): Promise<Checkpoint> {
  const key = signingKey();
  const lastPath =
    isAbsolute(store.location) && store.exported === undefined ? lastSignedPath(store.location, logs) : null;
  // A recorded repair may shorten a chain, so its remembered head does not apply.
  const repaired = logs.flatMap((log) => corrected.corrections(log).repairs.map(({ chain }) => chain));
  const remembered = (lastPath === null ? null : lastSigned(lastPath))?.heads.filter(
    ({ chain }) => !repaired.includes(chain),
  );
  const { pruned } = corrected.corrections("activity");
  const earlierHeads = [...(earlier?.heads ?? []), ...(remembered ?? [])].filter(
    ({ chain }) => !pruned.has(chain),
  );

  const heads: TreeHead[] = [];
  const found = new Map<TreeHead, MerkleTree | undefined>();
  for (const info of chains) {
    const own = earlierHeads.filter(({ chain }) => chain === info.chain);
    const sizes = [Number.POSITIVE_INFINITY, ...own.map(({ size }) => size)];
    const [whole, ...prefixes] = await treesOf(
      corrected,
      info,
      sizes.map((size) => [0, size]),
    );
    heads.push({ chain: info.chain, ...(whole as MerkleTree) });
    for (const [index, head] of own.entries()) found.set(head, prefixes[index]);
  }
  for (const head of earlierHeads) {
    const difference = differenceFrom(head, found.get(head));
    if (difference === null) continue;
    const hint = remembered?.includes(head)
      ? `If you restored or replaced the ledger yourself, remove ${lastPath} and sign again.`
      : "Restore the ledger that the earlier checkpoint was made from.";
    throw new CairnError("LEDGER_DAMAGED", `${difference} Nothing was signed.`, hint);
  }
  const checkpoint = signCheckpoint(heads, key);
  if (lastPath !== null) await rememberSigned(lastPath, checkpoint);
  return checkpoint;
}
