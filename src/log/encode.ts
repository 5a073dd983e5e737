// An event line:  [FACTS,<TAB>["<salt>",WORDS]]
import canonical from "fast-json-stable-stringify";
import { nextSalt, sha256Hex, wordsDigest } from "./digest.js";
import { ID_LENGTH, nextId } from "./ids.js";
import type { JsonObject } from "./json.js";
import { formatSeal, type Head, sealPreamble } from "./seal.js";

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
  readonly words: string;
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
  const salted = `["${nextSalt()}",${canonical(words)}]`;
  const digest = wordsDigest(salted);
  const bytes = Buffer.byteLength(beforeId) + Buffer.byteLength(afterId) + Buffer.byteLength(salted);
  return { beforeId, afterId, words: salted, digest, bytes: bytes + ID_LENGTH + LINE_ENDING.length };
}

function optional(name: string, value: string | undefined): string {
  return value === undefined ? "" : `,"${name}":${JSON.stringify(value)}`;
}

/** The bytes of one write. They open with a line feed, which ends whatever a torn write left behind. */
export function encodeCommit(events: readonly EncodedEvent[], after: Head, firstId: string): EncodedCommit {
  const number = after.number + 1;
  const ids: string[] = [];
  let sealed = sealPreamble(after.seal, number, events.length);
  let lines = "\n";
  let id = firstId;
  for (const event of events) {
    if (ids.length > 0) id = nextId(id);
    ids.push(id);
    const facts = event.beforeId + id + event.afterId;
    sealed += `${facts}${event.digest}\n`;
    lines += facts + event.words + LINE_ENDING;
  }
  const seal = sha256Hex(sealed);
  const bytes = Buffer.from(lines + formatSeal({ seal, prev: after.seal, number, count: events.length }));
  return { bytes, ids, head: { number, seal, end: after.end + bytes.length, lastId: id } };
}
