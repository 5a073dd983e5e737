import type { LogName } from "../../../projections/kernel/event.js";
import { type Host, SYSTEM_HOST } from "../host.js";
import {
  applyCorrections,
  type Corrections,
  isCorrectionChain,
  NO_CORRECTIONS,
  readCorrections,
} from "../log/corrections.js";
import { type ChainInfo, type ChainSource, type ErasedDigests, logOf } from "../log/source.js";
import type { Store } from "../stores/store.js";
import { finishErasures } from "./scrub.js";

/** A store's chains with its corrections applied. Everything above the stores reads through this. */
export class CorrectedStore implements ChainSource {
  readonly raw: Store;
  readonly host: Host;
  readonly #known = new Map<LogName, { readonly listing: string; readonly corrections: Corrections }>();
  readonly #sizes = new Map<string, number>();
  readonly #finished = new WeakSet<Corrections>([NO_CORRECTIONS]);

  constructor(raw: Store) {
    this.raw = raw;
    this.host = raw.host ?? SYSTEM_HOST;
  }

  async chains(logs: readonly LogName[]): Promise<readonly ChainInfo[]> {
    const all = await this.raw.chains(logs);
    const corrected: ChainInfo[] = [];
    for (const log of logs) {
      const infos = logs.length === 1 ? all : all.filter(({ chain }) => logOf(chain) === log);
      corrected.push(...applyCorrections(infos, await this.#load(log, infos)));
    }
    for (const { chain, size, dormant } of corrected) if (!dormant) this.#sizes.set(chain, size);
    return corrected;
  }

  read(chain: string, offset: number, length: number, scratch?: Uint8Array): Promise<Uint8Array> {
    return this.raw.read(chain, offset, length, scratch);
  }

  pathOf(chain: string): string | undefined {
    return this.raw.pathOf?.(chain);
  }

  getBlob(hash: string): Promise<Uint8Array | null> {
    return this.raw.getBlob(hash);
  }

  async erased(chain: string, when: "last seen" | "now"): Promise<ErasedDigests | undefined> {
    if (when === "now") await this.chains([logOf(chain)]);
    return this.corrections(logOf(chain)).digests;
  }

  async isPruned(chain: string): Promise<boolean> {
    await this.chains([logOf(chain)]);
    return this.corrections(logOf(chain)).pruned.has(chain);
  }

  /** As of the last listing, which is as far as any reader in this process has seen. */
  listedSize(chain: string): number {
    return this.#sizes.get(chain) ?? 0;
  }

  /** As of the last listing. It is the same object until they change. */
  corrections(log: LogName): Corrections {
    return this.#known.get(log)?.corrections ?? NO_CORRECTIONS;
  }

  /** Finishes erasures that a crash interrupted. It checks once for each state of the corrections. */
  async finishErasures(log: LogName): Promise<void> {
    const corrections = this.corrections(log);
    if (this.#finished.has(corrections)) return;
    await finishErasures(this, log, true);
    this.#finished.add(corrections);
  }

  async #load(log: LogName, chains: readonly ChainInfo[]): Promise<Corrections> {
    const infos = chains.filter(({ chain, dormant }) => !dormant && isCorrectionChain(chain));
    const listing = infos.map(({ chain, size }) => `${chain} ${size}`).join();
    const known = this.#known.get(log);
    if (listing === (known?.listing ?? "")) return known?.corrections ?? NO_CORRECTIONS;
    const corrections = await readCorrections(this.raw, infos);
    this.#known.set(log, { listing, corrections });
    return corrections;
  }
}
