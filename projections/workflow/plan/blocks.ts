// Markdown as a tree of headings, list items and prose, with the lines that agents use as headings.
import { Lexer, type Token, type Tokens } from "marked";
import { CairnError } from "../../kernel/errors.js";
import { isTitled, numberingOf } from "./numbering.js";
import { invalidPlan } from "./plan.js";
import { labelOf, readField, unmarked } from "./wording.js";

export interface MarkdownBlock {
  readonly kind: "heading" | "item" | "prose";
  /** One line, with its inline Markdown. */
  readonly text: string;
  /** A heading's level. */
  readonly level: number;
  readonly marker: "bullet" | "number" | "box" | "ticked" | null;
  readonly children: MarkdownBlock[];
  /** Its lines in the source, from `start` and before `end`. They are not set inside a list item. */
  start: number;
  end: number;
  /** How many of those lines `text` was made from. */
  textLines: number;
}

/** A line that is all bold, or that reads "Phase 2: …". */
const TITLE_LINE = 7;
/** A line that ends in a colon. It heads the one list below it. */
export const LEAD_IN = 8;
/** The lexer slows with the square of a list item's lines. */
const MAX_LINES = 20_000;
const MAX_NESTING = 100;

export function blocksOf(lines: readonly string[]): MarkdownBlock {
  if (lines.length > MAX_LINES) {
    throw new CairnError(
      "TOO_LARGE",
      "The plan is over the limit of 20,000 lines.",
      "Keep the detail in another file.",
    );
  }
  const deepLine = lines.findIndex((line) => isTooDeep(line));
  if (deepLine !== -1)
    throw invalidPlan(`is nested too deeply at line ${deepLine + 1}.`, "Flatten that list or quote.");
  const levelOfLine = lines.some((line) => line.startsWith("##")) ? levelOf : levelWithoutHeadings;
  const spaced = lines.map((line) => tidied(line, levelOfLine).split("\n"));
  const origins = spaced.flatMap((parts, index) => parts.map(() => index));
  const root = block("heading", "", 0);
  const open = [root];
  const close = (level: number, end: number): void => {
    while ((open.at(-1) as MarkdownBlock).level >= level) (open.pop() as MarkdownBlock).end = end;
  };
  for (const [token, line] of placedTokens(spaced.flat())) {
    for (const next of topLevelBlocks(token, levelOfLine)) {
      next.end = (origins[line + next.end - 1] ?? lines.length - 1) + 1;
      next.start = origins[line + next.start] ?? lines.length;
      if (next.kind !== "item") close(next.kind === "heading" ? next.level : LEAD_IN, next.start);
      open.at(-1)?.children.push(next);
      if (next.kind === "heading") open.push(next);
    }
    if (token.type === "list") close(LEAD_IN, open.at(-1)?.children.at(-1)?.end ?? 0);
  }
  for (const heading of open) heading.end = lines.length;
  return root;
}

export function isHeading({ kind, level }: MarkdownBlock): boolean {
  return kind === "heading" && level < LEAD_IN;
}

export function isBox({ marker }: MarkdownBlock): boolean {
  return marker === "box" || marker === "ticked";
}

/** The outermost blocks under headings that `isWanted` accepts. */
export function outermost(
  section: MarkdownBlock,
  isWanted: (block: MarkdownBlock) => boolean,
): MarkdownBlock[] {
  return section.children.flatMap((child) => {
    if (isWanted(child)) return [child];
    return child.kind === "heading" ? outermost(child, isWanted) : [];
  });
}

function lineBreaksIn(text: string): number {
  return text.split("\n").length - 1;
}

function* placedTokens(lines: readonly string[]): Generator<[token: Token, line: number]> {
  let line = 0;
  for (const token of new Lexer().blockTokens(lines.join("\n"), [])) {
    // The lexer drops a repeated link definition, and its line with it.
    while (/^ {0,3}\[[^\]]+\]:/.test(lines[line] ?? "") && !/^\s*(?:\[|$)/.test(token.raw)) line++;
    yield [token, line];
    line += lineBreaksIn(token.raw);
  }
}

function placed(blocks: MarkdownBlock[], start: number, raw = ""): MarkdownBlock[] {
  const end = start + lineBreaksIn(raw.trimEnd()) + 1;
  return blocks.map((found) => ({ ...found, start, end }));
}

function isTooDeep(line: string): boolean {
  const opening = /^(?:[\s>]|[-*+] |\d{1,9}[.)] )*/.exec(line.slice(0, 4 * MAX_NESTING))?.[0] ?? "";
  return opening.length > 2 * MAX_NESTING && line.trim() !== "";
}

