// Carries out the erasures that a log records. It can be interrupted anywhere, and run again by any process.
import type { LogName } from "../../../projections/kernel/event.js";
import { ChainReader } from "../log/chain.js";
import { correctionBytes, type Erasure, isKeptChain } from "../log/corrections.js";
import { isBlobHash, sha256Hex } from "../log/digest.js";
import { MAX_EVENT_BYTES } from "../log/limits.js";
import { asBuffer, erasedWords, LINE_FEED, SALT_BYTES } from "../log/line.js";
import { NO_HEAD } from "../log/seal.js";
import type { ChainInfo, ErasedDigests } from "../log/source.js";
import { findTip } from "../log/tip.js";
import { deletePruned, leftovers } from "../prune/leftovers.js";
import type { Patch } from "../stores/store.js";
import { clearErased, clearIfOutdated, erasedLine } from "./carry.js";
import type { CorrectedStore } from "./corrected.js";
import { makeDurable, unlessDeleted } from "./durable.js";

const SPACE = 32;
const WINDOW_BYTES = 2 * MAX_EVENT_BYTES;

interface Work {
  readonly info: ChainInfo;
  /** Where the bytes that were read end. What follows lies beyond damage or a repair. */
  readonly end: number;
  readonly voids: readonly Patch[];
  readonly words: readonly Patch[];
}

/** Whether the event's line holds only its digest. */
async function progressOf(
  store: CorrectedStore,
  erasure: Erasure,
): Promise<"done" | "unfinished" | "elsewhere"> {
  const line = await erasedLine(store, erasure);
  if (line === null) return "elsewhere";
  return line.words.equals(erasedWords(erasure.digest, line.words.length)) ? "done" : "unfinished";
}

/** The erased events whose fields are not overwritten yet, and where they are. */
export async function unfinishedErasures(
  store: CorrectedStore,
  log: LogName,
): Promise<Pick<Erasure, "event" | "chain" | "offset">[]> {
  const unfinished: Pick<Erasure, "event" | "chain" | "offset">[] = [];
  const elsewhere = new Set<string>();
  for (const erasure of store.corrections(log).erasures) {
    const progress = await progressOf(store, erasure);
    if (progress === "unfinished") unfinished.push(erasure);
    if (progress === "elsewhere") elsewhere.add(erasure.event);
  }
  for (const info of elsewhere.size === 0 ? [] : await store.chains([log])) {
    await new ChainReader(store, info, NO_HEAD).drain(({ chain, lines }) => {
      for (const line of lines.filter(({ id }) => elsewhere.has(id)))
        if (!line.words.equals(erasedWords(line.digest, line.words.length)))
          unfinished.push({ event: line.id, chain, offset: line.block.offset + line.start });
    });
  }
  return unfinished;
}

/** Another clone's erasure knows nothing of the copies here, as in a fork. So the whole log is searched, once. */
export async function finishReceivedErasures(store: CorrectedStore): Promise<void> {
  const { cache } = store.raw;
  const receipt = `work.${correctionBytes(await store.chains(["work"]))}.erasures/searched`;
  if (store.corrections("work").erasures.length === 0) return;
  if (cache.read(receipt) === null) await scrub(store, "work");
  await finishErasures(store, "work", true);
  // Either step may have cleared the cache.
  if (cache.read(receipt) === null) cache.write(receipt, new Uint8Array());
}

