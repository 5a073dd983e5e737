// An immutable hash table in one cache file, so that one row can be read without loading the others.
// Layout: each bucket's offset and the end offset, as 6-byte integers, then the buckets, then the filter.
import { deserialize, serialize } from "node:v8";
import { sha256Hex } from "../log/digest.js";
import { asBuffer } from "../log/line.js";
import type { SnapshotFolder } from "./manifest.js";

/** A cache file is missing or corrupt. This never reaches a user: the engine replays the log. */
export class CacheLost extends Error {}

/** An index looks rows up inside its fold, so the loss can come wrapped as the fold's failure. */
export function isCacheLost(error: unknown): boolean {
  return error instanceof CacheLost || (error instanceof Error && error.cause instanceof CacheLost);
}

export interface SegmentInfo {
  readonly name: string;
  readonly rows: number;
  /** A bit filter of its keys, so that most lookups of other keys read nothing. A large one is in the file instead. */
  readonly filter?: Uint8Array;
}

type Bucket = Map<string, unknown>;

const ROWS_PER_BUCKET = 8;
const MAX_ROWS_FILTERED_IN_MANIFEST = 1024;
const FILTER_BYTES_PER_ROW = 2;
/** A large filter costs about as much to load as this many buckets. */
const READS_BEFORE_FILTER = 16;
const OFFSET_BYTES = 6;
const CHECKSUM_BYTES = 16;
const BUCKETS_PER_READ = 32;
const MAX_READ_BYTES = 2 ** 30;

/** A value with a checksum that also covers `place`, so that a value in the wrong place is corrupt too. */
export function pack(place: string, value: unknown): Buffer {
  return Buffer.concat(packedParts(place, value));
}

function packedParts(place: string, value: unknown): [checksum: Buffer, body: Buffer] {
  const body = serialize([place, value]);
  return [Buffer.from(checksum(body)), body];
}

export function unpack(place: string, bytes: Uint8Array | null): unknown {
  const body = bytes?.subarray(CHECKSUM_BYTES);
  if (!bytes || !body || asBuffer(bytes).toString("latin1", 0, CHECKSUM_BYTES) !== checksum(body))
    throw new CacheLost();
  let stored: [place: string, value: unknown];
  try {
    stored = deserialize(body);
  } catch {
    // A newer Node wrote it.
    throw new CacheLost();
  }
  if (stored[0] !== place) throw new CacheLost();
  return stored[1];
}

function checksum(body: Uint8Array): string {
  return sha256Hex(body).slice(0, CHECKSUM_BYTES);
}

function bucketCount(rows: number): number {
  return Math.ceil(rows / ROWS_PER_BUCKET);
}

/** FNV-1a, with a last mix for its weak low bits. Keys that collide only share a bucket, so it need not be secure. */
export function keyHash(key: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < key.length; index++) hash = Math.imul(hash ^ key.charCodeAt(index), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return (hash ^ (hash >>> 13)) >>> 2;
}

function byteOf(hash: number, filter: Uint8Array): number {
  return (hash >>> 6) % filter.length;
}

/** Two different bits. */
function bitsOf(hash: number): number {
  const first = hash & 7;
  return (1 << first) | (1 << ((first + 1 + (((hash >>> 3) & 7) % 7)) & 7));
}

export class Segment {
  readonly info: SegmentInfo;
  readonly #folder: SnapshotFolder;
  readonly #buckets = new Map<number, Bucket>();
  #filter: Uint8Array | undefined;

  constructor(folder: SnapshotFolder, info: SegmentInfo) {
    this.#folder = folder;
    this.info = info;
    this.#filter = info.filter;
  }

