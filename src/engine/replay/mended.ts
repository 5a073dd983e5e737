import type { LogName } from "../../../projections/kernel/event.js";
import type { Host } from "../host.js";
import { SYSTEM_HOST } from "../host.js";
import { applyMends, isMendChain, type Mends, NO_MENDS, readMends } from "../log/mends.js";
import { type ChainInfo, type ChainSource, type ErasedDigests, logOf } from "../log/source.js";
import type { Store } from "../stores/store.js";

/** A store's chains as its erasures and repairs leave them. Everything above the stores reads through this. */
export class MendedStore implements ChainSource {
  readonly raw: Store;
  readonly host: Host;
  readonly #known = new Map<LogName, { readonly listing: string; readonly mends: Mends }>();
  readonly #sizes = new Map<string, number>();
  readonly #finished = new WeakSet<Mends>([NO_MENDS]);

  constructor(raw: Store) {
    this.raw = raw;
    this.host = raw.host ?? SYSTEM_HOST;
  }

  async chains(logs: readonly LogName[]): Promise<readonly ChainInfo[]> {
    const all = await this.raw.chains(logs);
    const mended: ChainInfo[] = [];
    for (const log of logs) {
      const infos = all.filter(({ chain }) => logOf(chain) === log);
      mended.push(...applyMends(infos, await this.#load(log, infos)));
    }
    for (const { chain, size } of mended) this.#sizes.set(chain, size);
    return mended;
  }

  read(chain: string, offset: number, length: number, scratch?: Uint8Array): Promise<Uint8Array> {
    return this.raw.read(chain, offset, length, scratch);
  }

  async erased(chain: string, when: "last seen" | "now"): Promise<ErasedDigests | undefined> {
    if (when === "now") await this.chains([logOf(chain)]);
    return this.mends(logOf(chain)).digests;
  }

  /** As of the last listing, which is as far as any reader in this process has seen. */
  listedSize(chain: string): number {
    return this.#sizes.get(chain) ?? 0;
  }

  /** As of the last listing. It is the same object until they change. */
  mends(log: LogName): Mends {
    return this.#known.get(log)?.mends ?? NO_MENDS;
  }

  /** Overwrites what an eraser that died left behind. It looks once for each state of the mends. */
  async finishErasures(log: LogName): Promise<void> {
    const mends = this.mends(log);
    if (this.#finished.has(mends)) return;
    await (await import("./scrub.js")).finishErasures(this, log, true);
    this.#finished.add(mends);
  }

  async #load(log: LogName, chains: readonly ChainInfo[]): Promise<Mends> {
    const infos = chains.filter(({ chain }) => isMendChain(chain));
    const listing = infos.map(({ chain, size }) => `${chain} ${size}`).join();
    const known = this.#known.get(log);
    if (listing === (known?.listing ?? "")) return known?.mends ?? NO_MENDS;
    const mends = await readMends(this.raw, infos);
    this.#known.set(log, { listing, mends });
    return mends;
  }
}
