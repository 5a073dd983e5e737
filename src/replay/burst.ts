// The append fence. A commit names the head that it was decided on, so the scanner accepts it only there.
import { setTimeout } from "node:timers/promises";
import type { LogName } from "../../projections/kernel/event.js";
import { ChainReader } from "../log/chain.js";
import { type EncodedEvent, encodeCommit } from "../log/encode.js";
import { encodeHeader } from "../log/header.js";
import { firstIdAfter, NO_ID } from "../log/ids.js";
import type { Cursor } from "../log/merge.js";
import { type Head, NO_HEAD } from "../log/seal.js";
import { findTip, highestId } from "../log/tip.js";
import type { OpenChain, Store } from "../stores/store.js";

const LONGEST_BURST_MS = 40;
/** Short enough that a dozen writers each get a turn before they would give up on the lock. */
const CONTESTED_BURST_MS = 5;
const LONGEST_PAUSE_MS = 6;

/** The last id that this process gave out in each store, so that ids also rise from one log to the other. */
const lastIds = new WeakMap<Store, string>();

/** A short run of commits to this clone's chain, under one turn of the lock. */
export class Burst {
  readonly #store: Store;
  readonly #log: LogName;
  readonly #open: OpenChain;
  readonly #beganAt = performance.now();
  #isClosed = false;
  #tip: Cursor;
  #highestId = NO_ID;
  #knowsHead = false;
  #hasRivals = false;

  private constructor(store: Store, log: LogName, open: OpenChain, tip: Cursor) {
    this.#store = store;
    this.#log = log;
    this.#open = open;
    this.#tip = tip;
  }

  static async after(previous: Burst | null, store: Store, log: LogName): Promise<Burst> {
    if (previous === null) return new Burst(store, log, await store.openChain(log), {});
    const shouldGiveWay = previous.#hasRivals && !previous.#isClosed;
    previous.close();
    // Without a pause this process would take the lock straight back from those that wait for it.
    if (shouldGiveWay) await setTimeout(LONGEST_PAUSE_MS * Math.random());
    return new Burst(store, log, await store.openChain(log), previous.#tip);
  }

  get #head(): Head {
    return this.#tip[this.#open.chain] ?? NO_HEAD;
  }

  get isOver(): boolean {
    const longestMs = this.#hasRivals ? CONTESTED_BURST_MS : LONGEST_BURST_MS;
    return this.#isClosed || performance.now() - this.#beganAt > longestMs;
  }

  /** Call this before deciding. Under the lock it assumes that nothing moved; the fence checks that. */
  async findHead(): Promise<void> {
    const { chain, isLocked } = this.#open;
    while (!(this.#knowsHead && isLocked)) {
      const chains = await this.#store.chains([this.#log]);
      const known = this.#tip[chain];
      this.#tip = await findTip(this.#store, chains, this.#tip);
      this.#highestId = highestId(this.#tip);
      this.#hasRivals ||= known !== undefined && known.seal !== this.#head.seal;
      if (this.#head.number < 0) {
        await this.#append([encodeHeader(chain, Date.now())], NO_ID);
        this.#knowsHead = false;
        continue;
      }
      // A power cut could keep our commit and lose an unsynced one before it, which would read as damage.
      if (chains.find((info) => info.chain === chain)?.witness?.seal !== this.#head.seal) await this.sync();
      this.#knowsHead = true;
      return;
    }
  }

  /** Returns the events' ids once they are durable, or null if the head had moved and they are void. */
  async commit(events: readonly EncodedEvent[]): Promise<readonly string[] | null> {
    const lastHere = lastIds.get(this.#store) ?? NO_ID;
    const ids = await this.#append(events, lastHere > this.#highestId ? lastHere : this.#highestId);
    if (ids === null) return null;
    lastIds.set(this.#store, this.#head.lastId);
    await this.sync();
    await this.#open.witness(this.#head);
    return ids;
  }

  sync(): Promise<void> {
    return this.#open.sync();
  }

  close(): void {
    if (!this.#isClosed) this.#open.close();
    this.#isClosed = true;
  }

  async #append(events: readonly EncodedEvent[], highest: string): Promise<readonly string[] | null> {
    const { bytes, ids, head } = encodeCommit(events, this.#head, firstIdAfter(highest, Date.now()));
    const size = await this.#open.append(bytes);
    // If the chain grew by these bytes alone since the head, they follow it, and no scan could say otherwise.
    const accepted = size === head.end ? head : await this.#readBack(head, size);
    this.#knowsHead = accepted?.end === size;
    if (accepted === null) return null;
    this.#tip = { ...this.#tip, [this.#open.chain]: accepted };
    return ids;
  }

  async #readBack(written: Head, size: number): Promise<Head | null> {
    const reader = new ChainReader(this.#store, { chain: this.#open.chain, size, witness: null }, this.#head);
    const successor = (await reader.next())?.[0];
    return successor?.seal === written.seal ? { ...written, end: successor.end } : null;
  }
}
