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

/** Stands for the copy of a value that has none. It equals nothing. */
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
  if (prototype === Array.prototype) {
    const items: unknown[] = [];
    for (const item of value as unknown[])
      if (items[items.push(twinOf(item, depth + 1)) - 1] === NO_TWIN) return NO_TWIN;
    return items;
  }
  if (!COPYABLE.has(prototype) || Object.hasOwn(value, "__proto__")) return NO_TWIN;
  const twin: Fields =
    prototype === Object.prototype ? { ...value } : Object.assign(Object.create(prototype), value);
  for (const name of Object.keys(twin)) {
    const field = twinOf(twin[name], depth + 1);
    if (field === NO_TWIN) return NO_TWIN;
    twin[name] = field;
  }
  return twin;
}

export function isTwin(twin: unknown, value: unknown): boolean {
  if (typeof twin !== "object" || twin === null) return Object.is(twin, value);
  if (
    typeof value !== "object" ||
    value === null ||
    Object.getPrototypeOf(twin) !== Object.getPrototypeOf(value)
  )
    return false;
  if (Array.isArray(twin)) {
    const items = value as unknown[];
    return twin.length === items.length && twin.every((item, index) => isTwin(item, items[index]));
  }
  const [names, others] = [Object.keys(twin), Object.keys(value)];
  return (
    names.length === others.length &&
    names.every(
      (name, index) => name === others[index] && isTwin((twin as Fields)[name], (value as Fields)[name]),
    )
  );
}
