import { isAscii } from "node:buffer";
import type { RecordedEvent } from "../../projections/kernel/event.js";
import { ID_LENGTH } from "./ids.js";
import { isPlainObject } from "./json.js";

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** A run of a chain's bytes. `text` has one character for each byte, so its indexes are offsets. */
export class Block {
  readonly bytes: Buffer;
  readonly text: string;
  readonly isAscii: boolean;
  /** Where in the chain the bytes begin. */
  readonly offset: number;

  constructor(bytes: Uint8Array, offset: number) {
    this.bytes = asBuffer(bytes);
    this.text = this.bytes.toString("latin1");
    this.isAscii = isAscii(bytes);
    this.offset = offset;
  }
}

const ID_OPENING = ',"id":"';
const KEY_OPENING = '","key":"';
const TYPE_OPENING = ',"type":"';

/** The id in the facts that end at `tab`. Only strings follow it there, and none can hold a bare quote. */
export function idBefore(text: string, tab: number): string {
  const start = text.lastIndexOf(ID_OPENING, tab) + ID_OPENING.length;
  return text.slice(start, start + ID_LENGTH);
}

/** One sealed event. Its id and type are read in place, so a line that nobody wants is never parsed. */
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
    return idBefore(this.block.text, this.tab);
  }

  get type(): string {
    const { text } = this.block;
    const start = text.lastIndexOf(TYPE_OPENING, this.tab) + TYPE_OPENING.length;
    return text.slice(start, text.indexOf('"', start));
  }

  get hasKey(): boolean {
    const { text } = this.block;
    return text.startsWith(
      KEY_OPENING,
      text.lastIndexOf(ID_OPENING, this.tab) + ID_OPENING.length + ID_LENGTH,
    );
  }

  /** The event as stored, with its facts and words merged. Null if the line holds no event. */
  parse(): RecordedEvent | null {
    const { block, start, end } = this;
    try {
      const [event, [, words]] = JSON.parse(
        block.isAscii ? block.text.slice(start, end) : block.bytes.toString("utf8", start, end),
      );
      if (!isEnvelope(event) || !isPlainObject(words)) return null;
      event.data = isEmpty(event.data) ? words : { ...words, ...event.data };
      return event;
    } catch {
      return null;
    }
  }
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
