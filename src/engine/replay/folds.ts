import { inspect } from "node:util";
import { decodeEvent, type LogName, type RecordedEvent } from "../../../projections/kernel/event.js";
import { applyEvent, type Projection, type Rows } from "../../../projections/kernel/projection.js";
import { sha256Hex } from "../log/digest.js";
import type { Line } from "../log/line.js";
import type { Commit } from "../log/scanner.js";
import { storedEvent } from "./decode.js";
import { schemaText } from "./schema-text.js";

/** Anything that is derived from one log, line by line: a projection, or an index of the engine's own. */
export interface Fold {
  readonly name: string;
  readonly log: LogName;
  /** Identifies the code. A fold without one is never snapshotted. */
  readonly revision: string | null;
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
    step: (rows, commit, line) => {
      const definition = projection.events.get(line.type);
      if (definition === undefined) return undefined;
      const event = decodeEvent(definition, storedEvent(commit, line));
      if (event instanceof Promise) return event.then((late) => apply(rows, late));
      apply(rows, event);
      return undefined;
    },
  };
}

function revisionOf({ revision, version, events, initial, key, evolve }: Projection): string | null {
  if (version === undefined) return revision ?? null;
  const types = [...events.values()].map(({ type, upcasters, schema, erased }) =>
    [type, ...upcasters, schemaText([schema, erased])].join("\n"),
  );
  // The source catches most forgotten version bumps.
  return sha256Hex([version, ...types, key, evolve, inspect(initial, { depth: null })].join("\n"));
}
