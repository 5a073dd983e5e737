import { sha256Hex } from "../../../engine/log/digest.js";

import { refusal } from "../../../platform/files.js";
import { lineEndOf } from "../../../platform/text-file.js";
import type { Piece } from "./piece.js";

/** Adds a paragraph. A file with no final line end is left without one, so that removal restores it exactly. */
export function withParagraph(text: string, paragraph: string): string {
  const end = lineEndOf(text);
  const lines = paragraph.replaceAll("\n", end);
  if (text === "") return lines + end;
  return text.endsWith("\n") ? text + end + lines + end : text + end + end + lines;
}

export function withoutParagraph(text: string, from: number, to: number): string {
  const [before, after] = [text.slice(0, from), text.slice(to)];
  const end = lineEndOf(text.slice(from, to));
  if (after === "") return before.replace(new RegExp(`(?:${end}){1,2}$`), "");
  return before.replace(/(?<=\n)\r?\n$/, "") + after.replace(/^\r?\n/, "");
}

interface Markers {
  readonly begin: string;
  readonly end: string;
}

/** Where the marked lines are, without the last one's line end. */
export function markedRange(path: string, text: string, { begin, end }: Markers): [number, number] | null {
  const [starts = [], ends = []] = [begin, end].map((marker) => [
    ...text.matchAll(new RegExp(String.raw`^${marker}[ \t]*$`, "gm")),
  ]);
  const [first, last] = [starts[0], ends[0]];
  if (starts.length + ends.length === 0) return null;
  if (first && last && starts.length + ends.length === 2 && first.index < last.index)
    return [first.index, last.index + last[0].length];
  throw refusal(path, `does not have one "${begin}" followed by one "${end}"`);
}

/** Git may check a file out with other line ends. */
function normalLineEnds(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

/** A formatter of Markdown may wrap the lines, space them out, or use another bullet. A heading may have any level. */
function normalMarkdown(text: string): string {
  return text
    .replace(/^[*+] /gm, "- ")
    .replace(/^#+ /gm, "# ")
    .replace(/\s+/g, " ")
    .trim();
}

/** Lines between two markers, at the end of the file. */
export function blockPiece(part: Piece["part"], path: string, markers: Markers, body: string): Piece {
  const block = [markers.begin, body, markers.end].join("\n");
  return {
    part,
    path,
    state: (text) => {
      const range = markedRange(path, text, markers);
      if (range === null) return "missing";
      const form = part === "instructions" ? normalMarkdown : normalLineEnds;
      return form(text.slice(...range)) === form(block) ? "installed" : "changed";
    },
    put: (text) => (markedRange(path, text, markers) === null ? withParagraph(text, block) : text),
    take: (text) => withoutParagraph(text, ...(markedRange(path, text, markers) as [number, number])),
  };
}

/** Of the plugins that earlier versions wrote, without the line that holds their command. */
const EARLIER_PLUGINS = ["ab3fa97e4bc27d3d9cf9e5f4f33252f59ce7293f0042370ec80d48e764b9e016"];

function isEarlierPlugin(text: string): boolean {
  return EARLIER_PLUGINS.includes(sha256Hex(normalLineEnds(text).replace(/^const \[program.*\n/m, "")));
}

/** A file that is all Cairn's, and says so in its first line. */
export function filePiece(path: string, command: readonly string[], content: string): Piece {
  const isOurs = (text: string): boolean => text.startsWith(content.slice(0, content.indexOf("\n")));
  return {
    part: "hooks",
    path,
    command,
    state: (text) => {
      if (normalLineEnds(text) === content) return "installed";
      return isEarlierPlugin(text) ? "incomplete" : isOurs(text) ? "changed" : "missing";
    },
    put: (text) => {
      if (isEarlierPlugin(text)) return content;
      if (text === "" || isOurs(text)) return text || content;
      throw refusal(path, "was not written by Cairn", "Rename it, then run this again.");
    },
    take: () => "",
  };
}
