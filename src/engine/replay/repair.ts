// Works out what a damaged chain still holds, and copies what lies beyond the damage into a new chain.
import { CairnError } from "../../../projections/kernel/errors.js";
import { ChainReader, CONVERTED } from "../log/chain.js";
import { resealed } from "../log/copy.js";
import { CORRECTION_PREFIX, isCorrectionChain, type Repair, SALVAGE_PREFIX } from "../log/corrections.js";
import { type Damage, describeDamage } from "../log/damage.js";
import { encodeCommit } from "../log/encode.js";
import { encodeHeader } from "../log/header.js";
import { firstIdAfter, NO_ID, randomDigits } from "../log/ids.js";
import { rewind } from "../log/rewind.js";
import type { Commit } from "../log/scanner.js";
import { type Head, NO_HEAD } from "../log/seal.js";
import { type ChainInfo, logOf } from "../log/source.js";
import { chainNamedBy } from "../stores/naming.js";
import type { CorrectedStore } from "./corrected.js";

/** The commits after `from`, up to `to`, each of which follows the one before it. */
interface Span {
  readonly from: Head;
  readonly to: Head;
}

interface DamageSurvey {
  /** The repair to record, except for the name of the salvage chain. */
  readonly repair: Repair;
  readonly beyond: readonly Span[];
}

/** Null if the chain is whole. */
export async function surveyChain(store: CorrectedStore, info: ChainInfo): Promise<DamageSurvey | null> {
  const spans: Span[] = [];
  let first: Damage | null = null;
  let salvagedEvents = 0;
  for (let from: Head | null = NO_HEAD; from !== null; ) {
    const reader: ChainReader = new ChainReader(store, info, from);
    let events = 0;
    let newest = 0;
    const damage = await reader.drain(({ lines }) => {
      newest = lines.length;
      events += newest;
    });
    const { head, stray } = reader;
    // The next commit follows another seal, so this one is forged, or lost a race to a commit that is damaged.
    const isDisowned = stray?.seal.number === head.number + 1;
    spans.push({ from, to: isDisowned ? await previous(store, info.chain, from, head) : head });
    if (first !== null) salvagedEvents += isDisowned ? events - newest : events;
    first ??= damage;
    from = stray && {
      number: stray.seal.number - 1,
      seal: stray.seal.prev,
      end: stray.offset,
      lastId: NO_ID,
    };
  }
  if (first === null) return null;
  if (first.message === CONVERTED) {
    const hint = "Do that, and no repair: it brings back every event, where a repair would keep none.";
    throw new CairnError("LEDGER_DAMAGED", `The ledger is damaged at ${describeDamage(first)}`, hint);
  }
  const beyond = spans.slice(1).filter(({ from, to }) => to.number > from.number);
  const { chain, ...damage } = first;
  return { repair: { chain, head: (spans[0] as Span).to, damage, salvage: null, salvagedEvents }, beyond };
}

async function previous(store: CorrectedStore, chain: string, from: Head, head: Head): Promise<Head> {
  return head.number <= from.number + 1
    ? from
    : rewind(store, chain, head, ({ number }) => number < head.number);
}

/** A copy of events stays hidden until a repair names it, so one that is cut short does no harm. */
export async function salvage(store: CorrectedStore, { repair, beyond }: DamageSurvey): Promise<Repair> {
  const { chain, head } = repair;
  // An empty overwrite is the only way to sync a retired chain.
  if (head.number >= 0) await store.raw.overwrite(chain, []);
  if (beyond.length === 0) return repair;

  return { ...repair, salvage: await copyToNewChain(store, chain, beyond, SALVAGE_PREFIX) };
}

/** Seals the same lines again, in a chain that nobody writes to afterwards. Returns its name. */
export function copyToNewChain(
  store: CorrectedStore,
  chain: string,
  spans: readonly Span[],
  prefix: string,
): Promise<string> {
  async function* batches(): AsyncGenerator<readonly Commit[]> {
    for (const { from, to } of spans)
      yield* new ChainReader(store, { chain, size: to.end, witness: null }, from);
  }
  return writeNewChain(store, chain, prefix, batches());
}

/** Likewise for any commits, in a chain that is kept beside `chain`. */
export async function writeNewChain(
  store: CorrectedStore,
  chain: string,
  prefix: string,
  batches: AsyncIterable<readonly Commit[]>,
): Promise<string> {
  const { host } = store;
  const name = chainNamedBy(
    randomDigits(32, host),
    logOf(chain),
    isCorrectionChain(chain) ? CORRECTION_PREFIX : prefix,
  );
  const open = await store.raw.openChain(name, chain);
  try {
    const header = encodeCommit([encodeHeader(name, host.now())], NO_HEAD, firstIdAfter(NO_ID, host));
    await open.append(header.bytes);
    let tip = header.head;
    for await (const commits of batches) {
      const { bytes, head } = resealed(commits, tip);
      if (bytes.length > 0) await open.append(bytes);
      tip = head;
    }
    await open.sync();
    await open.witness(tip);
    return name;
  } finally {
    open.close();
  }
}
