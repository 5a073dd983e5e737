// What the saver's events hold. These shapes are stored.
import type { Stored } from "../../../projections/runtime/stored.js";
import { PAYLOADS, threads } from "../../../projections/runtime/threads.js";
import type { Journal } from "../../engine/replay/journal.js";
import { loadJson } from "../../features/runtime/values.js";
import type { PayloadFormat, Serialized } from "./codec.js";
import { editsOfParts, editsText, type JsonEdit, lengthOfAll } from "./edits.js";

/** A channel's value, as edits of that channel's value in the checkpoint event `base`, or of nothing. */
interface Edited extends PayloadFormat {
  readonly base: string | null;
  readonly edits: readonly JsonEdit[];
  /** About how much must be read to get the text. */
  readonly weight: number;
}

/** A string is the id of an earlier checkpoint event, whose own value of the channel is the same. */
export type PayloadValue = Edited | string;

export interface CheckpointPayload {
  /** Without its values. */
  readonly checkpoint: Serialized;
  readonly metadata: Serialized;
  readonly channels: readonly (readonly [channel: string, value: PayloadValue])[];
}

export interface WritesPayload {
  readonly task: string;
  readonly path: string;
  readonly writes: readonly (readonly [channel: string, index: number, value: PayloadValue])[];
}

/** A channel's value, and the checkpoint event that holds it. */
export interface Known {
  readonly event: string;
  readonly serialized: Serialized;
  readonly weight: number;
}

/** A text this short costs less to repeat than to look up. */
export const MIN_SHARED_LENGTH = 200;
const WEIGHT_OF_A_LINK = 100;
/** A value is stored whole again once its edits weigh this many times as much, so reading it stays in proportion. */
const MAX_WEIGHT = 4;

export function valueFor({ type, encoding, parts }: Serialized, known: Known | undefined): PayloadValue {
  const length = lengthOfAll(parts);
  const base = known?.serialized;
  if (known && base?.type === type && base.encoding === encoding && length >= MIN_SHARED_LENGTH) {
    const edits = editsOfParts(base.parts, parts);
    const isSame = length === lengthOfAll(base.parts) && edits.every((edit) => typeof edit !== "string");
    if (isSame) return known.event;
    const size = JSON.stringify(edits).length;
    const weight = known.weight + size + WEIGHT_OF_A_LINK;
    if (size < length && weight < MAX_WEIGHT * length)
      return { type, encoding, base: known.event, edits, weight };
  }
  return { type, encoding, base: null, edits: [parts.join("")], weight: length };
}

/** Reads payloads for one call, each at most once. */
export class Payloads {
  readonly #journal: Journal;
  readonly #parsed = new Map<string, unknown>();

  constructor(journal: Journal) {
    this.#journal = journal;
  }

  async parse<Payload>(event: string, stored: Stored): Promise<Payload> {
    if (!this.#parsed.has(event))
      this.#parsed.set(
        event,
        JSON.parse(await loadJson(this.#journal, stored, `The graph's state in event ${event}`)),
      );
    return this.#parsed.get(event) as Payload;
  }

  /** `event` holds `value`. */
  async resolve(event: string, channel: string, value: PayloadValue): Promise<Known> {
    const isLink = typeof value === "string";
    const versions = isLink ? [] : [value];
    for (let next = isLink ? value : value.base; next !== null; ) {
      if (!this.#parsed.has(next)) await this.#fetchChain(next, channel);
      const version = this.#versionIn(next, channel);
      versions.push(version);
      next = version.base;
    }
    const { type, encoding, weight } = versions[0] as Edited;
    const parts = [editsText(versions.map(({ edits }) => edits))];
    return { event: isLink ? value : event, serialized: { type, encoding, parts }, weight };
  }

  #versionIn(event: string, channel: string): Edited {
    return (this.#parsed.get(event) as CheckpointPayload).channels.find(
      ([name]) => name === channel,
    )?.[1] as Edited;
  }

  /** Follows the bases in one query of the index, up to the first that is stored in a blob. */
  async #fetchChain(first: string, channel: string): Promise<void> {
    const stop = await this.#journal.query({ threads }, (states) => {
      for (let event: string | null = first; event !== null; event = this.#versionIn(event, channel).base) {
        const stored = PAYLOADS.get(states.threads, event) ?? { json: null, blob: null };
        if (stored.json === null) return { event, stored };
        if (!this.#parsed.has(event)) this.#parsed.set(event, JSON.parse(stored.json));
      }
      return null;
    });
    if (stop !== null) await this.parse(stop.event, stop.stored);
  }
}