/** A process may have died between recording an erasure and overwriting the bytes. */
export async function finishErasures(
  store: CorrectedStore,
  log: LogName,
  trustsCache: boolean,
): Promise<void> {
  const { cache } = store.raw;
  const chains = await store.chains([log]);
  const { erasures, pruned } = store.corrections(log);
  await clearIfOutdated(store, log, chains);
  // Looking at every erasure again would slow each command that writes.
  const receipt = `${log}.${correctionBytes(chains)}.erasures/finished`;
  const isKnown = trustsCache && cache.read(receipt) !== null;
  for (const erasure of isKnown ? erasures.slice(-1) : erasures) {
    // After a prune the copy counts, whatever became of the original.
    const progress = pruned.has(erasure.chain) ? "elsewhere" : await progressOf(store, erasure);
    if (progress === "done" || (progress === "elsewhere" && isKnown)) continue;
    await scrub(store, log);
    // Settling a chain can complete one more erasure.
    if (correctionBytes(await store.chains([log])) !== correctionBytes(chains))
      return finishErasures(store, log, false);
    break;
  }
  if (erasures.length > 0 && log === "activity") await scrubLeftovers(store);
  // What looks overwritten may not be on disk yet, and after a failed sync it may never be.
  const holders = chains.filter(({ chain }) => erasures.some((erasure) => erasure.chain === chain));
  if (cache.read(receipt) !== null || holders.some(({ isRetired }) => isRetired)) return;
  for (const { chain } of holders) await unlessDeleted(store.raw, chain, store.raw.sync(chain));
  cache.write(receipt, new Uint8Array());
}

/** A prune that died may have copied words after their erasure had searched for them. */
async function scrubLeftovers(store: CorrectedStore): Promise<void> {
  const { raw } = store;
  const copies = (await leftovers(store)).filter(({ chain }) => isKeptChain(chain));
  if (copies.length === 0) return;
  const chains = await store.chains(["activity"]);
  const listing = sha256Hex(copies.map(({ chain, size }) => `${chain} ${size}`).join());
  const receipt = `activity.${correctionBytes(chains)}.erasures/${listing}`;
  if (raw.cache.read(receipt) !== null) return;
  await scrub(store, "activity");
  raw.cache.write(receipt, new Uint8Array());
}

/** `text` is also removed from void bytes. It must not be recorded, so only the caller knows it. */
export async function scrub(store: CorrectedStore, log: LogName, text?: Buffer): Promise<void> {
  const visible = await store.chains([log]);
  const { length } = store.corrections(log).prunings;
  try {
    await scrubChains(store, log, visible, text);
  } catch (error) {
    // A pruning takes chains away, and brings one that was not searched.
    await store.chains([log]);
    if (store.corrections(log).prunings.length === length) throw error;
    await scrub(store, log, text);
  }
}

async function scrubChains(
  store: CorrectedStore,
  log: LogName,
  visible: readonly ChainInfo[],
  text: Buffer | undefined,
): Promise<void> {
  const { raw } = store;
  const { erasures, digests = new Map(), ends } = store.corrections(log);
  // Overwritten fields look like damage without their erasure, so the erasure must be durable first.
  const correctionChains = visible.filter(({ chain }) => ends.has(chain));
  await makeDurable(raw, correctionChains, await findTip(store, correctionChains));
  if (store.corrections(log).prunings.length > 0) await deletePruned(store);
  const traces = new Map(text === undefined ? [] : [["", text]]);
  const found: Work[] = [];
  for (const info of await raw.chains([log])) {
    const readable = visible.find(({ chain }) => chain === info.chain);
    found.push(await survey(store, info, readable, digests, traces));
  }

  for (const erasure of erasures) {
    if (!traces.has(erasure.event) && (await progressOf(store, erasure)) !== "unfinished") continue;
    for (const blob of erasure.blobs) if (isBlobHash(blob)) await raw.removeBlob(blob);
  }
  await clearErased(store, log);
  for (const { info, end, voids } of found) {
    const patches = [...voids, ...(await abandonedWords(store, info, end, digests, [...traces.values()]))];
    if (patches.length > 0) await raw.overwrite(info.chain, patches);
  }
  // These go last, since the next writer checks them to see whether the erasure is finished.
  for (const { info, words } of found) if (words.length > 0) await raw.overwrite(info.chain, words);
}

