// A chain on a remote is the ref `refs/cairn/<chain>`. Each git commit holds the next run of the chain as the file
// `commits`. The newest also holds the signed `head`, and `erased`: the events whose erasable fields it omits.

import { closeSync, openSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { randomDigits } from "../../../engine/log/ids.js";
import { type Head, NO_HEAD } from "../../../engine/log/seal.js";
import { parseSignedHead, type SignedHead } from "../../../engine/log/signed-head.js";
import { isChainName } from "../../../engine/log/source.js";
import { type Incoming, type Offer, Refusal } from "../../../engine/replay/incoming.js";
import { localDisk } from "../../../engine/stores/file/disk.js";
import { REMOTE, type RemoteLink } from "./link.js";

export interface RemoteChain {
  readonly chain: string;
  /** The git commit. */
  readonly tip: string;
  /** Null if it has no head with a good signature. */
  readonly signed: SignedHead | null;
  readonly erased: readonly string[];
}

/** The git commit up to which a chain was last found whole, so that only what follows is read. */
type Checked = Record<string, { readonly tip: string; readonly head: Head }>;

export function refOf(chain: string): string {
  return chain.replace("work/", "refs/cairn/");
}

export class FetchedRefs {
  readonly chains: ReadonlyMap<string, RemoteChain>;
  /** Whether a history was replaced. Git still has the old objects, which may hold erased text. */
  hasOrphans = false;
  readonly #link: RemoteLink;
  readonly #checked: Checked;
  readonly #staged: string[] = [];

  private constructor(link: RemoteLink, chains: readonly RemoteChain[]) {
    this.#link = link;
    this.chains = new Map(chains.map((remote) => [remote.chain, remote]));
    try {
      this.#checked = JSON.parse(readFileSync(join(link.folder, "checked"), "utf8"));
    } catch {
      this.#checked = {};
    }
  }

  static async from(link: RemoteLink): Promise<FetchedRefs> {
    await link.create();
    await link.git([
      "fetch",
      "--quiet",
      "--prune",
      "--no-tags",
      "--no-recurse-submodules",
      REMOTE,
      "+refs/cairn/*:refs/cairn/*",
    ]);
    const listing = await link.git([
      "for-each-ref",
      "--format=%(objectname) work/%(refname:lstrip=2)",
      "refs/cairn",
    ]);
    const refs = [...listing.matchAll(/^(\S+) (\S+)$/gm)].filter(([, , chain = ""]) => isChainName(chain));
    const files = await filesAt(
      link,
      refs.flatMap(([, tip]) => [`${tip}:head`, `${tip}:erased`]),
    );
    const chains = refs.map(([, tip = "", chain = ""], index) => {
      const [head = "", erased = ""] = files.slice(2 * index, 2 * index + 2);
      return { chain, tip, signed: parseSignedHead(chain, head), erased: erased.split("\n").filter(Boolean) };
    });
    return new FetchedRefs(link, chains);
  }

  offerOf({ chain, tip }: RemoteChain, signed: SignedHead): Offer {
    return {
      chain,
      head: signed,
      signer: signed.signer,
      open: (held) => this.#open(chain, tip, held.number),
      onChecked: (head) => this.markChecked(chain, tip, head),
    };
  }

  markChecked(chain: string, tip: string, head: Head): void {
    this.#checked[chain] = { tip, head };
  }

  close(): void {
    for (const path of this.#staged) rmSync(path, { force: true });
    if (this.hasOrphans) this.#link.discard();
    else
      localDisk.publish(join(this.#link.folder, "checked"), JSON.stringify(this.#checked), {
        isDurable: false,
      });
  }

  async #open(chain: string, tip: string, heldNumber: number): Promise<Incoming> {
    const known = this.#checked[chain];
    const news = known && (known.tip === tip ? [] : await this.#history(tip, known.tip).catch(() => null));
    this.hasOrphans ||= news === null;
    const resumes = known !== undefined && news && known.head.number <= heldNumber;
    const commits = resumes ? news : await this.#history(tip, null);
    if (commits === null) throw new Refusal("It was changed: its history is not a line of git commits.");
    const from = resumes ? { ...known.head, end: 0 } : NO_HEAD;

    const path = join(this.#link.folder, `incoming-${randomDigits(8)}`);
    const read: Incoming["source"]["read"] = async (_, offset, length, scratch) =>
      localDisk.readRange(path, offset, length, scratch);
    if (commits.length > 0) {
      this.#staged.push(path);
      const output = openSync(path, "w");
      // With no format, git puts only line feeds between the files, which a chain may hold anywhere.
      const input = commits.map((commit) => `${commit}:commits\n`).join("");
      await this.#link.git(["cat-file", "--batch="], { input, output }).finally(() => closeSync(output));
    }
    return {
      source: { read },
      info: { chain, size: commits.length > 0 ? statSync(path).size : 0, witness: null },
      from,
    };
  }

  /** The git commits after `base`, oldest first. Null unless they follow it one by one. */
  async #history(tip: string, base: string | null): Promise<string[] | null> {
    const range = base === null ? [tip] : [tip, `^${base}`];
    const listing = await this.#link.git(["rev-list", "--parents", "--reverse", "--topo-order", ...range]);
    const links = listing
      .split("\n")
      .filter(Boolean)
      .map((line) => line.split(" "));
    const isLine = links.every(
      ([, ...parents], index) => parents.join() === (links[index - 1]?.[0] ?? base ?? ""),
    );
    return isLine && links.length > 0 ? links.map(([commit = ""]) => commit) : null;
  }
}

/** The text of each `commit:path`, or nothing where there is no such file. */
async function filesAt(link: RemoteLink, names: readonly string[]): Promise<string[]> {
  if (names.length === 0) return [];
  const output = await link.git(["cat-file", "--batch=%(objectsize)"], { input: `${names.join("\n")}\n` });
  let start = 0;
  return names.map(() => {
    const header = output.indexOf("\n", start) + 1;
    const size = Number(output.slice(start, header));
    start = Number.isNaN(size) ? header : header + size + 1;
    return Number.isNaN(size) ? "" : Buffer.from(output.slice(header, header + size), "latin1").toString();
  });
}
