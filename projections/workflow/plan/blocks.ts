// Markdown as a tree of headings, list items and prose, with the lines that agents use as headings.
import { Lexer, type Token, type Tokens } from "marked";
import { CairnError } from "../../kernel/errors.js";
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
}

/** A line that is all bold, or that reads "Phase 2: …". */
const TITLE_LINE = 7;
/** A line that ends in a colon. It heads the one list below it. */
export const LEAD_IN = 8;
/** The lexer slows with the square of a list item's lines. */
const MAX_LINES = 20_000;
const MAX_NESTING = 100;
const FRONT_MATTER = /^\s*--- *\n(?:[\w-]+:.*\n)(?:.*\n){0,100}?--- *\n/;

export function blocksOf(markdown: string): MarkdownBlock {
  const lines = markdown.replace(FRONT_MATTER, "").split("\n");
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
  const root = block("heading", "", 0);
  const open = [root];
  for (const token of new Lexer().blockTokens(lines.map(tidied).join("\n"), [])) {
    for (const next of topLevelBlocks(token)) {
      const closes =
        next.kind === "heading" ? next.level : next.kind === "prose" ? LEAD_IN : Number.POSITIVE_INFINITY;
      while ((open.at(-1) as MarkdownBlock).level >= closes) open.pop();
      open.at(-1)?.children.push(next);
      if (next.kind === "heading") open.push(next);
    }
    if (token.type === "list" && open.at(-1)?.level === LEAD_IN) open.pop();
  }
  return root;
}

function isTooDeep(line: string): boolean {
  const opening = /^(?:[\s>]|[-*+] |\d{1,9}[.)] )*/.exec(line.slice(0, 4 * MAX_NESTING))?.[0] ?? "";
  return opening.length > 2 * MAX_NESTING && line.trim() !== "";
}

/** Fixes lines that Markdown would misread: typed bullets, and a title or tag right under a list. */
function tidied(line: string): string {
  const corrected = line
    .trimEnd()
    .replaceAll("\u00a0", " ")
    .replace(/^(\s*)[•◦▪–] /, "$1- ")
    .replace(/^\[([ xX])\] /, "- [$1] ");
  const isTitle = /^(?:\*\*|__|\p{L})/u.test(corrected) && levelOf(corrected) !== null;
  return isTitle || corrected.startsWith("<") ? `\n${corrected}` : corrected;
}

function levelOf(line: string): number | null {
  const plain = unmarked(line);
  if (labelOf(plain)?.isNamed) return TITLE_LINE;
  if (plain.endsWith(":") || readField(plain)?.value === "") return LEAD_IN;
  return /^(\*\*|__)(?:(?!\1).)+\1$/.test(line) && readField(plain) === null ? TITLE_LINE : null;
}

function block(
  kind: MarkdownBlock["kind"],
  text: string,
  level = 0,
  marker: MarkdownBlock["marker"] = null,
  children: MarkdownBlock[] = [],
): MarkdownBlock {
  return { kind, text: text.trim(), level, marker, children };
}

function topLevelBlocks(token: Token): MarkdownBlock[] {
  if (token.type === "heading")
    return token.text.trim() === "" ? [] : [block("heading", token.text, token.depth)];
  if (token.type !== "paragraph") return innerBlocks(token);
  return (token.text as string).split("\n").map((line) => {
    const level = levelOf(line.trim());
    return level === null ? block("prose", line) : block("heading", line, level);
  });
}

function innerBlocks(token: Token): MarkdownBlock[] {
  switch (token.type) {
    case "list":
      return (token as Tokens.List).items.flatMap((item) => itemBlocks(item, token.ordered));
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
  return [block("item", text, 0, marker, [...first.children, ...rest, ...others.flatMap(innerBlocks)])];
}

/** A table whose first column counts or names phases is a numbered list, and its other columns are fields. */
function rowBlocks({ header, rows }: Tokens.Table): MarkdownBlock[] {
  if (!/^(?:#|phase|step|task|stage|milestone)$/i.test(unmarked(header[0]?.text ?? ""))) return [];
  return rows.map((row) => {
    const titleAt = /^\d+\.?$/.test(row[0]?.text ?? "") ? 1 : 0;
    const cells = row.map(({ text }, index) => block("prose", `${header[index]?.text}: ${text}`));
    const fields = cells.filter((_, index) => index > titleAt && row[index]?.text);
    return block("item", row[titleAt]?.text ?? "", 0, "number", fields);
  });
}
