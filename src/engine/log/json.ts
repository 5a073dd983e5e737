import sortedStringify from "fast-json-stable-stringify";
import { isPlainObject, type JsonRecord } from "../../../projections/kernel/json.js";
import { MAX_DATA_DEPTH } from "./limits.js";

export function isCount(value: unknown): boolean {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}

interface Leniency {
  readonly allowsLoneSurrogates: boolean;
}

/**
 * Finds the first thing in `value` that canonical JSON would change or drop, as ".path is what".
 * A property that is `undefined` counts as absent, as it does for an optional field.
 */
export function findNonJson(value: unknown, leniency: Leniency, depth = 0): string | null {
  switch (typeof value) {
    case "string":
      return leniency.allowsLoneSurrogates || value.isWellFormed() ? null : " holds a lone surrogate";
    case "number":
      return Number.isFinite(value) ? null : ` is ${value}`;
    case "boolean":
      return null;
    case "object":
      return value === null ? null : findInside(value, leniency, depth);
    default:
      return value === undefined ? " is undefined" : ` is a ${typeof value}`;
  }
}

function findInside(value: object, leniency: Leniency, depth: number): string | null {
  if (depth === MAX_DATA_DEPTH) return ` is circular, or nested more than ${MAX_DATA_DEPTH} deep`;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      const found = findNonJson(value[index], leniency, depth + 1);
      if (found !== null) return pathTo(`[${index}]`, found, depth);
    }
    return null;
  }
  if (!isPlainObject(value)) return ` is a ${value.constructor?.name ?? "class instance"}`;
  for (const key of Object.keys(value)) {
    if (!key.isWellFormed()) return " has a key with a lone surrogate";
    const found = value[key] === undefined ? null : findNonJson(value[key], leniency, depth + 1);
    if (found !== null) return pathTo(`.${key}`, found, depth);
  }
  return null;
}

const MAX_STEPS_SHOWN = 8;

function pathTo(step: string, rest: string, depth: number): string {
  return depth < MAX_STEPS_SHOWN ? step + rest : rest;
}

/** RFC 8785 text for a value that `findNonJson` has passed. The native encoder is far faster, but cannot sort. */
export function canonical(value: unknown): string {
  return isSorted(value) ? JSON.stringify(value) : sortedStringify(value);
}

function isSorted(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return true;
  if (Array.isArray(value)) return value.every(isSorted);
  let previous = "";
  for (const key in value) {
    if (key < previous || !isSorted((value as JsonRecord)[key])) return false;
    previous = key;
  }
  return true;
}
