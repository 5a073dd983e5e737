import { closeSync, openSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isCorrectionChain } from "../../../engine/log/corrections.js";
import { randomDigits } from "../../../engine/log/ids.js";
import { localDisk } from "../../../engine/stores/file/disk.js";
import { refOf } from "./fetch.js";
import { REMOTE, type RemoteLink } from "./link.js";

/**
 * Small runs make many objects. Git keeps a push of over 100 objects as it came, but recompresses a smaller one on
 * arrival and at each fetch.
 */
const RUN_BYTES = 512 * 1024;
/** This many fit a command line on Windows. */
const REFS_PER_PUSH = 150;

/** What one push sends. It is written as a stream for `git fast-import`, which needs no index and no identity. */
export class ChainPack {
  readonly #link: RemoteLink;
  readonly #path: string;
  readonly #file: number;
  /** By chain: the git commit that the remote must still have. */
  readonly #leases = new Map<string, string>();
  #chain = "";
  #parent: string | null = null;
  #run: Uint8Array[] = [];
  #runBytes = 0;

  constructor(link: RemoteLink) {
    this.#link = link;
    this.#path = join(link.folder, `outgoing-${randomDigits(8)}`);
    this.#file = openSync(this.#path, "w");
  }

  /** With no `parent`, the chain's history starts afresh. */
  begin(chain: string, tip: string | undefined, parent: string | null): void {
    this.#leases.set(chain, tip ?? "");
    [this.#chain, this.#parent] = [chain, parent];
    this.#write(`reset ${this.#localRef}\n`);
  }

  add(commits: Uint8Array): void {
    if (this.#runBytes + commits.length > RUN_BYTES && this.#runBytes > 0) this.#commit({});
    this.#run.push(commits);
    this.#runBytes += commits.length;
  }

  end(head: string, erased: readonly string[]): void {
    this.#commit({ head, erased: erased.map((id) => `${id}\n`).join("") });
    this.#write("get-mark :1\n");
  }

  /** Stops at the first push that fails. Returns the new git commit of each chain, in the order in which they were begun. */
  async send(): Promise<string[]> {
    const input = openSync(this.#path, "r");
    const marks = await this.#link
      .git(["fast-import", "--quiet", "--force", "--depth=0"], { input })
      .finally(() => closeSync(input));
    const tips = marks.trim().split("\n");
    const updates = [...this.#leases].map(([chain, lease], index) => ({
      chain,
      args: [`--force-with-lease=${refOf(chain)}:${lease}`, `${tips[index]}:${refOf(chain)}`],
    }));
    // Not every host has atomic pushes, and a chain that lacks words is refused until their erasure is there.
    for (const areCorrections of [true, false]) {
      const group = updates.filter(({ chain }) => isCorrectionChain(chain) === areCorrections);
      for (let start = 0; start < group.length; start += REFS_PER_PUSH) {
        const args = group.slice(start, start + REFS_PER_PUSH).flatMap((update) => update.args);
        await this.#link.git(["push", "--quiet", "--no-recurse-submodules", REMOTE, ...args]);
      }
    }
    return tips;
  }

  discard(): void {
    closeSync(this.#file);
    localDisk.remove(this.#path);
  }

  get #localRef(): string {
    return this.#chain.replace("work/", "refs/sent/");
  }

  #commit(others: Readonly<Record<string, string>>): void {
    const seconds = Math.floor(Date.now() / 1000);
    this.#write(`commit ${this.#localRef}\nmark :1\ncommitter Cairn <cairn@invalid> ${seconds} +0000\n`);
    this.#data(`Record ${this.#chain}\n`);
    this.#write(`${this.#parent === null ? "" : `from ${this.#parent}\n`}deleteall\n`);
    for (const [name, content] of Object.entries({ commits: Buffer.concat(this.#run), ...others })) {
      this.#write(`M 100644 inline ${name}\n`);
      this.#data(content);
    }
    this.#write("\n");
    [this.#parent, this.#run, this.#runBytes] = [null, [], 0];
  }

  #data(content: string | Uint8Array): void {
    for (const part of [`data ${Buffer.byteLength(content)}\n`, content, "\n"]) this.#write(part);
  }

  #write(content: string | Uint8Array): void {
    writeFileSync(this.#file, content);
  }
}
