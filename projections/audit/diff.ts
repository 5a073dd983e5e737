// What a run of events changed in a projection, field by field, and which of them did it.
import type { RecordedEvent } from "../kernel/event.js";
import { distinct } from "../kernel/lists.js";
import { applyEvent, type Lookup, type Projection } from "../kernel/projection.js";

export interface StateChange {
  readonly projection: string;
  /** The entity's key. Empty for a projection with a single value. */
  readonly key: string;
  /** The path to the value. A list item is named by its id, if it has one. */
  readonly path: readonly string[];
  /** Absent for a value that was added. */
  readonly before?: unknown;
  /** Absent for a value that was removed. */
  readonly after?: unknown;
  /** The ids of the events that changed it, oldest first. */
  readonly events: readonly string[];
}

type Difference = Pick<StateChange, "path" | "before" | "after">;

/** The events that changed exactly this value, and those that changed something inside it. */
interface Causes {
  readonly here: string[];
  readonly inside: Map<string, Causes>;
}

/** A projection named `cairn.index.*` is only bookkeeping, unless it declares entities. */
export function hasEntities(projection: Projection): boolean {
  return Boolean(projection.entities?.length) || !projection.name.startsWith("cairn.index.");
}

/** `earlier` holds the projection's rows before the events, and is left as it is. */
export function changesIn(
  projection: Projection,
  earlier: Lookup<unknown>,
  events: readonly RecordedEvent[],
): StateChange[] {
  const later = new Map<string, unknown>();
  const causes = noCauses();
  const first = (key: string): unknown =>
    earlier.get(key) ?? (projection.kind === "single" ? projection.initial : undefined);
  const current = (key: string): unknown => (later.has(key) ? later.get(key) : first(key));
  const isEntity = (key: string): boolean =>
    projection.entities?.some(({ prefix }) => key.startsWith(prefix)) ?? true;
  for (const event of events.filter(({ type }) => projection.events.has(type))) {
    const set = (key: string, row: unknown): void => {
      const changed = isEntity(key) ? differences(current(key) ?? undefined, row ?? undefined, [key]) : [];
      for (const { path } of changed) causesAt(causes, path).at(-1)?.here.push(event.id);
      later.set(key, row);
    };
    // An index may change a row in place.
    const get =
      projection.apply === undefined ? current : (key: string): unknown => structuredClone(current(key));
    applyEvent(projection, { get, set }, event);
  }
  return [...later]
    .filter(([key]) => isEntity(key))
    .flatMap(([key, row]) =>
      differences(first(key), row ?? undefined, []).map((difference) => {
        const along = causesAt(causes, [key, ...difference.path]);
        const ids = [...along.flatMap(({ here }) => here), ...allWithin(along.at(-1) as Causes)];
        return { projection: projection.name, key, ...difference, events: distinct(ids).sort() };
      }),
    );
}

function differences(before: unknown, after: unknown, path: readonly string[]): Difference[] {
  if (before === after) return [];
  const [old, current] = [partsOf(before), partsOf(after)];
  if (old === null || current === null || Array.isArray(before) !== Array.isArray(after)) {
    const isSame = typeof before === "object" && JSON.stringify(before) === JSON.stringify(after);
    return isSame
      ? []
      : [{ path, ...(before !== undefined && { before }), ...(after !== undefined && { after }) }];
  }
  return distinct([...old.keys(), ...current.keys()]).flatMap((name) =>
    differences(old.get(name), current.get(name), [...path, name]),
  );
}

/** Null for a value that is compared whole. */
function partsOf(value: unknown): ReadonlyMap<string, unknown> | null {
  if (typeof value !== "object" || value === null) return null;
  if (value instanceof Map) return value;
  if (value instanceof Set) return new Map([...value].map((item) => [String(item), true]));
  if (!Array.isArray(value)) return new Map(Object.entries(value));
  return value.every((item) => typeof item?.id === "string")
    ? new Map(value.map((item) => [item.id, item]))
    : null;
}

function noCauses(): Causes {
  return { here: [], inside: new Map() };
}

/** The causes at each step of a path. */
function causesAt(root: Causes, path: readonly string[]): Causes[] {
  let causes = root;
  return path.map((step) => {
    const next = causes.inside.get(step) ?? noCauses();
    causes.inside.set(step, next);
    causes = next;
    return next;
  });
}

function allWithin({ here, inside }: Causes): string[] {
  return [...here, ...[...inside.values()].flatMap(allWithin)];
}
