import { deepStrictEqual } from "node:assert";
import { deserialize, serialize } from "node:v8";
import fc from "fast-check";
import { messageOf } from "../../../projections/kernel/errors.js";
import type { RecordedEvent } from "../../../projections/kernel/event.js";
import { applyEvent, type Projection } from "../../../projections/kernel/projection.js";
import { DAY_MS } from "../../../projections/kernel/time.js";
import { arbitraryHistory, type HistoryOptions } from "./arbitraries.js";

export interface LawOptions extends HistoryOptions {
  /** Runs of events to try in place of those that are made from the schemas. */
  readonly histories?: fc.Arbitrary<readonly RecordedEvent[]>;
  /** Defaults to 100. */
  readonly runs?: number;
  /** Defaults to 1, so that a run repeats. */
  readonly seed?: number;
}

type Table = Map<string, unknown>;

const YEAR_MS = 366 * DAY_MS;

/**
 * Checks that a projection takes any run of its events, is deterministic, changes nothing that it is given, and
 * survives a snapshot. A failure names the law, and the shortest run that breaks it.
 */
export function checkLaws(projection: Projection, options: LawOptions = {}): void {
  const {
    histories = arbitraryHistory([...projection.events.values()], options),
    runs = 100,
    seed = 1,
  } = options;
  const law = <Result>(name: string, check: () => Result): Result => {
    try {
      return check();
    } catch (cause) {
      throw new Error(`Projection "${projection.name}" ${name}: ${messageOf(cause)}`, { cause });
    }
  };
  const property = fc.property(histories, (history) => {
    const events = (): readonly RecordedEvent[] => copyOf(history) as readonly RecordedEvent[];
    const state = law("does not take every run of events", () => replay(projection, events()));
    law("changes what it is given", () => replay(watched(projection), events()));
    const replayLater = (): Table => aYearLater(() => replay(projection, events()));
    law("is not deterministic", () => deepStrictEqual(replayLater(), state));
    law("does not survive a snapshot", () => deepStrictEqual(replay(projection, events(), snapshot), state));
  });
  fc.assert(property, { numRuns: runs, seed, includeErrorInReport: true });
}

function replay(
  projection: Projection,
  events: readonly RecordedEvent[],
  afterEach = (rows: Table): Table => rows,
): Table {
  let rows: Table = new Map();
  for (const event of events.filter(({ type }) => projection.events.has(type))) {
    applyEvent(projection, rows, event);
    rows = afterEach(rows);
  }
  return rows;
}

/** Each row is serialized separately, as in a real snapshot. */
function snapshot(rows: Table): Table {
  return new Map([...rows].map(([key, row]) => [key, deserialize(serialize(row))]));
}

function watched(projection: Projection): Projection {
  return {
    ...projection,
    evolve: (state, event) => {
      const before = copyOf([state, event]);
      const next = projection.evolve(state, event);
      deepStrictEqual([state, event], before);
      return next;
    },
  };
}

/** Unlike `structuredClone`, this keeps classes and functions. The snapshot law reports their loss. */
function copyOf(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(copyOf);
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [key, copyOf(item)]));
  if (value instanceof Set || value instanceof Date || ArrayBuffer.isView(value))
    return structuredClone(value);
  const fields = Object.entries(value).map(([key, item]) => [key, copyOf(item)]);
  return Object.setPrototypeOf(Object.fromEntries(fields), Object.getPrototypeOf(value));
}

/** Two replays in one millisecond would not show a fold that reads the clock. */
function aYearLater<Result>(run: () => Result): Result {
  const RealDate = Date;
  const now = (): number => RealDate.now() + YEAR_MS;
  globalThis.Date = new Proxy(RealDate, {
    construct: (target, args) => Reflect.construct(target, args.length === 0 ? [now()] : args),
    get: (target, name) => (name === "now" ? now : Reflect.get(target, name)),
  });
  try {
    return run();
  } finally {
    globalThis.Date = RealDate;
  }
}
