// What the saver's events hold. These shapes are stored.
import type { Stored } from "../../../projections/runtime/stored.js";
import { PAYLOADS, threads } from "../../../projections/runtime/threads.js";
import { loadJson } from "../../operations/runtime/values.js";
import type { Journal } from "../../replay/journal.js";
import type { Format, Serialized } from "./codec.js";
import { type Edit, editsOf, textOf } from "./edits.js";

/** A channel's value, as edits of that channel's value in the checkpoint event `base`, or of nothing. */
export interface Edited extends Format {
  readonly base: string | null;
  readonly edits: readonly Edit[];
  /** About how much must be read to get the text. */
  readonly weight: number;
}

/** A string is the id of an earlier checkpoint event, whose own value of the channel is the same. */
export type Value = Edited | string;

export interface CheckpointPayload {
  /** Without its values. */
  readonly checkpoint: Serialized;
  readonly metadata: Serialized;
  readonly channels: readonly (readonly [channel: string, value: Value])[];
}

export interface WritesPayload {
  readonly task: string;
  readonly path: string;
  readonly writes: readonly (readonly [channel: string, index: number, value: Value])[];
}

/** A channel's value, and the checkpoint event that holds it. */
export interface Known {
  readonly event: string;
  readonly serialized: Serialized;
  readonly weight: number;
}

/** A text this short costs less to repeat than to look up. */
const SHORTEST_SHARED = 200;
const WEIGHT_OF_A_LINK = 100;
/** A value is stored whole again once its edits weigh this many times as much, so reading it stays in proportion. */
const MOST_WEIGHT = 4;

export function valueFor({ type, encoding, text }: Serialized, known: Known | undefined): Value {
  const whole = { type, encoding, base: null, edits: [text], weight: text.length };
  const base = known?.serialized;
  if (!known || base?.type !== type || base.encoding !== encoding || text.length < SHORTEST_SHARED)
    return whole;
  if (base.text === text) return known.event;
  const edits = editsOf(base.text, text);
  const size = JSON.stringify(edits).length;
  const weight = known.weight + size + WEIGHT_OF_A_LINK;
  return size < text.length && weight < MOST_WEIGHT * text.length
    ? { ...whole, base: known.event, edits, weight }
    : whole;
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
  async resolve(event: string, channel: string, value: Value): Promise<Known> {
    const versions = typeof value === "string" ? [] : [value];
    for (let next = typeof value === "string" ? value : value.base; next !== null; ) {
      if (!this.#parsed.has(next)) await this.#fetchChain(next, channel);
      const version = this.#versionIn(next, channel);
      versions.push(version);
      next = version.base;
    }
    const { type, encoding, weight } = versions[0] as Edited;
    const text = textOf(versions.map(({ edits }) => edits));
    return { event: typeof value === "string" ? value : event, serialized: { type, encoding, text }, weight };
  }

  #versionIn(event: string, channel: string): Edited {
    return (this.#parsed.get(event) as CheckpointPayload).channels.find(
      ([name]) => name === channel,
    )?.[1] as Edited;
  }

  /** Follows the bases in one look at the index, as far as the first that is in a blob. */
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
