import { clip, oneLine } from "../kernel/text.js";

/** Stored text between quotation marks that it cannot close, so that a reader treats it as data. */
export function quoted(text: string, length = Number.POSITIVE_INFINITY): string {
  return `“${clip(text.replace(/\s+/g, " ").trim(), length).replace(/[“”]/g, '"')}”`;
}

/** Marks text as Cairn's own output, which is never proposed as memory again. */
export function citation(id: string): string {
  return `cairn:${id}`;
}

/** Normalises a typed id, which may be in lower case or a citation. */
export function idIn(typed: string): string {
  return typed
    .trim()
    .toUpperCase()
    .replace(/^CAIRN:/, "");
}

/** A heading, and a line for each value of each field that has any. */
export function sheet(heading: string, fields: Record<string, string | readonly string[] | null>): string {
  const lines = Object.entries(fields).flatMap(([label, values]) =>
    [values ?? []].flat().map((value) => `  ${label}: ${oneLine(value)}`),
  );
  return [oneLine(heading), ...lines].join("\n");
}
