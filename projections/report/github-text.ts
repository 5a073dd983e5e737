// Stored text in a GitHub comment. GitHub finds mentions and references after rendering, so escapes do not stop them.
import { clip, code, oneLine } from "../kernel/text.js";

const MAX_TEXT_LENGTH = 400;
/** Mentions, references to issues, links, emoji and formulas. None of them acts inside a code span. */
const ACTIVE = /[@`$]|#\w|:\/\/|www\.|gh-\d|:[\w+-]+:/i;
const ENTITIES: Readonly<Record<string, string>> = { "<": "&lt;", ">": "&gt;", "&": "&amp;" };

/** One line that renders as exactly this text, and notifies nobody. */
export function inert(text: string): string {
  const escaped = (word: string): string =>
    word.replace(/[<>&\\*_[\]|~#]/g, (mark) => ENTITIES[mark] ?? `\\${mark}`);
  return oneLine(clip(text, MAX_TEXT_LENGTH))
    .split(" ")
    .map((word) => (ACTIVE.test(word) ? code(word) : escaped(word)))
    .join(" ")
    .replace(/^[+=-]/, "\\$&")
    .replace(/^(\d+)([.)])(?= |$)/, "$1\\$2");
}

export function literal(text: string): string {
  return code(clip(text, MAX_TEXT_LENGTH).trim() || "…");
}
