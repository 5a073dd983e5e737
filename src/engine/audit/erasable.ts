// Finds what an erasure would remove, and what it would leave.

import {
  LOG_NAMES,
  type LogName,
  RESERVED_PREFIX,
  type RecordedEvent,
} from "../../../projections/kernel/event.js";
import type { JsonRecord } from "../../../projections/kernel/json.js";
import { slug } from "../../../projections/kernel/text.js";
import { type Erasure, isCorrectionChain } from "../log/corrections.js";
import { erasedEvent } from "../log/envelope.js";
import { asBuffer, type Line, SALT_BYTES } from "../log/line.js";
import type { Commit } from "../log/scanner.js";
import { logOf } from "../log/source.js";
import type { CorrectedStore } from "../replay/corrected.js";
import { storedEvent } from "../replay/decode.js";
import type { Journal } from "../replay/journal.js";
import { visitLines } from "../replay/lines.js";
import { holdsText } from "./encodings.js";
import { noSuchEvent } from "./event-id.js";

export interface ErasureMatch {
  readonly id: string;
  readonly type: string;
  readonly at: string;
  readonly actor: string;
}

export interface Target {
  readonly log: LogName;
  readonly match: ErasureMatch;
  readonly erasure: Erasure;
  /** The event as it will be stored afterwards. */
  readonly left: RecordedEvent;
}

export interface Erasable {
  readonly targets: readonly Target[];
  readonly blobs: readonly string[];
  /** Events whose facts hold the text, or cite the event. Facts are never erased. */
  readonly remaining: readonly ErasureMatch[];
}

/** The blobs that belong to an event, as a check's output does to its receipt. */
export type BlobsOf = (line: Line) => readonly string[];

const NO_WORDS_BYTES = SALT_BYTES + ",{}]".length;

/** The text as it is stored, inside a JSON string. */
export function storedForm(text: string): Buffer {
  return Buffer.from(JSON.stringify(text).slice(1, -1));
}

export async function erasableById({ corrected }: Journal, id: string, blobsOf: BlobsOf): Promise<Erasable> {
  const targets: Target[] = [];
  const remaining: ErasureMatch[] = [];
  let seal: string | undefined;
  const visit = (line: Line, commit: Commit): void => {
    if (line.id === id) seal = commit.seal;
    const cites = seal !== undefined && line.facts.includes(id) && line.type !== "event.erased";
    if (!(line.id === id || cites) || !hasContent(line, blobsOf)) return;
    // One of Cairn's events that cites it in the same commit is the rest of it, such as a receipt's failing tests.
    const isPart = line.id === id || (commit.seal === seal && line.type.startsWith(RESERVED_PREFIX));
    if (isPart) targets.push(targetOf(line, commit, blobsOf(line)));
    else remaining.push(matchOf(line, commit));
  };
  await visitLines(corrected, LOG_NAMES, visit, id);
  // Another program's chain may hold ids that do not rise.
  if (seal === undefined) await visitLines(corrected, LOG_NAMES, visit);
  if (seal === undefined) throw noSuchEvent(id);

  return withOwnBlobs(corrected, targets, remaining, blobsOf);
}

/** `isRelated` sees every event in order, and picks those that belong to the session without naming it. */
export async function erasableBySession(
  { corrected }: Journal,
  session: string,
  blobsOf: BlobsOf,
  isRelated: (event: RecordedEvent) => boolean,
): Promise<Erasable> {
  const targets: Target[] = [];
  await visitLines(corrected, LOG_NAMES, (line, commit) => {
    if (isCorrectionChain(commit.chain)) return;
    const event = storedEvent(commit, line);
    if ((isRelated(event) || event.session === session) && hasContent(line, blobsOf))
      targets.push(targetOf(line, commit, blobsOf(line)));
  });
  return withOwnBlobs(corrected, targets, [], blobsOf);
}

