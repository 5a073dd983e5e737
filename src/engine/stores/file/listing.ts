// Lists a folder's chains. Reading thousands of witnesses would slow every command, so those of dormant chains are
// cached, each with the size and time of its chain's file.

import type { Stats } from "node:fs";
import { join, sep } from "node:path";
import type { LogName } from "../../../../projections/kernel/event.js";
import { parseJson } from "../../../../projections/kernel/json.js";
import { isCorrectionChain, isKeptChain, isSalvageChain } from "../../log/corrections.js";
import { sha256Hex } from "../../log/digest.js";
import { asBuffer } from "../../log/line.js";
import { endsInSeal, sealRange } from "../../log/rewind.js";
import type { Head } from "../../log/seal.js";
import type { ChainInfo, Dormant } from "../../log/source.js";
import { parseWitness } from "../../log/witness.js";
import type { Cache } from "../store.js";
import type { LedgerFolder } from "./chain-file.js";
import { unless } from "./errno.js";
import { CHAIN_SUFFIX, chainPath, headsPath, LOCK_SUFFIX, RETIRED_SUFFIX, WITNESS_SUFFIX } from "./layout.js";
import { retiredPath } from "./ownership.js";

const CHAIN_NAME = /^[a-z0-9]{1,64}$/;
const DEPENDS_ON_CORRECTIONS = [isCorrectionChain, isKeptChain, isSalvageChain];
/** The chains that were written last are likely to be written again. */
const KEPT_AWAKE = 24;
/** Every snapshot saves the set again when it changes, so chains join it this many at a time. */
const MIN_JOINING = 40;
/** How long a listing stands, if no lock comes or goes. Only a program other than Cairn writes without one. */
const TRUSTED_MS = 1000;
/** A folder's time moves in steps, so one that has just changed could change again unseen. */
const TIME_STEP_MS = 20;

/** A chain's name, its file's time and inode, and its witness. */
type Member = readonly [name: string, mtimeMs: number, ino: number, witness: Head];

interface Survey {
  readonly root: string;
  /** The times of the folders, if any later change is sure to move them. */
  readonly times: string | null;
  readonly madeAt: number;
  readonly names: readonly string[];
  readonly witnessed: ReadonlySet<string>;

  readonly members: readonly Member[];
  readonly dormant: ReadonlyMap<string, ChainInfo>;
}

export class Lister {
  readonly #cache: Cache;
  readonly #surveys = new Map<LogName, Survey>();

  constructor(cache: Cache) {
    this.#cache = cache;
  }

  chains(folder: LedgerFolder, log: LogName): ChainInfo[] {
    const known = this.#surveys.get(log);
    const survey = known && stillStands(folder, log, known) ? known : this.#survey(folder, log, known);
    return survey.names.map((name) => survey.dormant.get(name) ?? infoOf(folder, log, name, survey));
  }

  /** Makes the next listing read every witness. */
  forget(log: LogName): void {
    this.#surveys.delete(log);
    this.#cache.remove(fileOf(log));
  }

  #survey(folder: LedgerFolder, log: LogName, known: Survey | undefined): Survey {
    const { disk, root } = folder;
    const madeAt = disk.machine.host.steadyNow();
    const times = known && timesOf(folder, log);
    const heads = disk.listFolder(join(root, "heads"));
    const [witnessed, retired, locked] = [WITNESS_SUFFIX, RETIRED_SUFFIX, LOCK_SUFFIX].map(
      (suffix) => new Set(namesBetween(heads, `${log}.`, suffix)),
    ) as [Set<string>, Set<string>, Set<string>];
    const files = namesBetween(disk.listFolder(join(root, log)), "", CHAIN_SUFFIX);
    const names = [...new Set([...files, ...witnessed])].sort();
    const plain: Survey = {
      root,
      times: null,
      madeAt,
      names,
      witnessed,
      members: [],
      dormant: new Map(),
    };
    if (names.length < KEPT_AWAKE + MIN_JOINING) return plain;

