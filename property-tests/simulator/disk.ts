// A disk with a page cache. What a process sees and what a power cut leaves are kept apart.
import type { Random } from "./random.js";

/** Small, so that one commit spans several. A page reaches the disk whole or not at all. */
const PAGE = 128;

let inodes = 0;

/** Chains are named by an inode, so a schedule must not count on from the one before it. */
export function newDisk() {
  inodes = 0;
  return new Folder();
}

export class File {
  readonly ino = ++inodes;
  seen = Buffer.alloc(0);
  stored = Buffer.alloc(0);
  readonly dirty = new Set<number>();
  /** Counts failed write-backs. As on Linux, each is reported once to the descriptors that were open. */
  failures = 0;

  write(bytes: Uint8Array, offset: number) {
    if (offset + bytes.length > this.seen.length) this.seen = resized(this.seen, offset + bytes.length);
    this.seen.set(bytes, offset);
    for (let page = Math.floor(offset / PAGE); page * PAGE < offset + bytes.length; page++)
      this.dirty.add(page);
  }

  /** A page that is not kept is forgotten: it stays readable, and no later sync writes it. */
  writeBack(isKept: () => boolean = () => true, size = this.seen.length) {
    this.stored = resized(this.stored, Math.max(size, this.stored.length));
    for (const page of this.dirty) {
      if (page * PAGE < size && isKept())
        this.seen.copy(this.stored, page * PAGE, page * PAGE, (page + 1) * PAGE);
    }
    this.dirty.clear();
  }

  losePower(random: Random) {
    const grown = this.seen.length - this.stored.length;
    const share = random.pick([0, 0.5, 0.9]);
    this.writeBack(
      () => random.chance(share),
      this.stored.length + random.pick([0, grown, random.below(grown + 1)]),
    );
    this.seen = Buffer.from(this.stored);
  }

  copy() {
    const copy = new File();
    copy.write(this.seen, 0);
    copy.writeBack();
    return copy;
  }
}

export class Folder {
  readonly ino = ++inodes;
  seen = new Map<string, File | Folder>();
  stored = new Map<string, File | Folder>();

  writeBack() {
    this.stored = new Map(this.seen);
  }

  /** Each name that was not synced is kept or lost by itself. */
  losePower(random: Random) {
    for (const name of new Set([...this.seen.keys(), ...this.stored.keys()])) {
      const survivor = (random.chance(0.5) ? this.seen : this.stored).get(name);
      if (survivor === undefined) this.seen.delete(name);
      else this.seen.set(name, survivor);
      survivor?.losePower(random);
    }
    this.writeBack();
  }

  copy(): Folder {
    const copy = new Folder();
    for (const [name, entry] of this.seen) copy.seen.set(name, entry.copy());
    copy.writeBack();
    return copy;
  }

  *files(path = ""): Generator<[string, File]> {
    for (const [name, entry] of this.seen) {
      if (entry instanceof File) yield [`${path}/${name}`, entry];
      else yield* entry.files(`${path}/${name}`);
    }
  }
}

function resized(bytes: Buffer, size: number) {
  return size === bytes.length ? bytes : Buffer.concat([bytes], size);
}