/** Adds the fields that are about to be erased to `traces`, so that copies of them can be found. */
async function survey(
  store: CorrectedStore,
  info: ChainInfo,
  readable: ChainInfo | undefined,
  digests: ErasedDigests,
  traces: Map<string, Buffer>,
): Promise<Work> {
  const words: Patch[] = [];
  const ranges: { readonly offset: number; readonly bytes: number }[] = [];
  if (readable === undefined) return { info, end: 0, voids: [], words };
  const isRepaired = info.repairedAt !== undefined;
  const size = isRepaired ? readable.size : await settledSize(store, info);
  const onVoid = ranges.push.bind(ranges);
  const reader = new ChainReader(store, { ...readable, size }, NO_HEAD, { onVoid });
  const damage = await reader.drain(({ lines }) => {
    for (const line of lines) {
      const digest = digests.get(line.id);
      if (digest === undefined) continue;
      const bytes = erasedWords(digest, line.words.length);
      words.push({ offset: line.block.offset + line.tab + 1, bytes });
      if (!bytes.equals(line.words)) traces.set(line.id, Buffer.from(line.words.subarray(SALT_BYTES)));
    }
  });
  const end = damage === null ? Math.min(size, info.size) : reader.head.end;
  const voids: Patch[] = [];
  for (const { offset, bytes } of ranges.filter((range) => range.offset < end)) {
    // A torn write can hold any part of the erased fields. Readers ignore void bytes, so all of them are blanked.
    const before = asBuffer(await store.read(info.chain, offset, Math.min(bytes, end - offset)));
    voids.push({ offset, bytes: before.map((byte) => (byte === LINE_FEED ? byte : SPACE)) });
  }
  return { info, end, voids, words };
}

/** A tail that is not yet a commit may be a write in progress. An append waits for that, and ends it. */
async function settledSize(store: CorrectedStore, { chain, size, witness }: ChainInfo): Promise<number> {
  if (size === 0 || size === witness?.end) return size;
  const ending = await store.read(chain, Math.max(0, size - 3), 3);
  if (asBuffer(ending).toString() === "\n\n\n") return size;
  const open = await store.raw.openChain(chain);
  return open.append(Buffer.from("\n\n\n")).finally(() => open.close());
}

/** Bytes beyond damage are evidence, so only erased events and copies of their fields are blanked. */
async function abandonedWords(
  store: CorrectedStore,
  { chain, size }: ChainInfo,
  from: number,
  digests: ErasedDigests,
  traces: readonly Buffer[],
): Promise<Patch[]> {
  const patches: Patch[] = [];
  for (let offset = from; offset < size; ) {
    const bytes = asBuffer(await store.read(chain, offset, Math.min(WINDOW_BYTES, size - offset)));
    const whole = offset + bytes.length < size ? bytes.lastIndexOf(LINE_FEED) + 1 : 0;
    const lines = bytes.toString("latin1", 0, whole || bytes.length).matchAll(/^([^\t\n]*\t)?([^\n]+)/gm);
    for (const { 1: facts = "", 2: rest = "", index } of lines) {
      const digest = digests.get(/,"id":"(\w{26})"/.exec(facts)?.[1] ?? "");
      const start = index + facts.length;
      const held = bytes.subarray(start, start + rest.length);
      const line = facts + rest;
      const isBroken = line.includes("\0") || !/^[[{]/.test(line);
      // A kept chain may be about to count, and another whole event in it may have the same words.
      const isSpared = isKeptChain(chain) && facts !== "" && !isBroken;
      // What a power cut left of a prune's copy is no evidence, and may hold any part of the words.
      if (isKeptChain(chain) && from === 0 && isBroken)
        patches.push({ offset: offset + index, bytes: Buffer.alloc(line.length, SPACE) });
      else if (digest !== undefined)
        patches.push({ offset: offset + start, bytes: erasedWords(digest, held.length - 1) });
      else if (!isSpared && traces.some((trace) => held.includes(trace)))
        patches.push({ offset: offset + start, bytes: Buffer.alloc(held.length, SPACE) });
    }
    offset += whole || WINDOW_BYTES;
  }
  return patches;
}