/** Two runs with the same output share a blob, which must stay for the one that is not erased. */
async function withOwnBlobs(
  corrected: CorrectedStore,
  targets: readonly Target[],
  citing: readonly ErasureMatch[],
  blobsOf: BlobsOf,
): Promise<Erasable> {
  const ids = new Set(targets.map(({ match }) => match.id));
  const blobs = new Set(targets.flatMap(({ erasure }) => erasure.blobs));
  const remaining = [...citing];
  if (blobs.size > 0) {
    await visitLines(corrected, LOG_NAMES, (line, commit) => {
      if (ids.has(line.id) || line.erasedDigest !== undefined) return;
      const shared = blobsOf(line).filter((hash) => blobs.has(hash));
      for (const hash of shared) blobs.delete(hash);
      if (shared.length > 0) remaining.push(matchOf(line, commit));
    });
  }
  const own = targets.map(({ erasure, ...target }) => ({
    ...target,
    erasure: { ...erasure, blobs: erasure.blobs.filter((hash) => blobs.has(hash)) },
  }));
  return { targets: own, blobs: [...blobs], remaining };
}

export async function erasableByText(
  { corrected, store }: Journal,
  text: string,
  blobsOf: BlobsOf,
): Promise<Erasable> {
  // A name that was typed for the text, such as an id, holds it in another spelling.
  const spellings = [text, slug(text)]
    .filter(Boolean)
    .map((spelling) => [spelling, storedForm(spelling)] as const);
  const blobs = new Set<string>();
  const held = new Set(await store.listBlobs());
  for (const hash of held) {
    const content = asBuffer((await store.getBlob(hash)) ?? new Uint8Array());
    if (holdsText(content.toString(), text)) blobs.add(hash);
  }

  const targets: Target[] = [];
  const remaining: ErasureMatch[] = [];
  const ofOthers = new Set<string>();
  await visitLines(corrected, LOG_NAMES, (line, commit) => {
    if (spellings.some(([spelling, stored]) => line.facts.includes(stored) && holds(factsOf(line), spelling)))
      remaining.push(matchOf(line, commit));
    if (line.erasedDigest !== undefined) return;
    // A blob that only another clone has cannot be searched, so it goes with its event.
    const own = blobsOf(line).filter((hash) => blobs.has(hash) || !held.has(hash));
    if (own.some((hash) => blobs.has(hash)) || holds(JSON.parse(line.words.toString())[1], text))
      targets.push(targetOf(line, commit, own));
    else for (const hash of own) ofOthers.add(hash);
  });
  const unshared = ({ erasure, ...target }: Target): Target => ({
    ...target,
    erasure: { ...erasure, blobs: erasure.blobs.filter((hash) => !ofOthers.has(hash)) },
  });
  return { targets: targets.map(unshared), blobs: [...blobs], remaining };
}

/** Top-level field names come from the event's type and are not searched. Nested keys may be a user's text. */
function holds(fields: object, text: string): boolean {
  return Object.values(fields).some((value) =>
    typeof value === "object" && value !== null
      ? holds(value, text) || (!Array.isArray(value) && Object.keys(value).some((key) => key.includes(text)))
      : value !== null && holdsText(String(value), text),
  );
}

function factsOf({ facts }: Line): JsonRecord {
  return JSON.parse(facts.toString("utf8", 1, facts.length - 2));
}

function hasContent(line: Line, blobsOf: BlobsOf): boolean {
  return line.erasedDigest === undefined && (line.words.length > NO_WORDS_BYTES || blobsOf(line).length > 0);
}

function matchOf(line: Line, commit: Commit): ErasureMatch {
  const { id, type, at, actor } = storedEvent(commit, line);
  return { id, type, at, actor };
}

function targetOf(line: Line, commit: Commit, blobs: readonly string[]): Target {
  const { chain } = commit;
  const place = { chain, offset: line.block.offset + line.start, bytes: line.end - line.start };
  return {
    log: logOf(chain),
    match: matchOf(line, commit),
    erasure: { event: line.id, digest: line.digest, ...place, blobs },
    left: erasedEvent(line.facts.toString(), line.type) as RecordedEvent,
  };
}

/** Without Cairn's definitions, an event owns every stored blob whose hash is among its facts. */
export async function blobsByHash({ store }: Journal): Promise<BlobsOf> {
  const stored = new Set(await store.listBlobs());
  return ({ facts, type }) =>
    stored.size === 0 || type === "event.erased"
      ? []
      : (facts.toString().match(/[0-9a-f]{64}/g) ?? []).filter((hash) => stored.has(hash));
}
