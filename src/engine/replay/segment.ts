// An immutable hash table in one cache file, so that one row can be read without loading the others.
// Layout: each bucket's offset and the end offset, as 6-byte integers, then the buckets.
import { deserialize, serialize } from "node:v8";
import { sha256Hex } from "../log/digest.js";
import { asBuffer } from "../log/line.js";
import type { Cache } from "../stores/store.js";

/** A cache file is missing or corrupt. This never reaches a user: the engine replays the log. */
export class CacheLost extends Error {}

/** An index looks rows up inside its fold, so the loss can come wrapped as the fold's failure. */
export function isCacheLost(error: unknown): boolean {
  return error instanceof CacheLost || (error instanceof Error && error.cause instanceof CacheLost);
}

export interface SegmentInfo {
  readonly name: string;
  readonly rows: number;
  /** A bit filter of a small segment's keys, so that most lookups of other keys need not read the segment. */
  readonly filter?: Uint8Array;
}

type Bucket = Map<string, unknown>;

const ROWS_PER_BUCKET = 8;
const MAX_FILTERED_ROWS = 1024;
const FILTER_BYTES_PER_ROW = 2;
const OFFSET_BYTES = 6;
const CHECKSUM_BYTES = 16;
const BUCKETS_PER_READ = 32;
const MAX_READ_BYTES = 2 ** 30;

/** A value with a checksum that also covers `place`, so that a value in the wrong place is corrupt too. */
export function pack(place: string, value: unknown): Buffer {
  const body = serialize(value);
  return Buffer.concat([Buffer.from(checksum(place, body)), body]);
}

export function unpack(place: string, bytes: Uint8Array | null): unknown {
  const body = bytes?.subarray(CHECKSUM_BYTES);
  if (!bytes || !body || asBuffer(bytes).toString("latin1", 0, CHECKSUM_BYTES) !== checksum(place, body)) {
    throw new CacheLost();
  }
  try {
    return deserialize(body);
  } catch {
    // A newer Node wrote it.
    throw new CacheLost();
  }
}

function checksum(place: string, body: Uint8Array): string {
  return sha256Hex(place + sha256Hex(body)).slice(0, CHECKSUM_BYTES);
}

function bucketCount(rows: number): number {
  return Math.ceil(rows / ROWS_PER_BUCKET);
}

export function keyHash(key: string): number {
  return Number.parseInt(sha256Hex(key).slice(0, 8), 16);
}

function byteOf(hash: number, filter: Uint8Array): number {
  return (hash >>> 3) % filter.length;
}

function filterOf(hashes: readonly number[]): Uint8Array {
  const filter = new Uint8Array(hashes.length * FILTER_BYTES_PER_ROW);
  for (const hash of hashes) (filter[byteOf(hash, filter)] as number) |= 1 << (hash & 7);
  return filter;
}

/** The bucket that would hold a key, or null if none does. */
function bucketIndex(hash: number, { rows, filter }: SegmentInfo): number | null {
  const isAbsent =
    filter !== undefined && ((filter[byteOf(hash, filter)] as number) & (1 << (hash & 7))) === 0;
  return isAbsent ? null : hash % bucketCount(rows);
}

export class Segment {
  readonly info: SegmentInfo;
  readonly #cache: Cache;
  readonly #buckets = new Map<number, Bucket>();

  constructor(cache: Cache, info: SegmentInfo) {
    this.#cache = cache;
    this.info = info;
  }

  /** Null if the cache cannot be written. */
  static write(cache: Cache, name: string, rows: ReadonlyMap<string, unknown>): Segment | null {
    const buckets = Array.from({ length: bucketCount(rows.size) }, (): Bucket => new Map());
    for (const [key, row] of rows) buckets[keyHash(key) % buckets.length]?.set(key, row);
    const packed = buckets.map((bucket, index) => pack(`${name}#${index}`, bucket));
    const offsets = Buffer.alloc((packed.length + 1) * OFFSET_BYTES);
    let offset = offsets.length;
    for (let index = 0; index <= packed.length; index++) {
      offsets.writeUIntLE(offset, index * OFFSET_BYTES, OFFSET_BYTES);
      offset += packed[index]?.length ?? 0;
    }
    if (!cache.write(name, Buffer.concat([offsets, ...packed]))) return null;
    const segment = new Segment(cache, {
      name,
      rows: rows.size,
      ...(rows.size <= MAX_FILTERED_ROWS && { filter: filterOf(Array.from(rows.keys(), keyHash)) }),
    });
    for (const [index, bucket] of buckets.entries()) segment.#buckets.set(index, bucket);
    return segment;
  }

  /** Undefined if this segment has no such row. */
  get(key: string, hash: number): unknown {
    const index = bucketIndex(hash, this.info);
    return index === null ? undefined : this.#bucket(index).get(key);
  }

  /** Keeps nothing in memory, and checks that a lookup would find each row. */
  *scan(): Generator<[string, unknown]> {
    const count = bucketCount(this.info.rows);
    for (let first = 0; first < count; first += BUCKETS_PER_READ) {
      for (const [step, bucket] of this.#read(first, Math.min(first + BUCKETS_PER_READ, count)).entries()) {
        for (const entry of bucket) {
          if (bucketIndex(keyHash(entry[0]), this.info) !== first + step) throw new CacheLost();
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
    const index = bucketIndex(keyHash(key), this.info);
    return index === null ? undefined : this.#read(index, index + 1)[0]?.get(key);
  }

  /** If this bucket has to be read, the buckets up to `end` are read with it. */
  #bucket(index: number, end = index + 1): Bucket {
    if (!this.#buckets.has(index)) {
      for (const [step, bucket] of this.#read(index, end).entries())
        if (!this.#buckets.has(index + step)) this.#buckets.set(index + step, bucket);
    }
    return this.#buckets.get(index) as Bucket;
  }

  #read(first: number, end: number): Bucket[] {
    const { name } = this.info;
    const count = end - first;
    const table = this.#cache.read(name, {
      offset: first * OFFSET_BYTES,
      length: (count + 1) * OFFSET_BYTES,
    });
    if (table?.length !== (count + 1) * OFFSET_BYTES) throw new CacheLost();
    const offsetOf = (step: number): number => asBuffer(table).readUIntLE(step * OFFSET_BYTES, OFFSET_BYTES);
    const [offset, length] = [offsetOf(0), offsetOf(count) - offsetOf(0)];
    if (length <= 0 || length > MAX_READ_BYTES) throw new CacheLost();
    const bytes = this.#cache.read(name, { offset, length });
    return Array.from({ length: count }, (_, step) => {
      const packed = bytes?.subarray(offsetOf(step) - offset, offsetOf(step + 1) - offset) ?? null;
      return unpack(`${name}#${first + step}`, packed) as Bucket;
    });
  }
}
