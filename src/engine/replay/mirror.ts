// Copies activity between a folder and a database. A chain may mix what is shared with what stays local, so chosen
// commits are sealed again in another chain. They keep their ids, and a reader that has both copies counts one.
import { CairnError } from "../../../projections/kernel/errors.js";
import { parseObject } from "../../../projections/kernel/json.js";
import { ChainReader } from "../log/chain.js";
import { resealed } from "../log/copy.js";
import { CORRECTION_PREFIX, correctionBytes, isCorrectionChain, isHead } from "../log/corrections.js";
import { encodeCommit } from "../log/encode.js";
import { encodeHeader } from "../log/header.js";
import { firstIdAfter, NO_ID } from "../log/ids.js";
import { firstIdOf } from "../log/merge.js";
import { holdsHead } from "../log/rewind.js";
import type { Commit } from "../log/scanner.js";
import { type Head, NO_HEAD } from "../log/seal.js";
import type { ChainInfo } from "../log/source.js";
import { findTip } from "../log/tip.js";
import { chainNamedBy } from "../stores/naming.js";
import type { Store } from "../stores/store.js";
import { carrySnapshots } from "./carry.js";
import { CorrectedStore } from "./corrected.js";
import { durableChains } from "./durable.js";
import { BOOKMARK_PREFIX, isBookmark, parseFolderName } from "./manifest.js";
import { finishErasures } from "./scrub.js";

export type IsLocalType = (type: string) => boolean;

/** Gives the database the folder's activity that is not local, and carries out the database's erasures in the folder. */
export async function reconcile(folder: Store, database: Store, isLocal?: IsLocalType): Promise<void> {
  try {
    if (isLocal !== undefined) await copyActivity(folder, database, isLocal);
    if (!(await copyCorrections(database, folder))) return;
    const corrected = new CorrectedStore(folder);
    await finishErasures(corrected, "activity", false);
    for (const { blobs } of corrected.corrections("activity").erasures)
      for (const hash of blobs) await folder.removeBlob(hash);
  } catch (error) {
    // The folder is still read where it is, and that reader reports any damage.
    if (!(error instanceof CairnError && ["LEDGER_DAMAGED", "LEDGER_READ_ONLY"].includes(error.code)))
      throw error;
  }
}

/**
 * The folder's own snapshots that an erasure in the database may leave. Those of the work log go when its copy gets the
 * erasure, as its chains' words do.
 */
export async function snapshotsToKeep(folder: Store, database: Store): Promise<string[]> {
  const bookmarks = folder.cache.folders().filter(isBookmark);
  if (!folder.cache.folders().some(parseFolderName)) return bookmarks;
  const corrected = new CorrectedStore(folder);
  await copyCorrections(database, folder);
  await carrySnapshots(corrected, "activity");
  const current = correctionBytes(await corrected.chains(["activity"]));
  return folder.cache.folders().filter((path) => {
    const name = parseFolderName(path);
    return isBookmark(path) || name?.log === "work" || name?.correctionBytes === current;
  });
}

/** Says whether there were new ones. */
export async function copyCorrections(from: Store, to: Store): Promise<boolean> {
  const [source, target] = [new CorrectedStore(from), new CorrectedStore(to)];
  let hasCopied = false;
  for (const info of await uncopied(source, target)) {
    if (!isCorrectionChain(info.chain)) continue;
    for await (const commits of new ChainReader(source, info, NO_HEAD))
      hasCopied = (await extend(target, copyOf(info.chain, target), commits)) || hasCopied;
  }
  return hasCopied;
}

export async function copyActivity(from: Store, to: Store, isLocal: IsLocalType): Promise<void> {
  // Erased fields look like damage without their erasure, so corrections go first.
  await copyCorrections(from, to);
  const [source, target] = [new CorrectedStore(from), new CorrectedStore(to)];
  for (const info of await uncopied(source, target)) {
    if (isCorrectionChain(info.chain)) continue;
    // Hooks keep adding to the chain, and each command would otherwise read all of it again.
    const copy = copyOf(info.chain, target);
    const bookmark = `${BOOKMARK_PREFIX}${await to.ownChain("activity", "")}.${copy}`.replaceAll("/", ".");
    const saved = parseObject(
      Buffer.from(from.cache.read(`${bookmark}/head`) ?? []).toString(),
    ) as unknown as Head;
    const isUsable = isHead(saved) && (await holdsHead(source, info.chain, saved));
    const reader = new ChainReader(source, info, isUsable ? saved : NO_HEAD);
    for await (const commits of reader) {
      const shared = commits.filter(({ lines }) => lines.some(({ type }) => !isLocal(type)));
      await copyBlobs(from, to, shared);
      if (shared.length > 0) await extend(target, copy, shared);
    }
    from.cache.write(`${bookmark}/head`, Buffer.from(JSON.stringify(reader.head)));
  }
}

async function copyBlobs(from: Store, to: Store, commits: readonly Commit[]): Promise<void> {
  const lines = commits.flatMap(({ lines }) => lines).filter((line) => line.erasedDigest === undefined);
  for (const hash of new Set(lines.flatMap(({ facts }) => facts.toString().match(/[0-9a-f]{64}/g) ?? []))) {
    const content = await from.getBlob(hash);
    if (content !== null) await to.putBlob(hash, content);
  }
}

/** A copy that has been pruned from its store starts again under the next name. */
function copyOf(chain: string, store: CorrectedStore): string {
  const prefix = isCorrectionChain(chain) ? CORRECTION_PREFIX : "copy";
  return chainNamedBy(chain, "activity", prefix, (name) => store.corrections("activity").pruned.has(name));
}

/** Leaves out the chains that are copies of the target's own, and those whose copy there is up to date. */
async function uncopied(source: CorrectedStore, target: CorrectedStore): Promise<ChainInfo[]> {
  const held = await target.chains(["activity"]);
  return (await durableChains(source, ["activity"])).filter(({ chain, witness }) =>
    held.every(
      (info) =>
        copyOf(info.chain, source) !== chain &&
        (info.chain !== copyOf(chain, target) || info.witness?.lastId !== witness?.lastId),
    ),
  );
}

/** Adds the commits that the chain lacks, and says whether there were any. Another process may be doing the same. */
async function extend(store: CorrectedStore, chain: string, commits: readonly Commit[]): Promise<boolean> {
  const { host } = store;
  const open = await store.raw.openChain(chain);
  try {
    for (let hasAdded = false; ; ) {
      const infos = (await store.chains(["activity"])).filter((info) => info.chain === chain);
      if (infos[0]?.isRetired || store.corrections("activity").pruned.has(chain)) return false;
      const tip = (await findTip(store, infos))[chain] ?? NO_HEAD;
      const lacking = commits.filter((commit) => tip.number < 1 || firstIdOf(commit) > tip.lastId);
      if (lacking.length === 0) {
        await open.sync();
        await open.witness(tip);
        return hasAdded;
      }
      const { bytes, head } =
        tip.number < 0
          ? encodeCommit([encodeHeader(chain, host.now())], NO_HEAD, firstIdAfter(NO_ID, host))
          : resealed(lacking, tip);
      await (open.commit ? open.commit(bytes, head) : open.append(bytes));
      hasAdded = true;
    }
  } finally {
    open.close();
  }
}
