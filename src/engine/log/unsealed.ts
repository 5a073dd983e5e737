// Looks at a chain's lines without their seals. What it finds is a hint, which a scan must confirm.
import { CLOSE_BRACKET, LINE_FEED, Line, SALT_BYTES, TAB } from "./line.js";

const ERASED_WORDS = /^\["([\w-]{43})",0/;

/** The whole lines that look like events. */
export function* unsealedLines(bytes: Buffer): Generator<Line> {
  for (let start = 0, end = bytes.indexOf(LINE_FEED); end !== -1; end = bytes.indexOf(LINE_FEED, start)) {
    const tab = bytes[end - 1] === CLOSE_BRACKET ? bytes.subarray(start, end).indexOf(TAB) : -1;
    if (tab !== -1) yield new Line({ bytes, offset: 0 }, start, start + tab, end);
    start = end + 1;
  }
}

/** The digest that stands in place of the line's words, if they were overwritten. */
export function digestLeftIn({ words }: Line): string | undefined {
  return ERASED_WORDS.exec(words.toString("latin1", 0, SALT_BYTES + 2))?.[1];
}