  /** Null if the cache cannot be written. */
  static write(folder: SnapshotFolder, name: string, rows: ReadonlyMap<string, unknown>): Segment | null {
    const buckets = Array.from({ length: bucketCount(rows.size) }, (): Bucket => new Map());
    const filter = new Uint8Array(rows.size * FILTER_BYTES_PER_ROW);
    for (const [key, row] of rows) {
      const hash = keyHash(key);
      buckets[hash % buckets.length]?.set(key, row);
      (filter[byteOf(hash, filter)] as number) |= bitsOf(hash);
    }
    const isSmall = rows.size <= MAX_ROWS_FILTERED_IN_MANIFEST;
    const packed = [...buckets, ...(isSmall ? [] : [filter])].map((part, index) =>
      packedParts(`${name}#${index}`, part),
    );
    const offsets = Buffer.alloc((packed.length + 1) * OFFSET_BYTES);
    let offset = offsets.length;
    for (let index = 0; index <= packed.length; index++) {
      offsets.writeUIntLE(offset, index * OFFSET_BYTES, OFFSET_BYTES);
      offset += CHECKSUM_BYTES + (packed[index]?.[1].length ?? 0);
    }
    if (!folder.cache.write(`${folder.path}/${name}`, Buffer.concat([offsets, ...packed.flat()])))
      return null;
    const segment = new Segment(folder, { name, rows: rows.size, ...(isSmall && { filter }) });
    segment.#filter = filter;
    for (const [index, bucket] of buckets.entries()) segment.#buckets.set(index, bucket);
    return segment;
  }

  /** Undefined if this segment has no such row. */
  get(key: string, hash: number): unknown {
    if (this.#buckets.size >= READS_BEFORE_FILTER) this.#loadFilter();
    const index = this.#bucketIndex(hash);
    return index === null ? undefined : this.#bucket(index).get(key);
  }

  /** Keeps nothing in memory, and checks that a lookup would find each row. */
  *scan(): Generator<[string, unknown]> {
    this.#loadFilter();
    const count = bucketCount(this.info.rows);
    for (let first = 0; first < count; first += BUCKETS_PER_READ) {
      for (const [step, bucket] of this.#read(first, Math.min(first + BUCKETS_PER_READ, count)).entries()) {
        for (const entry of bucket) {
          if (this.#bucketIndex(keyHash(entry[0])) !== first + step) throw new CacheLost();
          yield entry;
        }
      }
    }
  }

  *entries(): Generator<[string, unknown]> {
    const count = bucketCount(this.info.rows);
    for (let index = 0; index < count; index++)
      yield* this.#bucket(index, Math.min(index + BUCKETS_PER_READ, count));
  }

  /** Like `get`, but keeps nothing in memory. */
  peek(key: string): unknown {
    const index = this.#bucketIndex(keyHash(key));
    return index === null ? undefined : this.#read(index, index + 1)[0]?.get(key);
  }

  /** The bucket that would hold a key, or null if none does. */
  #bucketIndex(hash: number): number | null {
    const bits = bitsOf(hash);
    const isAbsent =
      this.#filter !== undefined && ((this.#filter[byteOf(hash, this.#filter)] as number) & bits) !== bits;
    return isAbsent ? null : hash % bucketCount(this.info.rows);
  }

  #loadFilter(): void {
    const place = bucketCount(this.info.rows);
    this.#filter ??= this.#read<Uint8Array>(place, place + 1)[0];
  }

  /** If this bucket has to be read, the buckets up to `end` are read with it. */
  #bucket(index: number, end = index + 1): Bucket {
    if (!this.#buckets.has(index)) {
      for (const [step, bucket] of this.#read(index, end).entries())
        if (!this.#buckets.has(index + step)) this.#buckets.set(index + step, bucket);
    }
    return this.#buckets.get(index) as Bucket;
  }

  #read<Part = Bucket>(first: number, end: number): Part[] {
    const { name } = this.info;
    const { cache, path } = this.#folder;
    const count = end - first;
    const table = cache.read(`${path}/${name}`, {
      offset: first * OFFSET_BYTES,
      length: (count + 1) * OFFSET_BYTES,
    });
    if (table?.length !== (count + 1) * OFFSET_BYTES) throw new CacheLost();
    const offsetOf = (step: number): number => asBuffer(table).readUIntLE(step * OFFSET_BYTES, OFFSET_BYTES);
    const [offset, length] = [offsetOf(0), offsetOf(count) - offsetOf(0)];
    if (length <= 0 || length > MAX_READ_BYTES) throw new CacheLost();
    const bytes = cache.read(`${path}/${name}`, { offset, length });
    return Array.from({ length: count }, (_, step) => {
      const packed = bytes?.subarray(offsetOf(step) - offset, offsetOf(step + 1) - offset) ?? null;
      return unpack(`${name}#${first + step}`, packed) as Part;
    });
  }
}
