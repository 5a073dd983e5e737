// A chain on a remote is the ref `refs/cairn/<chain>`. Each git commit holds the next run of the chain as the file
// `commits`. The newest also holds the signed `head`, and `erased`: the events whose erasable fields it omits.

import { join } from "node:path";
import { isId, randomDigits } from "../../../engine/log/ids.js";
import { type Head, NO_HEAD } from "../../../engine/log/seal.js";
import { parseSignedHead, type SignedHead } from "../../../engine/log/signed-head.js";
import { isChainName } from "../../../engine/log/source.js";
import { type Incoming, type Offer, Refusal } from "../../../engine/replay/incoming.js";
import { pack, unpack } from "../../../engine/replay/segment.js";
import { localDisk } from "../../../engine/stores/file/disk.js";
import { filesAt, lineAfter, type Parents, parentsUnder, type Range, unpackRuns } from "./history.js";
import { REMOTE, type RemoteLink } from "./link.js";

export interface RemoteChain {
  readonly chain: string;
  /** The git commit. */
  readonly tip: string;
  /** Null if it has no head with a good signature. */
  readonly signed: SignedHead | null;
  readonly erased: readonly string[];
  /** Whether the ref does not even claim to be this chain, as when someone pushed a branch there. */
  readonly isStray?: boolean;
}

export interface StrayRef {
  readonly ref: string;
  readonly tip: string;
  /** The chain that its name would be. */
  readonly name: string;
}

export type SignedChain = RemoteChain & { readonly signed: SignedHead };

/** By chain: the ref as it was last found whole, so that only what follows is read. */
type Checked = Map<string, SignedChain & { readonly head: Head }>;

const CHECKED = "checked refs";
/** Git reads a file for each ref until they are packed. */
const PACK_AFTER_REFS = 100;
const RUNS_AT_ONCE = 64;

export function refOf(chain: string): string {
  return chain.replace("work/", "refs/cairn/");
}

export class FetchedRefs {
  readonly chains: ReadonlyMap<string, RemoteChain>;
  readonly strays: readonly StrayRef[];
  /** Whether a history was replaced. Git still has the old objects, which may hold erased text. */
  hasOrphans = false;
  readonly #link: RemoteLink;
  readonly #checked: Checked;
  #hasChanged = false;
  #parents: Parents = new Map();
  /** By the first and last git commit of a line. */
  readonly #staged = new Map<string, Range>();
  readonly #paths: string[] = [];

  private constructor(
    link: RemoteLink,
    chains: readonly RemoteChain[],
    checked: Checked,
    misnamed: readonly Pick<RemoteChain, "chain" | "tip">[],
  ) {
    this.#link = link;
    const strays = [...misnamed, ...chains.filter(({ isStray }) => isStray)];
    this.strays = strays.map(({ chain, tip }) => ({ ref: refOf(chain), tip, name: chain }));
    this.chains = new Map(chains.map((remote) => [remote.chain, remote]));
    this.#checked = checked;
  }

  static async from(link: RemoteLink): Promise<FetchedRefs> {
    await link.create();
    const flags = ["--quiet", "--prune", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"];
    await link.git(["fetch", ...flags, REMOTE, "+refs/cairn/*:refs/cairn/*"]);
    const format = "--format=%(objectname) work/%(refname:lstrip=2)";
    const listing = await link.git(["for-each-ref", format, "refs/cairn"]);
    const all = [...listing.matchAll(/^(\S+) (\S+)$/gm)].map(([, tip = "", chain = ""]) => ({ chain, tip }));
    const refs = all.filter(({ chain }) => isChainName(chain));
    const checked = checkedOn(link);
    const moved = refs.filter(({ chain, tip }) => checked.get(chain)?.tip !== tip);
    if (localDisk.listFolder(join(link.gitDir, "refs", "cairn")).length > PACK_AFTER_REFS)
      await link.git(["pack-refs", "--all"]);
    const files = await filesAt(
      link,
      moved.flatMap(({ tip }) => [`${tip}:head`, `${tip}:erased`]),
    );
    const read = moved.map(({ chain, tip }, index): RemoteChain => {
      const [head = "", erased = ""] = files.slice(2 * index, 2 * index + 2);
      const [signed, isStray] = [parseSignedHead(chain, head), !head.includes(chain)];
      return { chain, tip, signed, erased: erased.split("\n").filter(isId), isStray };
    });
    return new FetchedRefs(
      link,
      [...refs.flatMap(({ chain }) => checked.get(chain) ?? []), ...read],
      checked,
      all.filter(({ chain }) => !isChainName(chain)),
    );
  }

  isChecked({ chain, tip }: RemoteChain): boolean {
    return this.#checked.get(chain)?.tip === tip;
  }

  /** Unpacks at once what each of them is likely to be asked for. */
  async offersOf(remotes: readonly SignedChain[]): Promise<Offer[]> {
    if (remotes.length === 0) return [];
    this.#parents = await parentsUnder(
      this.#link,
      remotes.map(({ tip }) => tip),
    );
    await this.#stage(remotes.map((remote) => this.#news(remote) ?? this.#whole(remote) ?? []));
    return remotes.map((remote) => ({
      chain: remote.chain,
      head: remote.signed,
      signer: remote.signed.signer,
      open: (held) => this.#open(remote, held.number),
      onChecked: (head) => this.markChecked(remote, head),
    }));
  }