/** Fixes lines that Markdown would misread: typed bullets, and a title or tag right under a list. */
function tidied(line: string, levelOfLine: typeof levelOf): string {
  const corrected = line
    .trimEnd()
    .replaceAll("\u00a0", " ")
    .replace(/^(\s*)[•◦▪–] /, "$1- ")
    .replace(/^\[([ xX])\] /, "- [$1] ");
  const isTitle = /^(?:\*\*|__|\p{L})/u.test(corrected) && levelOfLine(corrected) !== null;
  // A line of tags alone would hide the lines under it, up to the next blank one.
  if (/^<(?:!--.*--|\/?(?:details|summary)\b.*)>$/.test(corrected)) return `\n${corrected}\n`;
  return isTitle || corrected.startsWith("<") ? `\n${corrected}` : corrected;
}

function levelOf(line: string): number | null {
  const plain = unmarked(line);
  if (labelOf(plain)?.isNamed) return TITLE_LINE;
  if (/[:：]$/.test(plain) || readField(plain)?.value === "") return LEAD_IN;
  return /^(\*\*|__)(?:(?!\1).)+\1$/.test(line) && readField(plain) === null ? TITLE_LINE : null;
}

/** In text with no headings, a line such as "Этап 2: …" is one. */
function levelWithoutHeadings(line: string): number | null {
  const numbering = numberingOf(unmarked(line));
  return numbering?.word && isTitled(numbering) ? TITLE_LINE : levelOf(line);
}

function block(
  kind: MarkdownBlock["kind"],
  text: string,
  level = 0,
  marker: MarkdownBlock["marker"] = null,
  children: MarkdownBlock[] = [],
): MarkdownBlock {
  return { kind, text: text.trim(), level, marker, children, start: 0, end: 1, textLines: 1 };
}

/** Their lines are counted from the token's first. */
function topLevelBlocks(token: Token, levelOfLine: typeof levelOf): MarkdownBlock[] {
  if (token.type === "heading") {
    const textLines = lineBreaksIn(token.raw.trimEnd()) + 1;
    return token.text.trim() === "" ? [] : [{ ...block("heading", token.text, token.depth), textLines }];
  }
  if (token.type !== "paragraph") return innerBlocks(token);
  return (token.text as string).split("\n").flatMap((line, index) => {
    const level = levelOfLine(line.trim());
    return placed([level === null ? block("prose", line) : block("heading", line, level)], index);
  });
}

function innerBlocks(token: Token): MarkdownBlock[] {
  switch (token.type) {
    case "list":
      return listBlocks(token as Tokens.List);
    case "table":
      return rowBlocks(token as Tokens.Table);
    case "heading":
    case "paragraph":
    case "text":
      return (token.text as string).split("\n").map((line) => block("prose", line));
    default:
      return [];
  }
}

function listBlocks({ items, ordered }: Tokens.List): MarkdownBlock[] {
  let line = 0;
  return items.flatMap((item) => {
    const found = placed(itemBlocks(item, ordered), line, item.raw);
    line += lineBreaksIn(item.raw);
    return found;
  });
}

function itemBlocks(item: Tokens.ListItem, isOrdered: boolean): MarkdownBlock[] {
  const [opening, ...others] = item.tokens.filter(({ type }) => type !== "checkbox" && type !== "space");
  const [first, ...rest] = opening === undefined ? [] : innerBlocks(opening);
  if (first === undefined || first.text === "") return [];
  // A hard-wrapped item goes on until a field, such as "Files: …", or a line after a bold title.
  const fieldAt = rest.findIndex((line) => line.kind !== "prose" || readField(unmarked(line.text)) !== null);
  const wrapped = rest.splice(0, levelOf(first.text) !== null ? 0 : fieldAt === -1 ? rest.length : fieldAt);
  const text = [first, ...wrapped]
    .map((line) => line.text)
    .join(" ")
    .replace(/^\[[ xX]\] +/, "");
  const marker = item.task ? (item.checked ? "ticked" : "box") : isOrdered ? "number" : "bullet";
  const children = [...first.children, ...rest, ...others.flatMap(innerBlocks)];
  return [{ ...block("item", text, 0, marker, children), textLines: 1 + wrapped.length }];
}

/** A table whose first column counts or names phases is a numbered list, and its other columns are fields. */
function rowBlocks({ header, rows }: Tokens.Table): MarkdownBlock[] {
  const isNamed = /^(?:#|№|phase|step|task|stage|milestone)$/i.test(unmarked(header[0]?.text ?? ""));
  if (!isNamed && !rows.every((row) => numberingOf(unmarked(row[0]?.text ?? ""))?.word)) return [];
  return rows.flatMap((row, line) => {
    const titleAt = /^\d+\.?$/.test(row[0]?.text ?? "") ? 1 : 0;
    const cells = row.map(({ text }, index) => block("prose", `${header[index]?.text}: ${text}`));
    const fields = cells.filter((_, index) => index > titleAt && row[index]?.text);
    const item = { ...block("item", row[titleAt]?.text ?? "", 0, "number", fields), textLines: 0 };
    return item.text === "" ? [] : placed([item], line + 2);
  });
}
