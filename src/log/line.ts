import type { RecordedEvent } from "../../projections/kernel/event.js";
import { DIGEST_LENGTH, wordsDigest } from "./digest.js";
import { ID_LENGTH } from "./ids.js";
import { isPlainObject } from "./json.js";
import type { ErasedDigests } from "./source.js";

export const LINE_FEED = 10;
export const TAB = 9;
const QUOTE = 34;
/** How the words begin: `["`, the salt and `"`. */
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
}

const ID_OPENING = Buffer.from(',"id":"');
const KEY_OPENING = Buffer.from('","key":"');
const TYPE_OPENING = Buffer.from(',"type":"');

function holdsAt(bytes: Buffer, index: number, sought: Buffer): boolean {
  let matched = 0;
  while (matched < sought.length && bytes[index + matched] === sought[matched]) matched++;
  return matched === sought.length;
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

  constructor(block: Block, start: number, tab: number, end: number) {
    this.block = block;
    this.start = start;
    this.tab = tab;
    this.end = end;
  }

  get id(): string {
    const start = this.#valueAt(ID_OPENING);
    return this.block.bytes.toString("latin1", start, start + ID_LENGTH);
  }

  get type(): string {
    const { bytes } = this.block;
    const start = this.#valueAt(TYPE_OPENING);
    let end = start;
    while (end < this.tab && bytes[end] !== QUOTE) end++;
    return bytes.toString("latin1", start, end);
  }

  get hasKey(): boolean {
    return holdsAt(this.block.bytes, this.#valueAt(ID_OPENING) + ID_LENGTH, KEY_OPENING);
  }

  /** What stands for the words if they are erased. Their bytes then mean nothing, whatever they hold. */
  get erasedDigest(): string | undefined {
    return this.block.erased?.get(this.id);
  }

  /** The line through its tab, and the words after it. */
  get facts(): Buffer {
    return this.block.bytes.subarray(this.start, this.tab + 1);
  }

  get words(): Buffer {
    return this.block.bytes.subarray(this.tab + 1, this.end - 1);
  }

  get digest(): string {
    const { buffer, byteOffset } = this.block.bytes;
    return (
      this.erasedDigest ??
      wordsDigest(new Uint8Array(buffer, byteOffset + this.tab + 1, this.end - this.tab - 2))
    );
  }

  /** Searches back from the end of the facts. Only strings follow the data, and none can hold a bare quote. */
  #valueAt(opening: Buffer): number {
    let index = this.tab - opening.length;
    while (index > this.start && !holdsAt(this.block.bytes, index, opening)) index--;
    return index + opening.length;
  }

  /** The event as stored, with its facts and words merged. Null if the line holds no event. */
  parse(): RecordedEvent | null {
    const { block, start, tab, end } = this;
    try {
      if (this.erasedDigest !== undefined) {
        const facts = JSON.parse(block.bytes.toString("utf8", start + 1, tab - 1));
        return isEnvelope(facts) ? { ...facts, erased: true } : null;
      }
      const [event, [, words]] = JSON.parse(block.bytes.toString("utf8", start, end));
      if (!isEnvelope(event) || !isPlainObject(words)) return null;
      event.data = isEmpty(event.data) ? words : { ...words, ...event.data };
      return event;
    } catch {
      return null;
    }
  }
}

/** What overwrites erased words: their digest, then padding to the same length. The line is still JSON. */
export function erasedWords(digest: string, length: number): Buffer {
  return Buffer.from(`${`["${digest}",0`.padEnd(length - 1)}]`).subarray(0, length);
}

function isEnvelope(
  facts: Record<string, unknown>,
): facts is Record<string, unknown> & RecordedEvent & { data: object } {
  return (
    typeof facts.id === "string" &&
    typeof facts.type === "string" &&
    typeof facts.at === "string" &&
    typeof facts.actor === "string" &&
    typeof facts.v === "number" &&
    isPlainObject(facts.data)
  );
}

function isEmpty(object: object): boolean {
  for (const _ in object) return false;
  return true;
}
