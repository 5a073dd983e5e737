import type { RecordedEvent } from "../../../projections/kernel/event.js";
import { DIGEST_LENGTH, wordsDigest } from "./digest.js";
import { erasedEvent, wholeEvent } from "./envelope.js";
import { ID_LENGTH } from "./ids.js";
import type { ChainSource, ErasedDigests } from "./source.js";

export const LINE_FEED = 10;
export const TAB = 9;
export const CLOSE_BRACKET = 93;
const OPEN_BRACE = 123;
const QUOTE = 34;
/** The start of the erasable part: `["`, the salt and `"`. */
export const SALT_BYTES = DIGEST_LENGTH + 3;

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** A run of a chain's bytes. */
export interface Block {
  readonly bytes: Buffer;
  /** Where in the chain they begin. */
  readonly offset: number;
  readonly erased?: ErasedDigests | undefined;
  readonly source?: ChainSource;
}

const ID_OPENING = Buffer.from(',"id":"');
const KEY_OPENING = Buffer.from('","key":"');

function holdsAt(bytes: Buffer, index: number, sought: Buffer): boolean {
  let matched = 0;
  while (matched < sought.length && bytes[index + matched] === sought[matched]) matched++;
  return matched === sought.length;
}

/** A log has few types and many lines, so each name is made once, and found again by a hash of its bytes. */
const TYPE_SLOTS = 1024;
const typeNames: string[] = Array.from({ length: TYPE_SLOTS }, () => "");

/** The facts end in `"TYPE","v":N},`. */
function typeBefore(bytes: Buffer, tab: number, limit: number): string {
  let end = tab;
  while (end > limit && bytes[end] !== QUOTE) end--;
  end -= '","v'.length;
  let start = end;
  let slot = 0;
  while (start > limit && bytes[start - 1] !== QUOTE)
    slot = (slot * 31 + (bytes[--start] as number)) & (TYPE_SLOTS - 1);
  const known = typeNames[slot] as string;
  let matched = 0;
  while (matched < known.length && bytes[start + matched] === known.charCodeAt(matched)) matched++;
  if (matched < known.length || matched !== end - start)
    typeNames[slot] = bytes.toString("latin1", start, end);
  return typeNames[slot] as string;
}

/**
 * One sealed event. Its id and type are read in place, so a line that nobody wants is never parsed.
 * It is valid until its reader moves on to the next block.
 */
export class Line {
  readonly block: Block;
  readonly start: number;
  readonly tab: number;
  readonly end: number;
  #type: string | undefined;

  constructor(block: Block, start: number, tab: number, end: number) {
    this.block = block;
    this.start = start;
    this.tab = tab;
    this.end = end;
  }

  get id(): string {
    const start = this.#idStart;
    return this.block.bytes.toString("latin1", start, start + ID_LENGTH);
  }

  get bytes(): Buffer {
    return this.block.bytes;
  }

  get type(): string {
    this.#type ??= typeBefore(this.block.bytes, this.tab, this.start);
    return this.#type;
  }

  get hasKey(): boolean {
    return holdsAt(this.block.bytes, this.#idStart + ID_LENGTH, KEY_OPENING);
  }

  /** `field` is `,"session":` and the session as JSON. It comes just before the type. */
  hasSession(field: Buffer): boolean {
    const { bytes } = this.block;
    let end = this.tab;
    while (end > this.start && bytes[end] !== QUOTE) end--;
    return holdsAt(bytes, end - ',"type":"","v'.length - this.type.length - field.length, field);
  }

  /** The digest that replaces the erasable fields once they are erased. Their bytes are then ignored. */
  get erasedDigest(): string | undefined {
    return this.block.erased?.get(this.id);
  }

  /** The line up to and including its tab. The erasable fields follow. */
  get facts(): Buffer {
    return this.block.bytes.subarray(this.start, this.tab + 1);
  }

  get words(): Buffer {
    return this.block.bytes.subarray(this.tab + 1, this.end - 1);
  }

  get digest(): string {
    return this.erasedDigest ?? wordsDigest(this.block.bytes, this.tab + 1, this.end - 1);
  }

  /** Searches back from the end of the facts. Only strings follow the data, and none can hold a bare quote. */
  get #idStart(): number {
    let index = this.tab - ID_OPENING.length;
    while (index > this.start && !holdsAt(this.block.bytes, index, ID_OPENING)) index--;
    return index + ID_OPENING.length;
  }

  /** The event as stored, with its facts and erasable fields merged. Null if the line holds no event. */
  parse(): RecordedEvent | null {
    const { bytes, start, tab, end } = this;
    try {
      if (this.erasedDigest !== undefined)
        return erasedEvent(bytes.toString("utf8", start, tab + 1), this.type);
      const wordsStart = tab + 1 + SALT_BYTES + 1;
      const opening = bytes.toString("utf8", start, wordsStart);
      const isClosed = bytes[wordsStart] === OPEN_BRACE && bytes[end - 2] === CLOSE_BRACKET;
      return isClosed
        ? wholeEvent(opening, this.type, JSON.parse(bytes.toString("utf8", wordsStart, end - 2)))
        : null;
    } catch {
      return null;
    }
  }
}

/** The bytes that overwrite erased fields: their digest, padded to the same length. The line is still JSON. */
export function erasedWords(digest: string, length: number): Buffer {
  return Buffer.from(`${`["${digest}",0`.padEnd(length - 1)}]`).subarray(0, length);
}
