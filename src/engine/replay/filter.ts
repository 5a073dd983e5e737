import { CairnError } from "../../../projections/kernel/errors.js";
import type { LogName, RecordedEvent } from "../../../projections/kernel/event.js";
import type { JsonRecord } from "../../../projections/kernel/json.js";
import { parseTime } from "../../../projections/kernel/time.js";
import { isId, lastIdAt } from "../log/ids.js";

/** An event's id, or a time as a Date or in ISO 8601. A time means the time of recording. */
export type Point = string | Date;

/** An event must meet every condition that is given. */
export interface EventFilter<Type extends string = string> {
  readonly types?: readonly Type[] | undefined;
  /** Defaults to the logs of `types`, and without types to `work`. */
  readonly log?: LogName | "all" | undefined;
  readonly actor?: string | undefined;
  readonly session?: string | undefined;
  /** Top-level fields of the data, and the value that each must have. */
  readonly where?: Readonly<Record<string, string | number | boolean | null>> | undefined;
  /** Bounds on when the event happened. Both are inclusive. */
  readonly since?: string | Date | undefined;
  readonly until?: string | Date | undefined;
}

export function timeOf(
  time: string | Date,
  name: string,
  hint = "Give a time such as 2027-01-02T10:00Z.",
): number {
  const timeMs = parseTime(time);
  if (timeMs === null) throw new CairnError("INVALID_INPUT", `${name}: cannot read "${time}".`, hint);
  return timeMs;
}

/** The highest id that a point includes. */
export function idOf(point: Point, name: string): string {
  if (typeof point === "string" && isId(point.toUpperCase())) return point.toUpperCase();
  return lastIdAt(timeOf(point, name, "Give a whole event id, or a time such as 2027-01-02T10:00Z."));
}

export function matcherOf(filter: EventFilter): (event: Omit<RecordedEvent, "id">) => boolean {
  const { types, actor, session } = filter;
  const [since, until] = (["since", "until"] as const).map((name) =>
    filter[name] === undefined ? undefined : new Date(timeOf(filter[name], name)).toISOString(),
  );
  const fields = Object.entries(filter.where ?? {});
  return (event) =>
    (types === undefined || types.includes(event.type)) &&
    (actor === undefined || event.actor === actor) &&
    (session === undefined || event.session === session) &&
    (since === undefined || event.at >= since) &&
    (until === undefined || event.at <= until) &&
    fields.every(([name, value]) => (event.data as JsonRecord | null)?.[name] === value);
}

export interface ReadOptions<Type extends string = string> extends EventFilter<Type> {
  /** Only events after this point. */
  readonly after?: Point | undefined;
  /** Only events before this point. With `reverse`, give the last id of one page to get the next. */
  readonly before?: Point | undefined;
  /** Only commits up to this point. A commit is never split. */
  readonly at?: Point | undefined;
  /** @internal Whether `types` also selects other programs' events under Cairn's names. */
  readonly keepsForeign?: boolean;
}

/** As ids. */
export function boundsOf(options: ReadOptions): Record<"after" | "before" | "at", string | null> {
  const bound = (name: "after" | "before" | "at"): string | null =>
    options[name] === undefined ? null : idOf(options[name], name);
  return { after: bound("after"), before: bound("before"), at: bound("at") };
}
