// An event line:  [FACTS,<TAB>["<salt>",WORDS]]
import { nextSalt, sha256Hex, wordsDigest } from "./digest.js";
import { ID_LENGTH, nextId } from "./ids.js";
import { canonical, type JsonObject } from "./json.js";
import { formatSeal, type Head, MAX_SEAL_BYTES, sealPreamble } from "./seal.js";

export interface EventParts {
  readonly type: string;
  readonly v: number;
  readonly at: string;
  readonly actor: string;
  readonly session?: string | undefined;
  readonly key?: string | undefined;
  readonly facts: JsonObject | null;
  readonly words: JsonObject;
}

/** An event's line, complete but for its id, which depends on the commit that it ends up in. */
export interface EncodedEvent {
  readonly beforeId: string;
  readonly afterId: string;
  /** The rest of the line, from the salt to the line feed. */
  readonly ending: Uint8Array;
  readonly digest: string;
  readonly bytes: number;
}

export interface EncodedCommit {
  readonly bytes: Uint8Array;
  readonly ids: readonly string[];
  /** The chain's head, if these bytes land directly after the previous commit. */
  readonly head: Head;
}

const LINE_ENDING = "]\n";

// The envelope's keys are written in their canonical order, so only the data has to be sorted.
export function encodeEvent({ type, v, at, actor, session, key, facts, words }: EventParts): EncodedEvent {
  const factsText = facts === null ? "{}" : canonical(facts);
  const beforeId = `[{"actor":${JSON.stringify(actor)},"at":"${at}","data":${factsText},"id":"`;
  const afterId = `"${optional("key", key)}${optional("session", session)},"type":"${type}","v":${v}},\t`;
  const ending = Buffer.from(`["${nextSalt()}",${canonical(words)}]${LINE_ENDING}`);
  const digest = wordsDigest(
    new Uint8Array(ending.buffer, ending.byteOffset, ending.length - LINE_ENDING.length),
  );
  const bytes = Buffer.byteLength(beforeId) + ID_LENGTH + Buffer.byteLength(afterId) + ending.length;
  return { beforeId, afterId, ending, digest, bytes };
}

function optional(name: string, value: string | undefined): string {
  return value === undefined ? "" : `,"${name}":${JSON.stringify(value)}`;
}

/** The bytes of one write. They open with a line feed, which ends whatever a torn write left behind. */
export function encodeCommit(events: readonly EncodedEvent[], after: Head, firstId: string): EncodedCommit {
  const number = after.number + 1;
  const ids: string[] = [];
  let sealed = sealPreamble(after.seal, number, events.length);
  const bytes = Buffer.allocUnsafe(events.reduce((sum, event) => sum + event.bytes, 1 + MAX_SEAL_BYTES));
  let length = bytes.write("\n");
  let id = firstId;
  for (const event of events) {
    if (ids.length > 0) id = nextId(id);
    ids.push(id);
    const facts = event.beforeId + id + event.afterId;
    length += bytes.write(facts, length);
    bytes.set(event.ending, length);
    length += event.ending.length;
    sealed += `${facts}${event.digest}\n`;
  }
  const seal = sha256Hex(sealed);
  length += bytes.write(formatSeal({ seal, prev: after.seal, number, count: events.length }), length);
  return {
    bytes: bytes.subarray(0, length),
    ids,
    head: { number, seal, end: after.end + length, lastId: id },
  };
}
