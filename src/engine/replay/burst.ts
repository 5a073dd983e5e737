import { messageOf } from "../../../projections/kernel/errors.js";
import type { LogName } from "../../../projections/kernel/event.js";
import { ChainReader } from "../log/chain.js";
import { isCorrectionChain } from "../log/corrections.js";
import { DamageError, PrunedMeanwhile } from "../log/damage.js";
import { type EncodedEvent, encodeCommit } from "../log/encode.js";
import { encodeHeader } from "../log/header.js";
import { firstIdAfter, NO_ID } from "../log/ids.js";
import type { Cursor } from "../log/merge.js";
import { type Head, NO_HEAD } from "../log/seal.js";
import { type ChainInfo, logOf } from "../log/source.js";
import { findTip } from "../log/tip.js";
import { outcomeUnknown } from "../stores/file/failures.js";
import type { OpenChain, Store } from "../stores/store.js";
import { closeFailed } from "./close.js";
import type { CorrectedStore } from "./corrected.js";
import { makeDurable } from "./durable.js";
import { Listing, lastIdOf } from "./position.js";

const MAX_BURST_MS = 40;
/** Short enough that a dozen writers each get a turn before they would give up on the lock. */
const CONTESTED_BURST_MS = 5;
const MAX_PAUSE_MS = 6;

/** The last id that this process gave out in each store, so that ids also rise from one log to the other. */
const lastIds = new WeakMap<Store, string>();

/** A short run of commits to one of this clone's chains, under one turn of the lock. */
export class Burst {
  readonly #store: CorrectedStore;
  readonly #log: LogName;
  readonly #open: OpenChain;
  readonly #beganAt: number;
  #isClosed = false;
  /** The heads of the chains that are not dormant, as they were last found. */
  #tip: Cursor;
  #highestId = NO_ID;
  #knowsHead = false;
  /** The chain's length when its head was found, with any void bytes after that. */
  #size = 0;
  #hasOtherWriters = false;
  #hasRetiredChains = false;

  private constructor(store: CorrectedStore, open: OpenChain, tip: Cursor) {
    this.#store = store;
    this.#log = logOf(open.chain);
    this.#open = open;
    this.#beganAt = store.host.steadyNow();
    this.#tip = tip;
  }

  static async after(
    previous: Burst | null,
    store: CorrectedStore,
    log: LogName,
    prefix: string,
  ): Promise<Burst> {
    if (previous !== null) await previous.#giveWay();
    const open = await store.raw.openChain(await store.raw.ownChain(log, prefix));
    return new Burst(store, open, previous === null ? {} : previous.#tip);
  }

  get #head(): Head {
    return this.#tip[this.#open.chain] ?? NO_HEAD;
  }

  get isOver(): boolean {
    const longestMs = this.#hasOtherWriters ? CONTESTED_BURST_MS : MAX_BURST_MS;
    return this.#isClosed || this.#store.host.steadyNow() - this.#beganAt > longestMs;
  }

