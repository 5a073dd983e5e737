// Reads git's reftable format, in which refs and reflogs are records in a stack of immutable tables.
// The format is in git's Documentation/technical/reftable.

import { readFileSync } from "node:fs";
import { join } from "node:path";

/** One entry of a reflog. */
export interface Move {
  readonly from: string;
  readonly to: string;
  readonly seconds: number;
  readonly message: string;
}

interface Table {
  readonly bytes: Buffer;
  readonly headerBytes: number;
  readonly idBytes: number;
}

const [REF_BLOCK, LOG_BLOCK] = ["r", "g"].map((letter) => letter.charCodeAt(0));
const BLOCK_HEADER_BYTES = 4;
/** The footer repeats the header, then has five positions and a checksum. The fourth position is the logs'. */
const FOOTER_TAIL_BYTES = 44;
const LOG_POSITION_FROM_END = 20;
const [DELETED, SYMBOLIC] = [0, 3];
const MAX_TRIES = 5;

/** The records of one block. Each key shares a prefix with the one before. */
class Records {
  key: Buffer = Buffer.alloc(0);
  type = DELETED;
  readonly #bytes: Buffer;
  readonly #end: number;
  #offset: number;

  /** A block ends with a table of three-byte offsets, and their count. */
  constructor(block: Buffer, start: number) {
    [this.#bytes, this.#offset] = [block, start];
    this.#end = block.length - 2 - 3 * block.readUInt16BE(block.length - 2);
  }

  /** Reads the next key. The caller must read the value. */
  next(): boolean {
    if (this.#offset >= this.#end) return false;
    const [shared, lengthAndType] = [this.number(), this.number()];
    this.key = Buffer.concat([this.key.subarray(0, shared), this.take(lengthAndType >> 3)]);
    this.type = lengthAndType & 7;
    return true;
  }

  number(): number {
    for (let value = 0; ; value = (value + 1) * 128) {
      const byte = this.#bytes.readUInt8(this.#offset++);
      value += byte & 127;
      if (byte < 128) return value;
    }
  }

  take(length: number): Buffer {
    this.#offset += length;
    return this.#bytes.subarray(this.#offset - length, this.#offset);
  }

  text(): string {
    return this.take(this.number()).toString();
  }
}

/** It exists only where refs are kept in this format. */
export function tableListIn(gitDir: string): string {
  return join(gitDir, "reftable", "tables.list");
}

/** Oldest first. */
function tablesIn(gitDir: string, tries = 1): Table[] {
  try {
    const names = readFileSync(tableListIn(gitDir), "utf8").split("\n").filter(Boolean);
    return names.map((name) => {
      const bytes = readFileSync(join(gitDir, "reftable", name));
      const headerBytes = bytes[4] === 1 ? 24 : 28;
      return { bytes, headerBytes, idBytes: bytes.toString("latin1", 24, headerBytes) === "s256" ? 32 : 20 };
    });
  } catch (error) {
    // Git may have merged the tables since the list was read.
    if (tries === MAX_TRIES) throw error;
    return tablesIn(gitDir, tries + 1);
  }
}

/** The ref that HEAD names. Null if it is detached. */
export function headTarget(gitDir: string): string | null {
  for (const { bytes, headerBytes, idBytes } of tablesIn(gitDir).reverse()) {
    if (bytes[headerBytes] !== REF_BLOCK) continue;
    // Keys are sorted, and only a few such as AUTO_MERGE come before HEAD, so it is in the first block.
    const block = bytes.subarray(0, bytes.readUIntBE(headerBytes + 1, 3));
    for (const records = new Records(block, headerBytes + BLOCK_HEADER_BYTES); records.next(); ) {
      records.number();
      const target = records.type === SYMBOLIC ? records.text() : null;
      if (target === null) records.take(records.type * idBytes);
      if (records.key.toString() === "HEAD") return target;
    }
  }
  return null;
}

function* logBlocks({ bytes, headerBytes }: Table): Generator<Records> {
  // Few commands need it, and loading it would slow every hook.
  const { inflateSync } = process.getBuiltinModule("node:zlib");
  const end = bytes.length - headerBytes - FOOTER_TAIL_BYTES;
  let offset = Number(bytes.readBigUInt64BE(bytes.length - LOG_POSITION_FROM_END)) || headerBytes;
  while (offset < end && bytes[offset] === LOG_BLOCK) {
    offset += BLOCK_HEADER_BYTES;
    const { buffer, engine } = inflateSync(bytes.subarray(offset, end), { info: true }) as unknown as {
      readonly buffer: Buffer;
      readonly engine: { readonly bytesWritten: number };
    };
    offset += engine.bytesWritten;
    yield new Records(buffer, 0);
  }
}

/** A ref's reflog, oldest first. */
export function tableMoves(gitDir: string, ref: string): Move[] {
  const prefix = Buffer.from(`${ref}\0`);
  // By the rest of the key, which falls with each update. A later table may replace or delete an entry.
  const moves = new Map<string, Move | null>();
  for (const table of tablesIn(gitDir))
    for (const records of logBlocks(table))
      while (records.next()) {
        const move = records.type === DELETED ? null : readMove(records, table.idBytes);
        if (records.key.subarray(0, prefix.length).equals(prefix))
          moves.set(records.key.toString("hex", prefix.length), move);
      }
  return [...moves.keys()]
    .sort()
    .reverse()
    .flatMap((key) => moves.get(key) ?? []);
}

/** Null for the entry with no ids, which only marks that a reflog exists. */
function readMove(records: Records, idBytes: number): Move | null {
  const [from, to] = [records.take(idBytes).toString("hex"), records.take(idBytes).toString("hex")];
  const [_name, _email, seconds, _zone] = [records.text(), records.text(), records.number(), records.take(2)];
  const message = records.text().trimEnd();
  return /^0+$/.test(from + to) ? null : { from, to, seconds, message };
}
