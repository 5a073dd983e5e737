import { CairnError, uncertainOutcome } from "../../../../projections/kernel/errors.js";
import type { Head } from "../../log/seal.js";
import { formatWitness } from "../../log/witness.js";
import type { OpenChain } from "../store.js";
import { type Database, isRefusal, runStatement } from "./database.js";

interface ChainPlace {
  readonly database: Database;
  readonly id: number;
  readonly chain: string;
  /** What listeners to this ledger are told. */
  readonly topic: string;
  size(): Promise<number>;
  onCommitted(head: Head): void;
  onLostRace(): void;
  unlock(): void;
}

export class PostgresChain implements OpenChain {
  readonly chain: string;
  /** A commit on a stale head costs no more than a look at the head, so the writer may always assume its own. */
  readonly isLocked = true;
  readonly #place: ChainPlace;
  #witness: Head | null = null;
  #hasWritten = false;

  constructor(place: ChainPlace) {
    this.chain = place.chain;
    this.#place = place;
  }

  async commit(bytes: Uint8Array, head: Head): Promise<boolean> {
    const isWritten = await this.#write(head.end - bytes.length, bytes, formatWitness(head));
    if (isWritten) this.#place.onCommitted(head);
    else this.#place.onLostRace();
    return isWritten;
  }

  async append(bytes: Uint8Array): Promise<number> {
    for (;;) {
      const size = await this.#place.size();
      if (await this.#write(size, bytes, null)) return size + bytes.length;
    }
  }

  /** A write is durable when it returns, and a retired chain declines a commit. */
  async sync(): Promise<void> {}

  async witness(head: Head): Promise<void> {
    this.#witness = head;
  }

  /** Listeners are told once for a burst, since a notification makes the server's commits take turns. */
  close(): void {
    const { database, id, topic, unlock } = this.#place;
    unlock();
    if (this.#hasWritten)
      database.send("announce", [id, this.#witness && formatWitness(this.#witness), topic]);
    this.#hasWritten = false;
  }

  /** After a lost connection the write is retried. The row that is then at its offset tells whether it succeeded. */
  async #write(start: number, bytes: Uint8Array, head: string | null): Promise<boolean> {
    const values = [this.#place.id, start, bytes, head];
    let isInDoubt = false;
    const isWritten = await this.#place.database
      .withRetries(async (client) => {
        const { rowCount } = await runStatement(client, "write", values).catch((error) => {
          isInDoubt ||= !isRefusal(error);
          throw error;
        });
        return (
          rowCount === 1 || (isInDoubt && (await runStatement(client, "isWritten", values)).rowCount === 1)
        );
      })
      .catch((error) => {
        if (!isInDoubt || !(error instanceof CairnError)) throw error;
        throw uncertainOutcome(
          `The write may or may not have been recorded. ${error.message}`,
          "Look at `cairn log` before you try again.",
          error,
        );
      });
    this.#hasWritten ||= isWritten;
    return isWritten;
  }
}
