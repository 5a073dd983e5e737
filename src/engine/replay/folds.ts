import { inspect } from "node:util";
import { CairnError } from "../../../projections/kernel/errors.js";
import type { EventDefinition, LogName, RecordedEvent } from "../../../projections/kernel/event.js";
import { isObject } from "../../../projections/kernel/json.js";
import {
  applyEvent,
  failsByKey,
  type Projection,
  type Rows,
} from "../../../projections/kernel/projection.js";
import { sha256Hex } from "../log/digest.js";
import type { Line } from "../log/line.js";
import type { Commit } from "../log/scanner.js";
import { decoded, storedEvent } from "./decode.js";
import { schemaText } from "./schema-text.js";

/** Anything that is derived from one log, line by line: a projection, or an index of the engine's own. */
export interface Fold {
  readonly name: string;
  readonly log: LogName;
  /** Identifies the code. A fold without one is never snapshotted. */
  readonly revision: string | null;
  /** The events whose erasable fields it reads: those of these types, those with a key, or all. */
  readonly wordsOf: readonly string[] | "keyed" | "all";
  /** Whether a row never changes once it is set, and is JSON. Such a fold can be checked without holding its rows. */
  readonly isWriteOnce?: boolean;
  /** Returns a promise only when it has to wait, which keeps `await` out of the usual loop. */
  step(rows: Rows<unknown>, commit: Commit, line: Line): Promise<void> | undefined;
}

const folds = new WeakMap<Projection, Fold>();

/** The same projection gives the same fold, and so the same live view. */
export function foldOf(projection: Projection): Fold {
  const fold = folds.get(projection) ?? newFold(projection);
  folds.set(projection, fold);
  return fold;
}

function newFold(projection: Projection): Fold {
  const apply = (rows: Rows<unknown>, event: RecordedEvent | null): void => {
    if (event !== null) applyEvent(projection, rows, event);
  };
  return {
    name: projection.name,
    log: projection.log,
    revision: revisionOf(projection),
    wordsOf: [...projection.events.keys()],
    step: (rows, commit, line) => {
      const definition = projection.events.get(line.type);
      if (definition === undefined) return undefined;
      const stored = storedEvent(commit, line);
      try {
        const event = decoded(definition, stored, line.block.source);
        if (event instanceof Promise)
          return event.then(
            (late) => apply(rows, late),
            (error) => failKeys(projection, rows, stored, error),
          );
        apply(rows, event);
      } catch (error) {
        failKeys(projection, rows, stored, error);
      }
      return undefined;
    },
  };
}

/** An event that cannot be read, as a newer program's, costs only its own entities, if it still says which they are. */
function failKeys(projection: Projection, rows: Rows<unknown>, stored: RecordedEvent, error: unknown): void {
  const isUnreadable = error instanceof CairnError && error.code === "EVENT_UNREADABLE";
  if (!isUnreadable || !failsByKey(projection) || rows.fail === undefined) throw error;
  // A key made from a field that has been renamed would name the wrong entity.
  const strict = (value: unknown): unknown => {
    if (value === undefined) throw error;
    return isObject(value)
      ? new Proxy(value, { get: (fields, name) => strict(fields[name as string]) })
      : value;
  };
  let keys: unknown[];
  try {
    keys = [projection.key({ ...stored, data: strict(stored.data) })].flat();
  } catch {
    throw error;
  }
  if (!keys.every((key) => typeof key === "string" && !key.includes("[object "))) throw error;
  for (const key of keys) rows.fail(key as string, error);
}

/** Changes with anything that decides how a stored event is read. */
export function definitionText(definition: EventDefinition): string {
  const { type, upcasters, schema, erased } = definition;
  return [type, ...upcasters, schemaText([schema, erased])].join("\n");
}

function revisionOf({ revision, version, events, initial, key, evolve }: Projection): string | null {
  if (version === undefined) return revision ?? null;
  const types = [...events.values()].map(definitionText);
  // The source catches most forgotten version bumps.
  return sha256Hex([version, ...types, key, evolve, inspect(initial, { depth: null })].join("\n"));
}
