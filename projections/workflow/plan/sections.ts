// The signs that a section of a plan is work, and not background.
import { append } from "../../kernel/lists.js";
import { isBox, isHeading, type MarkdownBlock, outermost } from "./blocks.js";
import { numberingOf } from "./numbering.js";
import { namesContext, readField, unmarked } from "./wording.js";

const FIELDS_OF_WORK = ["acceptance", "files", "checks", "dependsOn"];
const FILE_NAME = /`[^`\s]*\.[a-z]{1,5}`|\w\/[\w-]+\.[a-z]{1,5}\b/;

export function isContext({ kind, text }: MarkdownBlock): boolean {
  return kind === "heading" && namesContext(unmarked(text));
}

export function isNumbered({ text }: MarkdownBlock): boolean {
  return numberingOf(unmarked(text))?.word === "";
}

export function holdsBoxes(section: MarkdownBlock): boolean {
  return outermost(section, isBox).length > 0;
}

/** Whether a section has a checklist, or a field that only a phase would have. */
export function holdsWork(section: MarkdownBlock): boolean {
  const isWork = (block: MarkdownBlock): boolean =>
    isBox(block) || FIELDS_OF_WORK.includes(readField(unmarked(block.text))?.name ?? "");
  return outermost(section, isWork).length > 0;
}

/** The sections that open with one label, such as "Goal:" in any language, if most of them do. */
export function openingAlike(sections: readonly MarkdownBlock[]): MarkdownBlock[] {
  const byLabel = new Map<string, MarkdownBlock[]>();
  for (const section of sections) {
    const [first] = section.children;
    const label = first && !isHeading(first) && /^([\p{L} ]{2,30})[:：]/u.exec(unmarked(first.text))?.[1];
    if (label) append(byLabel, label, section);
  }
  return [...byLabel.values()].find(({ length }) => length > 1 && 2 * length > sections.length) ?? [];
}

/** The numbered subsections of a section, if most hold work, name a file or open alike. */
export function numberedWork({ children }: MarkdownBlock): MarkdownBlock[] {
  const run = children.filter((child) => isHeading(child) && isNumbered(child) && !isContext(child));
  const working = run.filter((section) => holdsWork(section) || FILE_NAME.test(section.text.slice(0, 200)));
  return run.length > 1 && (2 * working.length > run.length || openingAlike(run).length > 0) ? run : [];
}
