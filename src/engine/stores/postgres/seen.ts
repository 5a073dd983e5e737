// A database that is restored from a backup agrees with itself, so only its clients can tell what it has lost.
import { existsSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { parseObject } from "../../../../projections/kernel/json.js";
import { holdsHead } from "../../log/rewind.js";
import type { Head } from "../../log/seal.js";
import { type ChainInfo, type ChainSource, isChainName } from "../../log/source.js";
import { formatWitness, parseWitness } from "../../log/witness.js";
import { localDisk } from "../file/disk.js";

const SAVE_EVERY_MS = 1000;

/** The newest commit that this client has seen in each chain. It is kept in a file too, if that file's folder exists. */
export class SeenHeads {
  readonly #path: () => string;
  readonly #heads = new Map<string, Head>();
  #isSaved = true;
  #savedAt = 0;

  constructor(path: () => string) {
    this.#path = path;
    const saved = existsSync(path()) ? parseObject(readFileSync(path(), "utf8")) : null;
    for (const [chain, witness] of Object.entries(saved ?? {})) {
      const head = parseWitness(String(witness));
      if (head !== null && isChainName(chain)) this.#heads.set(chain, head);
    }
  }

  note(chain: string, head: Head): void {
    if (head.number <= (this.#heads.get(chain)?.number ?? -1)) return;
    this.#heads.set(chain, head);
    this.#isSaved = false;
    if (performance.now() - this.#savedAt > SAVE_EVERY_MS) this.save();
  }

  /** A chain that has lost a commit gets that commit as its witness, and so reads as damaged until it is repaired. */
  async checked(source: ChainSource, list: () => Promise<ChainInfo[]>): Promise<ChainInfo[]> {
    const seen = new Map(this.#heads);
    const infos = new Map((await list()).map((info) => [info.chain, info]));
    for (const [chain, head] of seen) {
      const info = infos.get(chain) ?? { chain, size: 0, witness: null };
      const isKept = info.repairedAt !== undefined || info.witness?.seal === head.seal;
      if (!isKept && !(await holdsHead(source, chain, head))) infos.set(chain, { ...info, witness: head });
    }
    // An answer that was overtaken on its way must not take this process back to an earlier state.
    for (const [chain, head] of this.#heads) {
      const info = infos.get(chain);
      if (info !== undefined && head !== seen.get(chain) && head.end > info.size)
        infos.set(chain, { ...info, size: head.end, witness: head });
    }
    for (const { chain, witness } of infos.values()) if (witness !== null) this.note(chain, witness);
    return [...infos.values()];
  }

  save(): void {
    this.#savedAt = performance.now();
    if (this.#isSaved || !existsSync(dirname(this.#path()))) return;
    const witnesses = [...this.#heads].map(([chain, head]) => [chain, formatWitness(head)]);
    try {
      localDisk.place(this.#path(), JSON.stringify(Object.fromEntries(witnesses)));
      this.#isSaved = true;
    } catch {
      // A replica's disk may be read-only.
    }
  }
}
