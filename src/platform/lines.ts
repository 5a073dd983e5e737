// Lines are split on the byte 0x0A here: `readline` also splits on U+2028, which JSON strings may hold.
import { createReadStream } from "node:fs";
import { asBuffer, LINE_FEED } from "../engine/log/line.js";

export interface Lines {
  /** A line over the size limit is null. */
  readonly lines: readonly (Buffer | null)[];
  /** What follows the last line feed, at the end of the file. It may still be being written. */
  readonly rest: Buffer | null;
  /** The file offset after these lines, not counting `rest`. */
  readonly offset: number;
}

const MAX_LINE_BYTES = 64 * 1024 * 1024;
/** Small, since a compressed chunk can grow a thousandfold. */
const COMPRESSED_CHUNK_BYTES = 8 * 1024;
const CHUNK_BYTES = 256 * 1024;

export function isCompressed(path: string): boolean {
  return /\.zst$/i.test(path);
}

/** A compressed file can only be read from its start. */
export async function* linesOf(path: string, start = 0): AsyncGenerator<Lines> {
  let parts: Buffer[] = [];
  let partBytes = 0;
  let offset = start;
  const joined = (last: Buffer): Buffer | null => {
    if (partBytes + last.length > MAX_LINE_BYTES) return null;
    return parts.length === 0 ? last : Buffer.concat([...parts, last]);
  };
  for await (const { chunk, reached } of isCompressed(path) ? decompressed(path) : plain(path, start)) {
    const lines: (Buffer | null)[] = [];
    let from = 0;
    for (let end = chunk.indexOf(LINE_FEED); end !== -1; end = chunk.indexOf(LINE_FEED, from)) {
      lines.push(joined(chunk.subarray(from, end)));
      [parts, partBytes, from] = [[], 0, end + 1];
    }
    partBytes += chunk.length - from;
    if (partBytes > MAX_LINE_BYTES) parts = [];
    else if (from < chunk.length) parts.push(chunk.subarray(from));
    offset = isCompressed(path) ? reached : reached - partBytes;
    yield { lines, rest: null, offset };
  }
  if (partBytes > 0) yield { lines: [], rest: joined(Buffer.alloc(0)) ?? Buffer.from("too long"), offset };
}

type Chunks = AsyncGenerator<{ readonly chunk: Buffer; readonly reached: number }>;

async function* plain(path: string, start: number, highWaterMark = CHUNK_BYTES): Chunks {
  let reached = start;
  for await (const chunk of createReadStream(path, { start, highWaterMark })) {
    reached += chunk.length;
    yield { chunk, reached };
  }
}

async function* decompressed(path: string): Chunks {
  const { Decompress } = await import("fzstd");
  const ready: Buffer[] = [];
  const stream = new Decompress((block) => ready.push(asBuffer(block)));
  for await (const { chunk: packed, reached } of plain(path, 0, COMPRESSED_CHUNK_BYTES)) {
    stream.push(packed);
    yield* ready.splice(0).map((chunk) => ({ chunk, reached }));
    yield { chunk: Buffer.alloc(0), reached };
  }
  // This throws if the file is cut short.
  stream.push(new Uint8Array(), true);
}
