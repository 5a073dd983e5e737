// A private copy of a message tells whether it has changed, and gives another, far faster than the serializer can.
import {
  AIMessage,
  AIMessageChunk,
  ChatMessage,
  HumanMessage,
  SystemMessage,
  ToolMessage,
} from "@langchain/core/messages";

type Fields = Record<string, unknown>;

/** An object as it was at one time. Anything else stands for itself. */
class Twin {
  constructor(
    readonly prototype: object,
    /** Null for an array. */
    readonly names: readonly string[] | null,
    readonly fields: readonly unknown[],
    /** A message is known by a field under a symbol. */
    readonly marks: readonly (readonly [symbol, unknown])[],
  ) {}
}

/** Stands for the twin of a value that has none. It equals nothing. */
export const NO_TWIN = Symbol("no twin");

const DEEPEST = 64;
/** Those whose whole state is in their own fields. */
const COPYABLE = new Set<unknown>(
  [Object, AIMessage, AIMessageChunk, ChatMessage, HumanMessage, SystemMessage, ToolMessage].map(
    ({ prototype }) => prototype,
  ),
);

export function twinOf(value: unknown, depth = 0): unknown {
  if (typeof value === "function" || depth === DEEPEST) return NO_TWIN;
  if (typeof value !== "object" || value === null) return value;
  const prototype = Object.getPrototypeOf(value);
  const names = prototype === Array.prototype ? null : Object.keys(value);
  if (names !== null && (!COPYABLE.has(prototype) || names.includes("__proto__"))) return NO_TWIN;
  const fields: unknown[] = [];
  for (const field of names === null ? (value as unknown[]) : Object.values(value)) {
    const twin = twinOf(field, depth + 1);
    if (twin === NO_TWIN) return NO_TWIN;
    fields.push(twin);
  }
  const marks = Object.getOwnPropertySymbols(value).map((mark) => [mark, Reflect.get(value, mark)] as const);
  return new Twin(prototype, names, fields, marks);
}

export function copyOf(twin: unknown): unknown {
  if (!(twin instanceof Twin)) return twin;
  const { prototype, names, fields, marks } = twin;
  if (names === null) return fields.map(copyOf);
  const copy = prototype === Object.prototype ? {} : Object.create(prototype);
  for (let index = 0; index < names.length; index++) copy[names[index] as string] = copyOf(fields[index]);
  for (const [mark, field] of marks) copy[mark] = field;
  return copy;
}

/** It runs over a whole thread at each checkpoint, so it allocates nothing. */
export function isTwin(twin: unknown, value: unknown): boolean {
  if (!(twin instanceof Twin)) return Object.is(twin, value);
  if (typeof value !== "object" || value === null || Object.getPrototypeOf(value) !== twin.prototype)
    return false;
  const { names, fields } = twin;
  let index = 0;
  if (names === null) {
    for (const item of value as unknown[]) if (!isTwin(fields[index++], item)) return false;
  } else {
    for (const name in value) {
      const field = (value as Fields)[name];
      if (name !== names[index] || (field !== fields[index] && !isTwin(fields[index], field))) return false;
      index++;
    }
  }
  return index === fields.length;
}
