import { CairnError } from "../../../projections/kernel/errors.js";
import {
  type Draft,
  type EventDefinition,
  LOG_NAMES,
  type LogName,
  type NewEvent,
} from "../../../projections/kernel/event.js";
import { suggest } from "../../../projections/kernel/nearest.js";
import type { EventFilter } from "./filter.js";
import type { Fold } from "./folds.js";
import { isBuiltIn } from "./stored-form.js";
import { fieldIndex } from "./streams.js";

/** The types of event that a reader or writer knows. */
export class Catalog {
  readonly #definitions = new Map<string, EventDefinition>();

  readonly #indexes = new Map<string, Fold>();

  constructor(definitions: Iterable<EventDefinition>) {
    for (const definition of definitions) {
      if ((this.#definitions.get(definition.type) ?? definition) !== definition) {
        throw new CairnError(
          "INVALID_DEFINITION",
          `The event type "${definition.type}" is already defined, by Cairn or by another of these events.`,
          "Give it another type, or open the ledger with cairnlog/core, which has no events of its own.",
        );
      }
      this.#definitions.set(definition.type, definition);
    }
  }

  get(type: string): EventDefinition | undefined {
    return this.#definitions.get(type);
  }

  /** Null unless one of the log's types declares it. */
  indexOf(log: LogName, field: string): Fold | null {
    const name = `${log} ${field}`;
    if (!this.#indexes.has(name)) {
      const own = new Map([...this.#definitions].filter(([, one]) => one.log === log && !isBuiltIn(one)));
      if ([...own.values()].some(({ index }) => index.includes(field)))
        this.#indexes.set(name, fieldIndex(log, field, own));
    }
    return this.#indexes.get(name) ?? null;
  }

  draftsOf(events: readonly NewEvent[]): Draft[] {
    if (!Array.isArray(events)) {
      throw new CairnError("INVALID_INPUT", "The events are not a list.", "Pass [{ type, data }].");
    }
    return events.map((event: NewEvent | undefined) => {
      const definition = event && this.get(event.type);
      if (event && definition) return { definition, event, isKeyOfSession: true };
      const type = String(event?.type);
      throw new CairnError(
        "INVALID_EVENT",
        `Events of type "${type}" cannot be appended here. Nothing was recorded.`,
        `Pass its definition in openLedger({ events }). ${suggest(type, [...this.#definitions.keys()])}`,
      );
    });
  }

  /** The logs that a filter has to read. A type that is not known here could be in either. */
  logsFor({ log, types }: EventFilter): readonly LogName[] {
    if (log === "all") return LOG_NAMES;
    if (log !== undefined && !LOG_NAMES.includes(log)) {
      throw new CairnError("INVALID_INPUT", `There is no log "${log}".`, 'Use "work", "activity" or "all".');
    }
    if (log !== undefined || types === undefined) return [log ?? "work"];
    return LOG_NAMES.filter((name) => types.some((type) => (this.get(type)?.log ?? name) === name));
  }
}
