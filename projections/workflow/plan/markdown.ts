// Finds the phases in a Markdown plan. The clearest sign wins: labels, then a named list, headings, any list.
import { counted } from "../../kernel/text.js";
import { type Block, blocksOf, LEAD_IN } from "./blocks.js";
import { invalidPlan, type Outline, requireFewEnough } from "./plan.js";
import { checksIn, stepOf, valuesOf } from "./step.js";
import { fieldOf, labelOf, namesContext, namesPhaseList, unmarked } from "./wording.js";

export function outlineOfMarkdown(markdown: string): Outline {
  const root = blocksOf(markdown);
  const titles = root.children.filter(({ kind, level }) => kind === "heading" && level === 1);
  const title = titles.length === 1 && !isLabelled(titles[0] as Block) ? titles[0] : undefined;
  const phases = [labelledHeadings, namedLists, phasesUnder]
    .map((find) => find(root, title))
    .find((found) => found.length > 0);
  if (phases === undefined) {
    throw invalidPlan(
      "has no phases in it.",
      'Write them as a list, or as headings such as "## Phase 1: Build". Or leave the plan out.',
    );
  }
  requireFewEnough(phases.length);
  const fields = fieldsOutside(root, new Set(phases));
  const ticked = phases.filter(({ marker }) => marker === "ticked").length;
  return {
    goal: fields.find(({ name }) => name === "goal")?.values[0] ?? (title && unmarked(title.text)),
    checks: fields
      .filter(({ name }) => name === "checks")
      .flatMap(({ values }) => values.flatMap((value) => checksIn(value) ?? [])),
    steps: phases.map(stepOf),
    warnings:
      ticked === 0
        ? []
        : [`The plan ticks ${counted(ticked, "phase")}. A tick is a claim, so commit or skip each one.`],
  };
}

function isHeading({ kind, level }: Block): boolean {
  return kind === "heading" && level < LEAD_IN;
}

function isLabelled(block: Block): boolean {
  const label = labelOf(unmarked(block.text));
  return isHeading(block) && label !== null && (label.isNamed || /^\p{L}/u.test(unmarked(block.text)));
}

function isContext({ kind, text }: Block): boolean {
  return kind === "heading" && namesContext(unmarked(text));
}

/** The outermost headings that `isWanted` accepts. */
function outermost(block: Block, isWanted: (block: Block) => boolean): Block[] {
  return block.children.flatMap((child) => {
    if (child.kind !== "heading") return [];
    return isWanted(child) ? [child] : outermost(child, isWanted);
  });
}

/** Headings such as "Phase 1: …". A summary that repeats them in bold lines gives way to the real headings. */
function labelledHeadings(root: Block): Block[] {
  const labelled = outermost(root, isLabelled);
  const real = labelled.filter(({ level }) => level <= 6);
  return real.length > 0 ? real : labelled;
}

/** What stands under "Steps", "Tasks" and the like, unless each of several sections has such a list of its own. */
function namedLists(root: Block, title: Block | undefined): Block[] {
  const sections = [...root.children, ...(title?.children ?? [])].flatMap((child) =>
    child.kind === "heading" ? [child] : [],
  );
  const namesList = (block: Block): boolean => block !== title && namesPhaseList(unmarked(block.text));
  const direct = sections.filter(namesList);
  const nested = outermost(root, namesList);
  return (direct.length > 0 || nested.length > 1 ? direct : nested).flatMap((list) => phasesUnder(list));
}

/** A section's own subsections, else its list. */
function phasesUnder(section: Block, title?: Block): Block[] {
  const children = section.children
    .flatMap((child) => (child === title ? child.children : [child]))
    .filter((child) => !isContext(child));
  const headings = children.filter(isHeading);
  const items = bestItems(children);
  const isOrdered = items.some(({ marker }) => marker !== "bullet");
  if (headings.length > 1) {
    const numbered = headings.filter(({ text }) => labelOf(unmarked(text)) !== null);
    return numbered.length > 1 ? numbered : headings;
  }
  if (headings[0] === undefined || isOrdered) return items;
  // One heading is more likely a title than the only phase.
  return [phasesUnder(headings[0]), items].find((found) => found.length > 0) ?? headings;
}

/** Beside a numbered list or a checklist, a list of bullets under a lead-in of its own is background. */
function bestItems(children: readonly Block[]): Block[] {
  const isItem = ({ kind, text }: Block): boolean => kind === "item" && !isPlanField(text);
  const lists = [
    children.filter(isItem),
    ...children.filter(({ level }) => level === LEAD_IN).map((lead) => lead.children.filter(isItem)),
  ];
  const ordered = lists.filter((list) => list.some(({ marker }) => marker !== "bullet"));
  const chosen = new Set((ordered.length > 0 ? ordered : lists).flatMap(withoutLooseBullets));
  return children
    .flatMap((child) => (child.level === LEAD_IN ? child.children : [child]))
    .filter((child) => chosen.has(child));
}

/** Bullets that follow a numbered item without being indented still belong to it. */
function withoutLooseBullets(items: readonly Block[]): Block[] {
  if (!items.some(({ marker }) => marker === "number")) return [...items];
  const numbered: Block[] = [];
  for (const item of items) {
    if (item.marker === "bullet") numbered.at(-1)?.children.push(item);
    else numbered.push(item);
  }
  return numbered;
}

function isPlanField(text: string): boolean {
  const field = fieldOf(unmarked(text));
  return field !== null && field.value !== "" && ["goal", "checks", "ignored"].includes(field.name);
}

function fieldsOutside(block: Block, phases: ReadonlySet<Block>): { name: string; values: string[] }[] {
  return block.children.flatMap((child) => {
    if (phases.has(child)) return [];
    const field = fieldOf(unmarked(child.text));
    const own =
      field === null
        ? []
        : [{ name: field.name, values: field.value === "" ? valuesOf(child) : [field.value] }];
    return [...own, ...fieldsOutside(child, phases)];
  });
}