    const mayRest = (name: string): boolean => witnessed.has(name) && !retired.has(name) && !locked.has(name);
    const path = join(root, log) + sep;
    const statOf = (name: string): Stats | undefined =>
      disk.fs.statSync(path + name + CHAIN_SUFFIX, { throwIfNoEntry: false });
    const before = known?.root === root ? known.members : this.#load(log);
    const members = before.filter(([name, mtimeMs, ino, { end }]) => {
      const file = mayRest(name) ? statOf(name) : undefined;
      return file?.size === end && file.mtimeMs === mtimeMs && file.ino === ino;
    });
    const held = members.length;
    if (names.length - held >= KEPT_AWAKE + MIN_JOINING) {
      const resting = new Set(members.map(([name]) => name));
      const others = names.filter((name) => !resting.has(name) && mayRest(name));
      for (const { chain, witness } of joining(others.map((name) => infoOf(folder, log, name, plain)))) {
        const name = chain.slice(log.length + 1);
        const file = statOf(name);
        if (
          file?.size === witness.end &&
          endsInSeal(disk.readRange(chainPath(root, chain), ...sealRange(witness)), witness)
        )
          members.push([name, file.mtimeMs, file.ino, witness]);
      }
    }
    const isSame = members.length === held && held === before.length;
    if (!isSame) this.#save(log, members);
    const dormant = isSame && before === known?.members ? known.dormant : dormantOf(log, members);
    const survey = { ...plain, times: times ?? null, members, dormant };
    this.#surveys.set(log, survey);
    return survey;
  }

  #load(log: LogName): readonly Member[] {
    const text = asBuffer(this.#cache.read(fileOf(log)) ?? new Uint8Array()).toString("latin1");
    const body = text.slice(text.indexOf("\n") + 1);
    return text.startsWith(sha256Hex(body)) ? (parseJson(body) as Member[]) : [];
  }

  #save(log: LogName, members: readonly Member[]): void {
    const body = JSON.stringify(members);
    this.#cache.write(fileOf(log), Buffer.from(`${sha256Hex(body)}\n${body}`));
  }
}

function fileOf(log: LogName): string {
  return `dormant/${log}`;
}

function timesOf({ disk, root }: LedgerFolder, log: LogName): string | null {
  const times = ["heads", log].map(
    (name) => disk.fs.statSync(join(root, name), { throwIfNoEntry: false })?.mtimeMs ?? Number.NaN,
  );
  return Math.max(...times) < disk.machine.host.now() - TIME_STEP_MS ? times.join() : null;
}

function stillStands(folder: LedgerFolder, log: LogName, { root, times, madeAt }: Survey): boolean {
  const isRecent = folder.disk.machine.host.steadyNow() - madeAt < TRUSTED_MS;
  return isRecent && root === folder.root && times !== null && times === timesOf(folder, log);
}

function infoOf(folder: LedgerFolder, log: LogName, name: string, { witnessed }: Survey): ChainInfo {
  const { disk, root, ownership } = folder;
  const chain = `${log}/${name}`;
  const witness = witnessed.has(name)
    ? parseWitness(
        unless("ENOENT", "", () => disk.fs.readFileSync(headsPath(root, chain + WITNESS_SUFFIX), "utf8")),
      )
    : null;
  // After the witness, which may already cover the commit that closed the chain.
  const mark = retiredPath(root, chain);
  const isMarked = disk.fs.existsSync(mark);
  return {
    chain,
    witness,
    size: disk.fs.statSync(chainPath(root, chain), { throwIfNoEntry: false })?.size ?? 0,
    isRetired: isMarked || ownership.isRetiredHere(chain),
    repairedAt: (isMarked && unless("ENOENT", "", () => disk.fs.readFileSync(mark, "utf8"))) || undefined,
  };
}

function joining(infos: readonly ChainInfo[]): { readonly chain: string; readonly witness: Head }[] {
  const settled = infos.flatMap(({ chain, size, witness, isRetired }) =>
    witness?.end === size && !isRetired && !DEPENDS_ON_CORRECTIONS.some((is) => is(chain))
      ? [{ chain, witness }]
      : [],
  );
  const oldest = settled
    .sort((one, other) => (one.witness.lastId < other.witness.lastId ? -1 : 1))
    .slice(0, -KEPT_AWAKE);
  return oldest.length < MIN_JOINING ? [] : oldest;
}

function dormantOf(log: LogName, members: readonly Member[]): Map<string, ChainInfo> {
  let [bytes, lastId] = [0, ""];
  for (const [, , , witness] of members) {
    bytes += witness.end;
    if (witness.number > 0 && witness.lastId > lastId) lastId = witness.lastId;
  }
  // A seal covers its chain's name, through the header.
  const seals = members.map(([, , , { seal, end }]) => seal + end).join();
  const dormant: Dormant = { name: `heads-${sha256Hex(seals).slice(0, 32)}`, bytes, lastId };
  return new Map(
    members.map(([name, , , witness]) => [
      name,
      { chain: `${log}/${name}`, size: witness.end, witness, dormant },
    ]),
  );
}

function namesBetween(files: readonly string[], prefix: string, suffix: string): string[] {
  return files
    .filter((file) => file.endsWith(suffix) && file.startsWith(prefix))
    .map((file) => file.slice(prefix.length, -suffix.length))
    .filter((name) => CHAIN_NAME.test(name));
}
