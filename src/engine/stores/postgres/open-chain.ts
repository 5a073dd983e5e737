import type pg from "pg";
import { CairnError, uncertainOutcome } from "../../../../projections/kernel/errors.js";
import type { Head } from "../../log/seal.js";
import { formatWitness } from "../../log/witness.js";
import { errnoOf } from "../file/disk.js";
import type { OpenChain } from "../store.js";
import { type Database, LOCK_TIMEOUT, runStatement } from "./database.js";

interface ChainPlace {
  readonly database: Database;
  readonly id: number;
  readonly chain: string;
  /** What listeners to this ledger are told. */
  readonly topic: string;
  size(): Promise<number>;
}

/** One connection, and the chain's advisory lock if that came in time, for the length of a burst. */
export class PostgresChain implements OpenChain {
  readonly chain: string;
  isLocked = false;
  readonly #place: ChainPlace;
  #client: pg.PoolClient | null = null;
  #witness: Head | null = null;
  #hasWritten = false;

  private constructor(place: ChainPlace) {
    this.chain = place.chain;
    this.#place = place;
  }

  static async open(place: ChainPlace): Promise<PostgresChain> {
    const open = new PostgresChain(place);
    open.isLocked = await open.#using((client) =>
      runStatement(client, "lock", [place.id]).then(
        () => true,
        (error) => (errnoOf(error) === LOCK_TIMEOUT ? false : Promise.reject(error)),
      ),
    );
    return open;
  }

  commit(bytes: Uint8Array, head: Head): Promise<boolean> {
    return this.#write(head.end - bytes.length, bytes, formatWitness(head));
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
    const client = this.#client;
    if (client === null) return;
    this.#client = null;
    const { id, topic } = this.#place;
    const finish = async (): Promise<void> => {
      if (this.#hasWritten)
        await runStatement(client, "announce", [id, this.#witness && formatWitness(this.#witness), topic]);
      await runStatement(client, "unlock", []);
    };
    finish().then(
      () => client.release(),
      () => client.release(true),
    );
  }

  /** After a lost connection the write is retried. The row that is then at its offset tells whether it succeeded. */
  async #write(start: number, bytes: Uint8Array, head: string | null): Promise<boolean> {
    const values = [this.#place.id, start, bytes, head];
    let tries = 0;
    const isWritten = await this.#using(async (client) => {
      const isRepeat = tries++ > 0;
      if ((await runStatement(client, "write", values)).rowCount === 1) return true;
      return isRepeat && (await runStatement(client, "isWritten", values)).rowCount === 1;
    }).catch((error) => {
      if (tries === 0 || !(error instanceof CairnError)) throw error;
      throw uncertainOutcome(
        `The write may or may not have been recorded. ${error.message}`,
        "Look at `cairn log` before you try again.",
        error,
      );
    });
    this.#hasWritten ||= isWritten;
    return isWritten;
  }

  #using<Result>(use: (client: pg.PoolClient) => Promise<Result>): Promise<Result> {
    const { database } = this.#place;
    return database.withRetries(async () => {
      const client = this.#client ?? (await database.connect());
      this.#client = client;
      return use(client).catch((error) => {
        [this.#client, this.isLocked] = [null, false];
        client.release(true);
        throw error;
      });
    });
  }
}