  async *runsOf({ tip }: StrayRef): AsyncGenerator<Buffer> {
    const listing = await this.#link.git(["rev-list", "--reverse", tip, "--", "commits"]);
    const names = (listing.match(/\w+/g) ?? []).map((commit) => `${commit}:commits`);
    for (let start = 0; start < names.length; start += RUNS_AT_ONCE) {
      for (const run of await filesAt(this.#link, names.slice(start, start + RUNS_AT_ONCE)))
        yield Buffer.from(run);
    }
  }

  markChecked(remote: SignedChain, head: Head): void {
    this.#checked.set(remote.chain, { ...remote, head });
    this.#hasChanged = true;
  }

  close(): void {
    for (const path of this.#paths) localDisk.remove(path);
    if (this.hasOrphans) this.#link.discard();
    else if (this.#hasChanged) this.#link.keep(pack(CHECKED, this.#checked));
  }

  #news({ chain, tip }: RemoteChain): string[] | null {
    const known = this.#checked.get(chain);
    const news = known === undefined ? null : lineAfter(this.#parents, known.tip, tip);
    this.hasOrphans ||= known !== undefined && news === null;
    return news;
  }

  #whole({ tip }: RemoteChain): string[] | null {
    return lineAfter(this.#parents, undefined, tip);
  }

  async #open(remote: RemoteChain, heldNumber: number): Promise<Incoming> {
    const known = this.#checked.get(remote.chain)?.head;
    const news = known !== undefined && known.number <= heldNumber ? this.#news(remote) : null;
    const commits = news ?? this.#whole(remote);
    if (commits === null) throw new Refusal("It was changed: its history is not a line of git commits.");
    await this.#stage([commits]);
    const { path = "", offset: start = 0, size = 0 } = this.#staged.get(keyOf(commits)) ?? {};
    const read: Incoming["source"]["read"] = async (_, offset, length, scratch) =>
      offset < size
        ? localDisk.readRange(path, start + offset, Math.min(length, size - offset), scratch)
        : new Uint8Array();
    const from = known !== undefined && news !== null ? { ...known, end: 0 } : NO_HEAD;
    return { source: { read }, info: { chain: remote.chain, size, witness: null }, from };
  }

  async #stage(lines: readonly (readonly string[])[]): Promise<void> {
    const wanted = lines.filter((commits) => commits.length > 0 && !this.#staged.has(keyOf(commits)));
    if (wanted.length === 0) return;
    const path = join(this.#link.folder, `incoming-${randomDigits(8)}`);
    this.#paths.push(path);
    const ranges = await unpackRuns(this.#link, wanted, path);
    for (const [index, commits] of wanted.entries()) this.#staged.set(keyOf(commits), ranges[index] as Range);
  }
}

function keyOf(commits: readonly string[]): string {
  return `${commits[0]} ${commits.at(-1)}`;
}

function checkedOn(link: RemoteLink): Checked {
  try {
    return unpack(CHECKED, link.kept()) as Checked;
  } catch {
    return new Map();
  }
}
