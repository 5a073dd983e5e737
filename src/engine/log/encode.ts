// An event line:  [FACTS,<TAB>["<salt>",WORDS]]
import type { JsonRecord } from "../../../projections/kernel/json.js";
import { DIGEST_LENGTH, wordsDigest, writeSalt } from "./digest.js";
import { ID_LENGTH, nextId } from "./ids.js";
import { canonical } from "./json.js";
import { formatSeal, type Head, MAX_SEAL_BYTES, type SealedLine, sealOf } from "./seal.js";

interface EventParts {
  readonly type: string;
  readonly v: number;
  readonly at: string;
  readonly actor: string;
  readonly session?: string | undefined;
  readonly key?: string | undefined;
  readonly facts: JsonRecord | null;
  readonly words: JsonRecord;
}

interface EncodedCommit {
  readonly bytes: Uint8Array;
  readonly ids: readonly string[];
  /** The chain's head, if these bytes land directly after the previous commit. */
  readonly head: Head;
}

/** A line up to its erasable fields, with blanks for the id and the salt. */
interface Opening {
  readonly parts: EventParts;
  readonly bytes: Buffer;
  readonly idStart: number;
}

const BEFORE_WORDS = `["${" ".repeat(DIGEST_LENGTH)}",`;
const LINE_ENDING = Buffer.from("]]\n");
const SLAB_BYTES = 64 * 1024;

/** Lines are laid end to end here. A buffer for each would double the garbage collector's work. */
let slab = Buffer.alloc(0);
let used = 0;
let lastOpening: Opening | undefined;

/** An event's line, complete but for its id, which depends on the commit that it ends up in. */
export class EncodedEvent implements SealedLine {
  readonly bytes: Buffer;
  readonly start: number;
  readonly idStart: number;
  readonly tab: number;
  /** With the line feed. */
  readonly length: number;
  readonly digest: string;

  constructor(parts: EventParts) {
    const opening = openingOf(parts);
    const words = canonical(parts.words);
    const bytes = slabWithRoom(opening.bytes.length + LINE_ENDING.length, words);
    this.bytes = bytes;
    this.start = used;
    this.idStart = used + opening.idStart;
    this.tab = used + opening.bytes.length - BEFORE_WORDS.length - 1;
    bytes.set(opening.bytes, used);
    writeSalt(bytes, this.tab + 3);
    used += opening.bytes.length;
    used += bytes.write(words, used);
    bytes.set(LINE_ENDING, used);
    used += LINE_ENDING.length;
    this.length = used - this.start;
    this.digest = wordsDigest(bytes, this.tab + 1, used - 2);
  }
}

function slabWithRoom(bytes: number, text: string): Buffer {
  // UTF-8 takes at most three bytes for each unit of a string.
  if (used + bytes + 3 * text.length > slab.length) {
    slab = Buffer.allocUnsafeSlow(Math.max(SLAB_BYTES, bytes + Buffer.byteLength(text)));
    used = 0;
  }
  return slab;
}

// The envelope's keys are written in their canonical order, so only the data has to be sorted.
function openingOf(parts: EventParts): Opening {
  if (lastOpening !== undefined && opensAlike(parts, lastOpening.parts)) return lastOpening;
  const { type, v, at, actor, session, key, facts } = parts;
  const data = facts === null ? "{}" : canonical(facts);
  const beforeId = `[{"actor":${JSON.stringify(actor)},"at":"${at}","data":${data},"id":"`;
  const afterId = `"${optional("key", key)}${optional("session", session)},"type":"${type}","v":${v}},\t`;
  const bytes = Buffer.from(beforeId + " ".repeat(ID_LENGTH) + afterId + BEFORE_WORDS);
  lastOpening = { parts, bytes, idStart: Buffer.byteLength(beforeId) };
  return lastOpening;
}

/** True for most events of a batch. */
function opensAlike(one: EventParts, other: EventParts): boolean {
  const isSameAuthor = one.actor === other.actor && one.session === other.session;
  const isSameKind = one.type === other.type && one.v === other.v;
  const hasNoFacts = one.facts === null && other.facts === null;
  return isSameAuthor && isSameKind && hasNoFacts && one.at === other.at && one.key === other.key;
}

function optional(name: string, value: string | undefined): string {
  return value === undefined ? "" : `,"${name}":${JSON.stringify(value)}`;
}

/** The bytes of one write. They open with a line feed, which ends whatever a torn write left behind. */
export function encodeCommit(events: readonly EncodedEvent[], after: Head, firstId: string): EncodedCommit {
  const number = after.number + 1;
  const ids: string[] = [];
  const bytes = Buffer.allocUnsafe(events.reduce((sum, event) => sum + event.length, 1 + MAX_SEAL_BYTES));
  let length = bytes.write("\n");
  let id = firstId;
  for (const event of events) {
    if (ids.length > 0) id = nextId(id);
    ids.push(id);
    event.bytes.write(id, event.idStart, "latin1");
    length += event.bytes.copy(bytes, length, event.start, event.start + event.length);
  }
  const seal = sealOf(after.seal, number, events);
  length += bytes.write(formatSeal({ seal, prev: after.seal, number, count: events.length }), length);
  return {
    bytes: bytes.subarray(0, length),
    ids,
    head: { number, seal, end: after.end + length, lastId: id },
  };
}
