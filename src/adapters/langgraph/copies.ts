// A saved copy of a message can detect changes and make new copies far faster than the serializer can.

import {
  AIMessage,
  AIMessageChunk,
  ChatMessage,
  HumanMessage,
  SystemMessage,
  ToolMessage,
} from "@langchain/core/messages";
import type { JsonRecord } from "../../../projections/kernel/json.js";

/** An object as it was at one time. A primitive is its own saved copy. */
class SavedCopy {
  constructor(
    readonly prototype: object,
    /** Null for an array. */
    readonly names: readonly string[] | null,
    readonly fields: readonly unknown[],
    /** Fields with symbol keys, by which LangChain recognises a message. */
    readonly marks: readonly (readonly [symbol, unknown])[],
  ) {}
}

/** Returned for a value that cannot be copied. It matches no value. */
export const NOT_COPYABLE = Symbol("not copyable");

const MAX_DEPTH = 64;
/** The classes whose whole state is in their own fields. */
const COPYABLE = new Set<unknown>(
  [Object, AIMessage, AIMessageChunk, ChatMessage, HumanMessage, SystemMessage, ToolMessage].map(
    ({ prototype }) => prototype,
  ),
);

export function saveCopy(value: unknown, depth = 0): unknown {
  if (typeof value === "function" || depth === MAX_DEPTH) return NOT_COPYABLE;
  if (typeof value !== "object" || value === null) return value;
  const prototype = Object.getPrototypeOf(value);
  const names = prototype === Array.prototype ? null : Object.keys(value);
  if (names !== null && (!COPYABLE.has(prototype) || names.includes("__proto__"))) return NOT_COPYABLE;
  const fields: unknown[] = [];
  for (const field of names === null ? (value as unknown[]) : Object.values(value)) {
    const saved = saveCopy(field, depth + 1);
    if (saved === NOT_COPYABLE) return NOT_COPYABLE;
    fields.push(saved);
  }
  const marks = Object.getOwnPropertySymbols(value).map((mark) => [mark, Reflect.get(value, mark)] as const);
  return new SavedCopy(prototype, names, fields, marks);
}

export function restoreCopy(saved: unknown): unknown {
  if (!(saved instanceof SavedCopy)) return saved;
  const { prototype, names, fields, marks } = saved;
  if (names === null) return fields.map(restoreCopy);
  const copy = prototype === Object.prototype ? {} : Object.create(prototype);
  for (let index = 0; index < names.length; index++)
    copy[names[index] as string] = restoreCopy(fields[index]);
  for (const [mark, field] of marks) copy[mark] = field;
  return copy;
}

/** It runs over a whole thread at each checkpoint, so it allocates nothing. */
export function matchesCopy(saved: unknown, value: unknown): boolean {
  if (!(saved instanceof SavedCopy)) return Object.is(saved, value);
  if (typeof value !== "object" || value === null || Object.getPrototypeOf(value) !== saved.prototype)
    return false;
  const { names, fields } = saved;
  let index = 0;
  if (names === null) {
    for (const item of value as unknown[]) if (!matchesCopy(fields[index++], item)) return false;
  } else {
    for (const name in value) {
      const field = (value as JsonRecord)[name];
      if (name !== names[index] || (field !== fields[index] && !matchesCopy(fields[index], field)))
        return false;
      index++;
    }
  }
  return index === fields.length;
}
