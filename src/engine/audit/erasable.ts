// Finds what an erasure would remove, and what it would leave.
import { LOG_NAMES, type LogName } from "../../../projections/kernel/event.js";
import type { Erasure } from "../log/corrections.js";
import { asBuffer, type Line, SALT_BYTES } from "../log/line.js";
import type { Commit } from "../log/scanner.js";
import { logOf } from "../log/source.js";
import { storedEvent } from "../replay/decode.js";
import type { Journal } from "../replay/journal.js";
import { visitLines } from "../replay/lines.js";
import { noSuchEvent } from "./event-id.js";

export interface ErasureMatch {
  readonly id: string;
  readonly type: string;
  readonly at: string;
  readonly actor: string;
}

interface Target {
  readonly log: LogName;
  readonly match: ErasureMatch;
  readonly erasure: Erasure;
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
  let exists = false;
  await visitLines(corrected, LOG_NAMES, (line, commit) => {
    const isTarget = line.id === id;
    exists ||= isTarget;
    const isRelated = isTarget || (exists && line.facts.includes(id) && line.type !== "event.erased");
    if (!isRelated || !hasContent(line, blobsOf)) return;
    if (isTarget) targets.push(targetOf(line, commit, blobsOf(line)));
    else remaining.push(matchOf(line, commit));
  });
  if (!exists) throw noSuchEvent(id);

  // Two runs with the same output share a blob, which must stay for the one that is not erased.
  const blobs = new Set(targets.flatMap(({ erasure }) => erasure.blobs));
  if (blobs.size > 0) {
    await visitLines(corrected, LOG_NAMES, (line, commit) => {
      if (line.id === id || line.erasedDigest !== undefined) return;
      const shared = blobsOf(line).filter((hash) => blobs.has(hash));
      for (const hash of shared) blobs.delete(hash);
      if (shared.length > 0) remaining.push(matchOf(line, commit));
    });
  }
  const own = targets.map((target) => ({ ...target, erasure: { ...target.erasure, blobs: [...blobs] } }));
  return { targets: own, blobs: [...blobs], remaining };
}

export async function erasableByText(
  { corrected, store }: Journal,
  text: string,
  blobsOf: BlobsOf,
): Promise<Erasable> {
  const stored = storedForm(text);
  const blobs = new Set<string>();
  const held = new Set(await store.listBlobs());
  for (const hash of held) {
    const content = asBuffer((await store.getBlob(hash)) ?? new Uint8Array());
    if (content.includes(text) || content.includes(stored)) blobs.add(hash);
  }

  const targets: Target[] = [];
  const remaining: ErasureMatch[] = [];
  const ofOthers = new Set<string>();
  await visitLines(corrected, LOG_NAMES, (line, commit) => {
    const { facts, words } = line;
    if (facts.includes(stored) && holds(JSON.parse(facts.toString("utf8", 1, facts.length - 2)), text))
      remaining.push(matchOf(line, commit));
    if (line.erasedDigest !== undefined) return;
    // A blob that only another clone has cannot be searched, so it goes with its event.
    const own = blobsOf(line).filter((hash) => blobs.has(hash) || !held.has(hash));
    const isInFields = (): boolean =>
      words.includes(stored, SALT_BYTES) && holds(JSON.parse(words.toString())[1], text);
    if (own.some((hash) => blobs.has(hash)) || isInFields()) targets.push(targetOf(line, commit, own));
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
      : value !== null && String(value).includes(text),
  );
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
