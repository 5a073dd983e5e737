// Recovers from a clock that was ahead. Ids only rise, so every event since then is in the future too.
import { CairnError } from "../../../projections/kernel/errors.js";
import { LOG_NAMES } from "../../../projections/kernel/event.js";
import { ChainReader } from "../../engine/log/chain.js";
import { commitBytes } from "../../engine/log/copy.js";
import { CORRECTION_PREFIX, isCorrectionChain } from "../../engine/log/corrections.js";
import { encodeCommit } from "../../engine/log/encode.js";
import { encodeHeader } from "../../engine/log/header.js";
import { firstIdAfter, ID_LENGTH, NO_ID, randomDigits } from "../../engine/log/ids.js";
import { Line } from "../../engine/log/line.js";
import { firstIdOf } from "../../engine/log/merge.js";
import { headAt, rewind } from "../../engine/log/rewind.js";
import { headOf } from "../../engine/log/scanner.js";
import { type Head, NO_HEAD, sealOf } from "../../engine/log/seal.js";
import { type ChainInfo, logOf } from "../../engine/log/source.js";
import { highestId } from "../../engine/log/tip.js";
import { durableChains } from "../../engine/replay/durable.js";
import type { Journal } from "../../engine/replay/journal.js";
import { exchangedHead, forgetExchangedHead, replaceTail } from "../../engine/stores/file/exchange.js";
import { chainNamedBy } from "../../engine/stores/naming.js";
import { futureTimeOf, latestId } from "./clock.js";

/** A chain's commits from the future: those after `base`. */
interface Tail {
  readonly info: ChainInfo;
  readonly base: Head;
}

interface Renaming {
  /** By old id. */
  readonly ids: ReadonlyMap<string, string>;
  readonly now: string;
}

const ID = /[0-7][0-9A-HJKMNP-TV-Z]{25}/g;
/** An id keeps its second half, so that the ids in a commit still rise by one. */
const HALF = ID_LENGTH / 2;

/** Gives this clone's events from the future new ids, in the same order. Returns the chains that changed. */
export async function redate(journal: Journal, ownKey: string | undefined): Promise<string[]> {
  const { corrected, store } = journal;
  const found = await futureTails(journal);
  for (const { info, base } of found) {
    const signed = exchangedHead(store, info.chain);
    if (signed === null || signed.number <= base.number || signed.signer === ownKey) continue;
    throw new CairnError(
      "NOT_ALLOWED",
      `Another clone also dated ${info.chain} ${futureTimeOf(journal, info.witness)}. Nothing was changed.`,
      "Check whether this machine's clock is behind. If it is right, add --allow-future instead.",
    );
  }
  // Once other writers are fenced off, look again.
  for (const { info } of found) await store.retire(info.chain);
  const tails = (await futureTails(journal)).filter(({ info }) => info.isRetired);
  const renaming = { ids: await newIds(journal, tails), now: new Date(corrected.host.now()).toISOString() };

  // An erased line needs its erasure at every moment. So erasures are copied first, and the old ones go last.
  const corrections = tails.filter(({ info }) => isCorrectionChain(info.chain));
  for (const tail of corrections) await copyCorrections(journal, tail, renaming);
  for (const tail of [...tails.filter((one) => !corrections.includes(one)), ...corrections]) {
    const { info, base } = tail;
    const { bytes, head } = corrections.includes(tail)
      ? { bytes: new Uint8Array(), head: base }
      : await resealed(journal, tail, base, renaming);
    if (logOf(info.chain) === "work") await forgetExchangedHead(store, info.chain);
    await replaceTail(store, info.chain, base.end, bytes);
    const open = await store.openChain(info.chain);
    await open.witness(head).finally(() => open.close());
  }
  if (tails.length > 0) await store.cache.clear();
  return tails.map(({ info }) => info.chain);
}

