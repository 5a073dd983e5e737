// Finds the phases in a Markdown plan. The clearest sign wins: labels, then a named list, headings, any list.
import { clip, counted, firstFew, oneLine } from "../../kernel/text.js";
import { blocksOf, LEAD_IN, type MarkdownBlock } from "./blocks.js";
import { invalidPlan, type Outline, requireFewEnough } from "./plan.js";
import { checksIn, readStep, valuesOf } from "./step.js";
import { labelOf, namesContext, namesPhaseList, readField, unmarked } from "./wording.js";

export function outlineOfMarkdown(markdown: string): Outline {
  const root = blocksOf(markdown);
  const title = titleOf(root);
  const children = root.children.flatMap((child) => (child === title ? child.children : [child]));
  const body = { ...root, children };
  const phases = phasesOf(body);
  if (phases.length === 0) {
    throw invalidPlan(
      "has no phases in it.",
      'Write them as a list, or as headings such as "## Phase 1: Build". Or leave the plan out.',
    );
  }
  requireFewEnough(phases.length);
  const fields = fieldsOutside(body, new Set(phases));
  return {
    goal: fields.find(({ name }) => name === "goal")?.values[0] ?? (title && unmarked(title.text)),
    checks: fields
      .filter(({ name }) => name === "checks")
      .flatMap(({ values }) => values.flatMap((value) => checksIn(value) ?? [])),
    steps: phases.map(readStep),
    warnings: warningsFor(body, new Set(phases)),
  };
}

/** The one top-level heading, unless it is a phase with only bullets under it. */
function titleOf({ children }: MarkdownBlock): MarkdownBlock | undefined {
  const [title, ...others] = children.filter(({ kind, level }) => kind === "heading" && level === 1);
  if (title === undefined || others.length > 0) return undefined;
  return isLabelled(title) && title.children.every((child) => !isHeading(child) && !isOrdered(child))
    ? undefined
    : title;
}

/** The parser may misread prose, so it reports the sections that it skipped. */
function warningsFor(body: MarkdownBlock, phases: ReadonlySet<MarkdownBlock>): string[] {
  const holdsPhase = (block: MarkdownBlock): boolean => phases.has(block) || block.children.some(holdsPhase);
  const passedOver = body.children
    .filter((child) => isHeading(child) && !holdsPhase(child))
    .map(({ text }) => oneLine(clip(unmarked(text), 40)));
  const ticked = [...phases].filter(({ marker }) => marker === "ticked").length;
  return [
    passedOver.length > 0 ? `Sections that were not read as phases: ${firstFew(passedOver, 6)}.` : [],
    ticked > 0
      ? `The plan ticks ${counted(ticked, "phase")}. A tick is a claim, so commit or skip each one.`
      : [],
  ].flat();
}

function isOrdered({ marker }: MarkdownBlock): boolean {
  return marker !== null && marker !== "bullet";
}

function isHeading({ kind, level }: MarkdownBlock): boolean {
  return kind === "heading" && level < LEAD_IN;
}

function isLabelled(block: MarkdownBlock): boolean {
  return isHeading(block) && labelOf(unmarked(block.text))?.isNamed === true;
}

function isContext({ kind, text }: MarkdownBlock): boolean {
  return kind === "heading" && namesContext(unmarked(text));
}

/** The outermost headings that `isWanted` accepts. */
function outermost(block: MarkdownBlock, isWanted: (block: MarkdownBlock) => boolean): MarkdownBlock[] {
  return block.children.flatMap((child) => {
    if (child.kind !== "heading") return [];
    return isWanted(child) ? [child] : outermost(child, isWanted);
  });
}

function phasesOf(body: MarkdownBlock): MarkdownBlock[] {
  const labelled = labelledHeadings(body);
  const lists = body.children.filter(
    (block) => isHeading(block) && namesPhaseList(unmarked(block.text)) === "yes",
  );
  // Labels deep inside another section may describe the product's own steps, so a named list comes before them.
  const isIncidental = lists.length === 1 && !labelled.some((block) => body.children.includes(block));
  const listed = isIncidental ? lists.flatMap(phasesInList) : [];
  return [listed, labelled].find((found) => found.length > 0) ?? phasesUnder(body);
}

