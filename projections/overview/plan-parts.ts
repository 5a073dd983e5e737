// Cuts a plan's text into parts that a brief can keep or leave out.

export interface Part {
  readonly kind: "heading" | "code" | "text";
  text: string;
  /** The part that it cannot be read without: its heading, or the start of its list, table or code. */
  readonly parent: Part | null;
}

interface Line {
  text: string;
  readonly isCode: boolean;
}

export const MAX_PART_LENGTH = 350;

/** A Markdown heading, or a tag on a line of its own, which some plans use instead. */
const HEADING = /^(?:(#{1,6}) |<\w+>$)/;
/** A line between sections or under a table's head, and a closing tag. */
const DECORATION = /^(?:[-*_|:= ]{3,}|<\/\w+>)$/;
/** How a line begins that does not go on from the one above. */
const OWN_LINE = /^\s*(?:[-*+>|#<@$]|\d+[.)] |[\w-]+:)/;
/** An indented line, a table's row, or a sentence that is about the one before it. */
const REFERS_BACK = /^(?:[\s|]|(?:This|These|That|Those|It|They)\b)/;
/** A shorter line was ended on purpose. */
const WRAP_WIDTH = 60;

export function partsOf(text: string): Part[] {
  const parts: Part[] = [];
  const headings: { level: number; part: Part }[] = [];
  // The first part of the paragraph, list, table or code that is being read.
  let opening: Part | null = null;
  for (const { text: line, isCode } of linesOf(text).flatMap(inSentences)) {
    const heading = isCode ? null : HEADING.exec(line);
    const last = parts.at(-1) as Part;
    if (heading !== null) {
      const level = heading[1]?.length ?? 2;
      while ((headings.at(-1)?.level ?? 0) >= level) headings.pop();
      parts.push({ kind: "heading", text: line, parent: headings.at(-1)?.part ?? null });
      headings.push({ level, part: parts.at(-1) as Part });
      opening = null;
    } else if (line === "") {
      if (!isCode && opening !== null && !leadsIn(last.text)) opening = null;
    } else if (
      opening !== null &&
      last.text.length + line.length < MAX_PART_LENGTH &&
      (isCode || !/^[\w-]+:$/.test(line))
    ) {
      last.text += `\n${line}`;
    } else {
      const above = headings.at(-1)?.part ?? null;
      const isBound =
        opening !== null &&
        (isCode || REFERS_BACK.test(line) || leadsIn(opening.text.split("\n")[0] as string));
      parts.push({ kind: isCode ? "code" : "text", text: line, parent: isBound ? last : above });
      opening ??= parts.at(-1) as Part;
    }
  }
  return parts;
}

function leadsIn(line: string): boolean {
  return /[:：]\**$/.test(line.slice(-3));
}

/** Without what only costs room: wrapping, padding and decoration. Code stays as written. */
function linesOf(text: string): Line[] {
  const lines: Line[] = [];
  let isFenced = false;
  let isWrapped = false;
  for (const written of text.split("\n").map((line) => line.trimEnd())) {
    const isFence = /^\s*(?:```|~~~)/.test(written);
    const isCode: boolean = isFenced || isFence || /^ {4}[^-*+\d]/.test(written);
    isFenced = isFenced !== isFence;
    const line = isCode ? written : written.replace(/(?<=\S) {2,}/g, " ");
    if (isWrapped && !isCode && line !== "" && !OWN_LINE.test(line))
      (lines.at(-1) as Line).text += ` ${line.trim()}`;
    else if (isCode || !DECORATION.test(line)) lines.push({ text: line, isCode });
    isWrapped = !isCode && line.length > WRAP_WIDTH && !DECORATION.test(line) && !/^[#|<]/.test(line);
  }
  return lines;
}

/** A long paragraph is cut between sentences. */
function inSentences(line: Line): Line[] {
  if (line.isCode || line.text.length <= MAX_PART_LENGTH) return [line];
  const pieces: Line[] = [];
  for (const sentence of line.text.split(/(?<=[.!?] (?=[\p{Lu}`])|。)/u)) {
    const last = pieces.at(-1);
    if (last !== undefined && last.text.length + sentence.length <= MAX_PART_LENGTH) last.text += sentence;
    else pieces.push({ text: sentence, isCode: false });
  }
  return pieces.map(({ text }) => ({ text: text.trimEnd(), isCode: false }));
}