async function futureTails(journal: Journal): Promise<Tail[]> {
  const tails: Tail[] = [];
  for (const info of await durableChains(journal.corrected, LOG_NAMES))
    if (futureTimeOf(journal, info.witness) !== null)
      tails.push({ info, base: await lastTimely(journal, info) });
  return tails;
}

async function lastTimely(journal: Journal, { chain, witness }: ChainInfo): Promise<Head> {
  const [head, limit] = [witness ?? NO_HEAD, latestId(journal)];
  const timely = await rewind(journal.corrected, chain, head, ({ lastId }) => lastId <= limit);
  return timely.number > 0 ? timely : headAt(journal.corrected, chain, head, 0);
}

async function newIds(journal: Journal, tails: readonly Tail[]): Promise<Map<string, string>> {
  const { corrected } = journal;
  const commits = new Map<string, string[]>();
  for (const { info, base } of tails) {
    for await (const batch of new ChainReader(corrected, info, base))
      for (const commit of batch)
        commits.set(
          firstIdOf(commit),
          commit.lines.map(({ id }) => id),
        );
  }
  const heads = (await corrected.chains(LOG_NAMES)).map(({ chain, witness }) => [chain, witness ?? NO_HEAD]);
  const timely = heads.filter(([, head]) => futureTimeOf(journal, head as Head) === null);
  let highest = highestId(
    Object.fromEntries([...timely, ...tails.map(({ info, base }) => [info.chain, base])]),
  );
  const ids = new Map<string, string>();
  for (const first of [...commits.keys()].sort()) {
    highest = firstIdAfter(highest, corrected.host);
    for (const id of commits.get(first) ?? []) ids.set(id, highest.slice(0, HALF) + id.slice(HALF));
  }
  return ids;
}

async function copyCorrections(journal: Journal, tail: Tail, renaming: Renaming): Promise<void> {
  const { host } = journal.corrected;
  const chain = chainNamedBy(randomDigits(32, host), logOf(tail.info.chain), CORRECTION_PREFIX);
  const header = encodeCommit([encodeHeader(chain, host.now())], NO_HEAD, firstIdAfter(NO_ID, host));
  const { bytes, head } = await resealed(journal, tail, header.head, renaming);
  const open = await journal.store.openChain(chain);
  try {
    await open.append(Buffer.concat([header.bytes, bytes]));
    await open.sync();
    await open.witness(head);
  } finally {
    open.close();
  }
}

/** The tail's commits under their new ids, sealed to follow `after`. */
async function resealed(
  { corrected }: Journal,
  { info, base }: Tail,
  after: Head,
  renaming: Renaming,
): Promise<{ readonly bytes: Uint8Array; readonly head: Head }> {
  const parts: Buffer[] = [];
  let head = after;
  for await (const commits of new ChainReader(corrected, info, base)) {
    for (const original of commits) {
      const [lines, number] = [original.lines.map((line) => renamed(line, renaming)), head.number + 1];
      const commit = { ...original, lines, number, prev: head.seal, seal: sealOf(head.seal, number, lines) };
      const bytes = commitBytes(commit);
      parts.push(bytes);
      head = headOf({ ...commit, end: head.end + bytes.length });
    }
  }
  return { bytes: Buffer.concat(parts), head };
}

/** Events cite each other by id, in any field. An event that claims to have happened later than now did not. */
function renamed(line: Line, { ids, now }: Renaming): Line {
  const text = line.bytes
    .toString("latin1", line.start, line.end)
    .replace(ID, (id) => ids.get(id) ?? id)
    .replace(/(?<=,"at":")[^"]{24}/, (at) => (at > now ? now : at));
  const { erasedDigest } = line;
  const erased = erasedDigest === undefined ? undefined : new Map([[ids.get(line.id) ?? "", erasedDigest]]);
  return new Line(
    { bytes: Buffer.from(text, "latin1"), offset: 0, erased },
    0,
    line.tab - line.start,
    text.length,
  );
}
