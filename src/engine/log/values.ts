// Values as text that gives them back exactly: JSON in its own key order, with a tag on what JSON lacks.

import type { ErrorCode } from "../../../projections/kernel/errors.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import type { JsonRecord } from "../../../projections/kernel/json.js";
import { findNonJson } from "./json.js";

const TAG = "$cairn";
const MAX_DEPTH = 500;

/** Facts that say how an event's data is stored: with tags, and with its erasable fields in the blob of this hash. */
export const TAGGED = "$cairn.tagged";
export const IN_BLOB = "$cairn.blob";

const REVIVERS: Readonly<Record<string, (value: never) => unknown>> = {
  undefined: () => undefined,
  number: Number,
  bigint: BigInt,
  Date: (time: number | null) => new Date(time ?? Number.NaN),
  Map: (entries: [unknown, unknown][]) => new Map(entries),
  Set: (items: unknown[]) => new Set(items),
  Buffer: (base64: string) => Buffer.from(base64, "base64"),
  Uint8Array: (base64: string) => new Uint8Array(Buffer.from(base64, "base64")),
  Object: (entries: [string, unknown][]) => Object.fromEntries(entries),
};

/** Refuses what would come back as something else, such as an instance of a class. `subject` names the value. */
export function encodeValue(root: unknown, subject: string): string {
  // Most values need no tag, and looking is far quicker than copying.
  const json = findNonJson(root, { allowsLoneSurrogates: true }) === null ? JSON.stringify(root) : null;
  return json === null || json.includes(`"${TAG}"`)
    ? JSON.stringify(withTags(root, subject, "INVALID_INPUT"))
    : json;
}

export function withTags(root: unknown, subject: string, code: ErrorCode): unknown {
  const path: (string | number)[] = [];
  const refuse = (problem: string): never => {
    const place = path.length === 0 ? "it" : path.slice(0, 8).join(".");
    const hint = "Give plain data. Dates, Maps, Sets, bigints and Uint8Arrays are kept too.";
    throw new CairnError(code, `${subject} cannot be stored: ${place} ${problem}.`, hint);
  };
  const tagged = (tag: string, value?: unknown): unknown => ({ [TAG]: tag, value });
  const inside = (value: unknown, step: string | number): unknown => {
    if (path.push(step) > MAX_DEPTH) refuse(`is circular, or nested more than ${MAX_DEPTH} deep`);
    const result = convert(value);
    path.pop();
    return result;
  };
  const convert = (value: unknown): unknown => {
    if (value === null || typeof value === "string" || typeof value === "boolean") return value;
    if (typeof value === "number") return Number.isFinite(value) ? value : tagged("number", String(value));
    if (typeof value === "bigint") return tagged("bigint", String(value));
    if (value === undefined) return tagged("undefined");
    if (typeof value !== "object") return refuse(`is a ${typeof value}`);
    if (Array.isArray(value)) return Array.from(value, inside);
    if (value instanceof Date) return tagged("Date", value.getTime());
    if (value instanceof Map) return tagged("Map", Array.from(value, inside));
    if (value instanceof Set) return tagged("Set", Array.from(value, inside));
    if (value instanceof Uint8Array)
      return tagged(Buffer.isBuffer(value) ? "Buffer" : "Uint8Array", Buffer.from(value).toString("base64"));
    if (Object.getPrototypeOf(Object.getPrototypeOf(value) ?? Object.prototype) !== null)
      return refuse(`is a ${value.constructor?.name || "class instance"}`);
    const present = Object.entries(value).filter(([, field]) => field !== undefined);
    const entries = present.map(([name, field]) => [name, inside(field, name)]);
    return Object.hasOwn(value, TAG) ? tagged("Object", entries) : Object.fromEntries(entries);
  };
  return convert(root);
}

export function decodeValue(json: string): unknown {
  return json.includes(`"${TAG}"`) ? JSON.parse(json, revive) : JSON.parse(json);
}

function revive(_: string, parsed: { readonly [TAG]?: string; readonly value?: never } | null): unknown {
  const tag = parsed?.[TAG];
  return tag !== undefined && Object.hasOwn(REVIVERS, tag) ? REVIVERS[tag]?.(parsed?.value as never) : parsed;
}

/** An event's data as it was given. Each field is tagged by itself, so that its name stays at the top. */
export function untagged({ [TAGGED]: isTagged, [IN_BLOB]: _, ...data }: JsonRecord): JsonRecord {
  if (isTagged === undefined) return data;
  return Object.fromEntries(
    Object.entries(data).map(([name, value]) => [name, decodeValue(JSON.stringify(value))]),
  );
}
