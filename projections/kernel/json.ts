// Agents' formats are not stable, so these return null or an empty value when the type is wrong.

export type JsonRecord = Readonly<Record<string, unknown>>;

export function isObject(value: unknown): value is JsonRecord {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isPlainObject(value: unknown): value is JsonRecord {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function objectOf(value: unknown): JsonRecord {
  return isObject(value) ? value : {};
}

export function objectsOf(value: unknown): JsonRecord[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

/** Null for blank text too. */
export function textOf(value: unknown): string | null {
  return typeof value === "string" && /\S/.test(value) ? value : null;
}

export function integerOf(value: unknown): number | null {
  return Number.isSafeInteger(value) ? (value as number) : null;
}

/** A message's text, whether it is a string or a list of parts. */
export function contentOf(value: unknown): string {
  if (typeof value === "string") return value;
  return objectsOf(Array.isArray(value) ? value : [value])
    .flatMap(({ text }) => (typeof text === "string" ? text : []))
    .join("\n");
}

/** Null unless the text is JSON. Any number of byte order marks may come before it. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch {
    return null;
  }
}

export function parseObject(text: string): JsonRecord | null {
  return text.trimStart().startsWith("{") ? (parseJson(text) as JsonRecord | null) : null;
}

/** An object, or the JSON text of one. */
export function unpacked(value: unknown): JsonRecord {
  return typeof value === "string" ? (parseObject(value) ?? {}) : objectOf(value);
}
