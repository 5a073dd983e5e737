// Server-Sent Events. A message names the state of the logs and holds no data, so a page that has missed any
// number of them is brought up to date by one.
import type { ServerResponse } from "node:http";
import { LOG_NAMES } from "../../projections/kernel/event.js";
import { sha256Hex } from "../engine/log/digest.js";
import type { Store } from "../engine/stores/store.js";

export class ChangeFeed {
  readonly #store: Store;
  /** The state that was last sent to each page. */
  readonly #listeners = new Map<ServerResponse, string | null>();
  #unwatch = (): void => {};

  constructor(store: Store) {
    this.#store = store;
  }

  stream(response: ServerResponse): void {
    response.writeHead(200, { "Content-Type": "text/event-stream" });
    if (this.#listeners.size === 0) this.#unwatch = this.#store.watch(() => void this.#tell());
    this.#listeners.set(response, null);
    response.on("close", () => {
      this.#listeners.delete(response);
      if (this.#listeners.size === 0) this.#unwatch();
    });
    void this.#tell();
  }

  async #tell(): Promise<void> {
    // An unreachable ledger is a state too. The page gets the error with its next request.
    const chains = await this.#store.chains(LOG_NAMES).catch(() => null);
    const sizes = chains?.map(({ chain, size }) => [chain, size]) ?? null;
    const state = sha256Hex(JSON.stringify(sizes)).slice(0, 16);
    for (const [response, heard] of this.#listeners) {
      if (heard === state || response.writableNeedDrain) continue;
      this.#listeners.set(response, state);
      response.write(`data: ${state}\n\n`);
    }
  }
}
