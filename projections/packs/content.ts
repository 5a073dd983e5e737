// A pack's bytes, by line. A line ends with a line feed, and is given back as it was stored.
import { CairnError, messageOf } from "../kernel/errors.js";

interface LineRange {
  /** Counted from 1. Both are included. */
  readonly first: number;
  readonly last: number;
}

const LINE_FEED = 10;
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const encoder = new TextEncoder();

/** Makes a pack's blob differ from a check's output with the same content, so cleaning one cannot delete the other. */
export const BLOB_HEADER: Uint8Array = encoder.encode("cairn pack\n");

/** Where the line that holds `start` ends, after its line feed. */
function endOfLine(content: Uint8Array, start: number): number {
  return content.indexOf(LINE_FEED, start) + 1 || content.length;
}

export function countLines(content: Uint8Array): number {
  let lines = 0;
  for (let start = 0; start < content.length; start = endOfLine(content, start)) lines++;
  return lines;
}

export function rangeOf(text: string): LineRange {
  const [, from, dash, to] = /^\s*(\d*)\s*(-|:|,|\.\.)?\s*(\d*)\s*$/.exec(text.trim().slice(0, 64)) ?? [];
  const first = Number(from || 1);
  const last = dash === undefined ? first : Number(to || Number.POSITIVE_INFINITY);
  if ((from || to) && (dash || !to) && first >= 1 && last >= first) return { first, last };
  throw new CairnError(
    "INVALID_INPUT",
    `lines: cannot read "${text}".`,
    "Count from 1, as in 10-20, 10- or 7.",
  );
}

export function lineRange(content: Uint8Array, { first, last }: LineRange): Uint8Array {
  const after = (offset: number, lines: number): number => {
    let end = offset;
    for (let line = 0; line < lines && end < content.length; line++) end = endOfLine(content, end);
    return end;
  };
  const start = after(0, first - 1);
  return content.subarray(start, Number.isFinite(last) ? after(start, last - first + 1) : content.length);
}

export function patternOf(source: string, ignoresCase: boolean): RegExp {
  try {
    return new RegExp(source, ignoresCase ? "i" : "");
  } catch (cause) {
    throw new CairnError(
      "INVALID_INPUT",
      `grep: ${messageOf(cause)}.`,
      "Put a backslash before a character that is meant as it is.",
    );
  }
}

/** As `grep -n` prints them: `12:` before a match, and `11-` before a line of context. */
export function matchingLines(
  content: Uint8Array,
  firstLine: number,
  pattern: RegExp,
  context: number,
): Uint8Array {
  const texts = decoder.decode(content).split("\n");
  if (texts.at(-1) === "") texts.pop();
  const matches = texts.map((text) => pattern.test(text.endsWith("\r") ? text.slice(0, -1) : text));
  const pieces: Uint8Array[] = [];
  let [previous, next] = [Number.NEGATIVE_INFINITY, matches.indexOf(true)];
  for (let line = 0, start = 0; line < texts.length; line++) {
    const end = endOfLine(content, start);
    if (line === next) [previous, next] = [line, matches.indexOf(true, line + 1)];
    if (line - previous <= context || (next !== -1 && next - line <= context))
      pieces.push(
        encoder.encode(`${firstLine + line}${line === previous ? ":" : "-"}`),
        content.subarray(start, end),
      );
    start = end;
  }
  const joined = new Uint8Array(pieces.reduce((sum, { length }) => sum + length, 0));
  let offset = 0;
  for (const piece of pieces) {
    joined.set(piece, offset);
    offset += piece.length;
  }
  return joined;
}
