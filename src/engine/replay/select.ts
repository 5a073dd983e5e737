// Picks the events that a filter asks for out of commits.
import type { RecordedEvent } from "../../../projections/kernel/event.js";
import type { JsonRecord } from "../../../projections/kernel/json.js";
import type { Line } from "../log/line.js";
import { firstIdOf } from "../log/merge.js";
import type { Commit } from "../log/scanner.js";
import type { Catalog } from "./catalog.js";
import { type Decoded, decoded, storedEvent } from "./decode.js";
import { boundsOf, matcherOf, type ReadOptions } from "./filter.js";

/** A line that is parsed and decoded at most once, however many readers look at it. */
export class Entry {
  readonly commit: Commit;
  readonly line: Line;
  #stored: RecordedEvent | undefined;
  #decoded: Decoded | undefined;

  constructor(commit: Commit, line: Line) {
    this.commit = commit;
    this.line = line;
  }

  get stored(): RecordedEvent {
    this.#stored ??= storedEvent(this.commit, this.line);
    return this.#stored;
  }

  decoded(catalog: Catalog): Decoded {
    this.#decoded ??= decoded(catalog.get(this.line.type), this.stored, this.line.block.source);
    return this.#decoded;
  }
}

export function entriesOf(commits: readonly Commit[]): Entry[] {
  const entries: Entry[] = [];
  for (const commit of commits) for (const line of commit.lines) entries.push(new Entry(commit, line));
  return entries;
}

export class Selector {
  readonly options: ReadOptions;
  readonly #catalog: Catalog;
  readonly #matches: ReturnType<typeof matcherOf>;
  readonly #bounds: ReturnType<typeof boundsOf>;
  /** How the session stands in a line, so that the lines of others need no parsing. */
  readonly #session: Buffer | undefined;

  /** Refuses a bad filter. */
  constructor(catalog: Catalog, options: ReadOptions) {
    const { session } = options;
    this.options = options;
    this.#catalog = catalog;
    this.#matches = matcherOf(options);
    this.#bounds = boundsOf(options);
    this.#session = session === undefined ? undefined : Buffer.from(`,"session":${JSON.stringify(session)}`);
  }

  /** Whether no later commit can match. */
  endsBy(commit: Commit): boolean {
    return this.#bounds.at !== null && firstIdOf(commit) > this.#bounds.at;
  }

  /** Events of unknown type come as they are stored. */
  async select(entries: readonly Entry[]): Promise<RecordedEvent[]> {
    const { types, keepsForeign } = this.options;
    const events: RecordedEvent[] = [];
    for (const entry of entries) {
      if (!this.#mayMatch(entry)) continue;
      const { stored } = entry;
      let event: RecordedEvent | null;
      try {
        const decoding = entry.decoded(this.#catalog);
        event = decoding instanceof Promise ? await decoding : decoding;
      } catch (error) {
        if (this.#isOfAnotherStream(stored)) continue;
        throw error;
      }
      // A reader that names a type expects its shape, which another program's event of that name lacks.
      if (event === null && !stored.erased && types && !keepsForeign) continue;
      const given = event ?? { ...stored, undecoded: true };
      if (this.#matches(given)) events.push(given);
    }
    return events;
  }

  #mayMatch({ commit, line }: Entry): boolean {
    const { after, before } = this.#bounds;
    return (
      (this.options.types?.includes(line.type) ?? true) &&
      (this.#session === undefined || line.hasSession(this.#session)) &&
      (after === null || line.id > after) &&
      (before === null || line.id < before) &&
      !this.endsBy(commit)
    );
  }

  /** An event that cannot be decoded, as when a newer program wrote it, must not stop the readers of other streams. */
  #isOfAnotherStream(stored: RecordedEvent): boolean {
    const fields = Object.entries(this.options.where ?? {});
    const differs = ([name, value]: [string, unknown]): boolean => {
      const held = (stored.data as JsonRecord)[name];
      return typeof held === typeof value && held !== value;
    };
    return fields.some(differs) || !matcherOf({ ...this.options, where: undefined })(stored);
  }
}