  /**
   * Call this before deciding. Under the lock it assumes that nothing moved; the fence checks that.
   * False if the chain has been retired, which ends the burst.
   */
  async findHead(): Promise<boolean> {
    const { chain, isLocked } = this.#open;
    while (!(this.#knowsHead && isLocked)) {
      const chains = await this.#store.chains([this.#log]);
      const own = chains.find((info) => info.chain === chain);
      if (own?.isRetired || this.#store.corrections(this.#log).pruned.has(chain)) {
        this.close();
        return false;
      }
      if (await closeFailed(this.#store, chain, chains)) continue;
      this.#size = own?.size ?? 0;
      await this.#catchUp(chains);
      if (this.#head.number < 0) {
        const { host } = this.#store;
        await this.#append([encodeHeader(chain, host.now())], firstIdAfter(NO_ID, host));
        this.#knowsHead = false;
        continue;
      }
      // A power cut could keep our commit and lose an unsynced one before it, which would read as damage.
      if (own?.witness?.seal !== this.#head.seal) await this.#open.sync();
      this.#knowsHead = true;
      if (!isCorrectionChain(chain)) await this.#store.finishErasures(this.#log);
      break;
    }
    return true;
  }

  /** An id for the first event of the next commit. */
  nextId(): string {
    const lastHere = lastIds.get(this.#store.raw) ?? NO_ID;
    return firstIdAfter(lastHere > this.#highestId ? lastHere : this.#highestId, this.#store.host);
  }

  /** Returns the events' ids once they are durable, or null if the head had moved and they are void. */
  async commit(events: readonly EncodedEvent[], firstId: string): Promise<readonly string[] | null> {
    const ids = await this.#append(events, firstId);
    if (ids === null) return null;
    lastIds.set(this.#store.raw, this.#head.lastId);
    await this.#open.sync();
    await this.#open.witness(this.#head);
    return ids;
  }

  /** Makes durable whatever a decision may have seen. */
  async sync(): Promise<void> {
    await this.#open.sync();
    if (!this.#hasRetiredChains) return;
    const retired = (await this.#store.chains([this.#log])).filter(({ isRetired }) => isRetired);
    await makeDurable(this.#store.raw, retired, await findTip(this.#store, retired));
  }

  close(): void {
    if (!this.#isClosed) this.#open.close();
    this.#isClosed = true;
  }

  /** Without a pause this process would take the lock straight back from those that wait for it. */
  async #giveWay(): Promise<void> {
    const shouldPause = this.#hasOtherWriters && !this.#isClosed;
    this.close();
    if (shouldPause) await this.#store.host.sleep(this.#store.host.randomInt(MAX_PAUSE_MS));
  }

  async #catchUp(listed: readonly ChainInfo[]): Promise<void> {
    const { chain } = this.#open;
    const { awake, dormant } = new Listing(listed);
    const chains = awake.some((info) => info.chain === chain)
      ? awake
      : [...awake, ...listed.filter((info) => info.chain === chain)];
    const known = this.#tip[chain];
    // A repair must be writable while other chains are damaged, so only their witnesses are read.
    const readable = isCorrectionChain(chain) ? chains.filter((info) => info.chain === chain) : chains;
    const witnesses = chains.map((info) => [info.chain, info.witness ?? NO_HEAD]);
    this.#tip = await findTip(this.#store, readable, this.#tip);
    this.#highestId = lastIdOf({ cursor: { ...Object.fromEntries(witnesses), ...this.#tip }, rest: dormant });
    this.#hasOtherWriters ||= known !== undefined && known.seal !== this.#head.seal;
    const retired = readable.filter(({ isRetired }) => isRetired);
    this.#hasRetiredChains = retired.length > 0;
    await makeDurable(this.#store.raw, retired, this.#tip);
  }

  async #append(events: readonly EncodedEvent[], firstId: string): Promise<readonly string[] | null> {
    const { bytes, ids, head } = encodeCommit(events, this.#head, firstId);
    const accepted = await this.#write(bytes, head);
    if (accepted === null) return null;
    this.#tip = { ...this.#tip, [this.#open.chain]: accepted };
    return ids;
  }

  async #write(bytes: Uint8Array, head: Head): Promise<Head | null> {
    if (this.#open.commit !== undefined) {
      this.#knowsHead = await this.#open.commit(bytes, head);
      return this.#knowsHead ? head : null;
    }
    // The decision saw a later commit. These bytes would be void after it, but would count if a power cut lost it.
    if (this.#store.listedSize(this.#open.chain) > this.#size) {
      this.#knowsHead = false;
      return null;
    }
    const size = await this.#open.append(bytes);
    this.#size = size;
    // If only these bytes were added since the head, they follow it directly, and need not be read back.
    const accepted = size === head.end ? head : await this.#readBack(head, size);
    this.#knowsHead = accepted?.end === size;
    return accepted;
  }

  async #readBack(written: Head, size: number): Promise<Head | null> {
    const reader = new ChainReader(this.#store, { chain: this.#open.chain, size, witness: null }, this.#head);
    try {
      const successor = (await reader.next())?.[0];
      if (successor === undefined && (await this.#store.isPruned(this.#open.chain)))
        throw new PrunedMeanwhile();
      return successor?.seal === written.seal ? { ...written, end: successor.end } : null;
    } catch (error) {
      if (error instanceof DamageError) throw error;
      // The bytes are written, so they may count.
      const cause = error instanceof PrunedMeanwhile ? "its chain was pruned meanwhile" : messageOf(error);
      throw outcomeUnknown(this.#store.raw.location, cause, error);
    }
  }
}