function phasesInList(list: MarkdownBlock): MarkdownBlock[] {
  const labelled = labelledHeadings(list);
  return labelled.length > 0 ? labelled : phasesUnder(list);
}

/** Headings such as "Phase 1: …" that use the same word as the first. Real headings win over bold lines. */
function labelledHeadings(section: MarkdownBlock): MarkdownBlock[] {
  const labelled = outermost(section, isLabelled);
  const real = labelled.filter(({ level }) => level <= 6);
  const chosen = real.length > 0 ? real : labelled;
  const words = chosen.map(({ text }) => unmarked(text).slice(0, 4).toLowerCase());
  return chosen.filter((_, index) => words[index] === words[0]);
}

/** The entries under "Steps", "Tasks" and the like; else a section's subsections; else its list. */
function phasesUnder(section: MarkdownBlock): MarkdownBlock[] {
  const children = section.children.filter((child) => !isContext(child));
  const named = children.filter(isPhaseList).flatMap(phasesUnder);
  if (named.length > 0) return named;
  const headings = children.filter(isHeading);
  const numbered = headings.filter(({ text }) => labelOf(unmarked(text)) !== null);
  if (headings.length > 1) return numbered.length > 1 ? numbered : headings;
  // One heading is more likely a title, or an afterthought, than the only phase.
  const [items, inner] = [bestItems(children), headings.flatMap(phasesUnder)];
  const prefersInner =
    items.length === 0 ||
    (!items.some(isOrdered) && inner.some((block) => isOrdered(block) || isHeading(block)));
  return prefersInner ? (inner.length > 0 ? inner : headings) : items;
}

/** "Plan" and "Implementation" can be phases themselves, so they count only over subsections or numbered steps. */
function isPhaseList({ kind, text, children }: MarkdownBlock): boolean {
  const certainty = kind === "heading" ? namesPhaseList(unmarked(text)) : "no";
  return (
    certainty === "yes" ||
    (certainty === "maybe" &&
      children.filter((child) => isHeading(child) || child.marker === "number").length > 1)
  );
}

/** Beside a numbered list or a checklist, a list of bullets under a lead-in of its own is background. */
function bestItems(children: readonly MarkdownBlock[]): MarkdownBlock[] {
  const isItem = ({ kind, text }: MarkdownBlock): boolean => kind === "item" && !isPlanField(text);
  const lists = [
    children.filter(isItem),
    ...children.filter(({ level }) => level === LEAD_IN).map((leadIn) => leadIn.children.filter(isItem)),
  ];
  const ordered = lists.filter((list) => list.some(isOrdered));
  const chosen = new Set((ordered.length > 0 ? ordered : lists).flatMap(withoutLooseBullets));
  return children
    .flatMap((child) => (child.level === LEAD_IN ? child.children : [child]))
    .filter((child) => chosen.has(child));
}

/** Bullets that follow a numbered item without being indented still belong to it. */
function withoutLooseBullets(items: readonly MarkdownBlock[]): MarkdownBlock[] {
  if (!items.some(({ marker }) => marker === "number")) return [...items];
  const numbered: MarkdownBlock[] = [];
  for (const item of items) {
    if (item.marker === "bullet") numbered.at(-1)?.children.push(item);
    else numbered.push(item);
  }
  return numbered;
}

function isPlanField(text: string): boolean {
  const field = readField(unmarked(text));
  return field !== null && field.value !== "" && ["goal", "checks", "ignored"].includes(field.name);
}

function fieldsOutside(
  block: MarkdownBlock,
  phases: ReadonlySet<MarkdownBlock>,
): { name: string; values: string[] }[] {
  return block.children.flatMap((child) => {
    if (phases.has(child)) return [];
    const field = readField(unmarked(child.text));
    const inner = fieldsOutside(child, phases);
    if (field === null) return inner;
    return [{ name: field.name, values: field.value === "" ? valuesOf(child) : [field.value] }, ...inner];
  });
}
