// After an erasure, keeps the snapshots that cannot hold the erased words, and removes all else from the cache.
import type { LogName } from "../../../projections/kernel/event.js";
import { correctionBytes, type Erasure, isCorrectionChain, readCorrections } from "../log/corrections.js";
import { NO_ID } from "../log/ids.js";
import { MAX_EVENT_BYTES } from "../log/limits.js";
import { asBuffer, LINE_FEED, Line, TAB } from "../log/line.js";
import { type ChainInfo, type ChainSource, isChainName } from "../log/source.js";
import type { CorrectedStore } from "./corrected.js";
import type { Fold } from "./folds.js";
import {
  filesOf,
  isBookmark,
  type Manifest,
  type Newest,
  parseFolderName,
  SnapshotFolder,
} from "./manifest.js";
import { lastIdOf } from "./position.js";

/** The earliest newly erased id for each type. "keyed" stands for events with a key, and "unknown" for any. */
type Losses = ReadonlyMap<string, string>;

const START: Manifest = { cursor: {}, order: NO_ID, segments: [] };

/** Null if it is not where the erasure says. A chain from another clone may have it in another place. */
export async function erasedLine(source: ChainSource, erasure: Erasure): Promise<Line | null> {
  const { event, chain, offset } = erasure;
  if (!isChainName(chain)) return null;
  const length = Math.min(erasure.bytes, MAX_EVENT_BYTES);
  const bytes = asBuffer(await source.read(chain, offset, length + 1));
  const line = new Line({ bytes, offset }, 0, bytes.indexOf(TAB), length);
  return bytes.indexOf(LINE_FEED) === length && line.tab > 0 && line.id === event ? line : null;
}

/** Copies each fold's usable snapshots into the folder for today's corrections. */
export async function carrySnapshots(store: CorrectedStore, log: LogName): Promise<void> {
  const { cache } = store.raw;
  const corrections = (await store.chains([log])).filter(({ chain }) => isCorrectionChain(chain));
  const known = store.corrections(log);
  const current = correctionBytes(corrections);
  const outdated = cache
    .folders()
    .flatMap((folder) => parseFolderName(folder) ?? [])
    .filter((name) => name.log === log && name.correctionBytes < current)
    .sort((one, other) => other.correctionBytes - one.correctionBytes);
  const lossesSince = new Map<string, Losses | null>();

  /** Null if the log has changed in another way too. */
  async function lossesOf(before: readonly ChainInfo[]): Promise<Losses | null> {
    const { digests, repairs, prunings, ends } = await readCorrections(store.raw, before);
    const isPrefix = before.every(({ chain, size }) => ends.get(chain) === size && known.ends.has(chain));
    if (!isPrefix || repairs.length !== known.repairs.length || prunings.length !== known.prunings.length)
      return null;
    const losses = new Map<string, string>();
    for (const erasure of known.erasures.filter(({ event, digest }) => digests?.get(event) !== digest)) {
      const line = await erasedLine(store, erasure);
      for (const kind of line === null ? ["unknown"] : [`:${line.type}`, ...(line.hasKey ? ["keyed"] : [])])
        if (erasure.event < (losses.get(kind) ?? "~")) losses.set(kind, erasure.event);
    }
    return losses;
  }

  for (const name of outdated) {
    const [from, to] = [name, { ...name, correctionBytes: current }].map(
      (one) => new SnapshotFolder(cache, one),
    );
    const newest = to?.read("manifest") === null ? from?.read("manifest") : null;
    if (!newest || !from || !to) continue;
    const since = JSON.stringify(newest.corrections);
    if (!lossesSince.has(since)) lossesSince.set(since, await lossesOf(newest.corrections));
    const losses = lossesSince.get(since);
    carry(from, to, { ...newest, corrections }, losses ? firstLoss(newest.wordsOf, losses) : NO_ID);
  }
}

function firstLoss(wordsOf: Fold["wordsOf"], losses: Losses): string | undefined {
  const kinds = typeof wordsOf === "string" ? [wordsOf] : wordsOf.map((type) => `:${type}`);
  return [...losses]
    .filter(([kind]) => wordsOf === "all" || kinds.includes(kind) || (kind === "unknown" && kinds.length > 0))
    .map(([, id]) => id)
    .sort()[0];
}

function carry(from: SnapshotFolder, to: SnapshotFolder, newest: Newest, lostId: string | undefined): void {
  const { revision, wordsOf, corrections } = newest;
  const manifests = [...from.earlier(revision), newest].filter(
    (one) => lostId === undefined || lastIdOf(one) < lostId,
  );
  for (const file of filesOf(manifests)) {
    if (from.cache.link?.(`${from.path}/${file}`, `${to.path}/${file}`)) continue;
    const content = from.cache.read(`${from.path}/${file}`);
    if (content === null || !to.cache.write(`${to.path}/${file}`, content)) return;
  }
  const last = manifests.pop() ?? START;
  to.write("earlier", { revision, manifests });
  to.write("manifest", {
    ...last,
    revision,
    wordsOf,
    corrections,
    ...(last !== newest && { isSetBack: true }),
  });
}

/** Removes from the cache all that may hold this log's erased words. */
export async function clearErased(store: CorrectedStore, log: LogName): Promise<void> {
  await carrySnapshots(store, log);
  const { cache } = store.raw;
  const current = correctionBytes(await store.chains([log]));
  const isSafe = (folder: string): boolean => {
    if (isBookmark(folder)) return true;
    // A database's snapshots end in its mark. Its work log has the same bytes as the folder's copy.
    const marked = parseFolderName(folder.slice(0, folder.lastIndexOf(".")));
    const name =
      marked?.log === "activity" && log === "activity" ? null : (marked ?? parseFolderName(folder));
    return name !== null && (name.log !== log || name.correctionBytes === current);
  };
  await cache.clear(cache.folders().filter(isSafe));
}

/** A reader that began before an erasure can write the erased fields back, after the cache was cleared. */
export async function clearIfOutdated(
  store: CorrectedStore,
  log: LogName,
  chains: readonly ChainInfo[],
): Promise<void> {
  const current = correctionBytes(chains);
  const isOutdated = ([owner, bytes]: readonly string[]): boolean => owner === log && Number(bytes) < current;
  if (store.raw.cache.folders().some((folder) => isOutdated(folder.split("."))))
    await clearErased(store, log);
}
