// Finds the phases among the blocks of a Markdown plan. The clearest sign wins, and with none it finds nothing.
import { isBox, isHeading, LEAD_IN, type MarkdownBlock, outermost } from "./blocks.js";
import { holdsBoxes, holdsWork, isContext, isNumbered, numberedWork, openingAlike } from "./sections.js";
import { bestSeries } from "./series.js";
import { namesChange, namesPhaseList, readField, unmarked } from "./wording.js";

export interface Found {
  readonly phases: readonly MarkdownBlock[];
  /** Why the choice may be wrong. */
  readonly doubt?: string | undefined;
}

const NO_PHASES: Found = { phases: [] };
const LISTED = "The list items were read as phases.";
/** This much text beside a list only introduces it. */
const INTRODUCTION_LENGTH = 200;

/** `isEnglish` says whether a heading such as "Risks" would have been recognised as background. */
export function phasesOf(body: MarkdownBlock, isEnglish: boolean): Found {
  const series = bestSeries(body, isHeading);
  const lists = body.children.filter(
    (block) => isHeading(block) && namesPhaseList(unmarked(block.text)) === "yes",
  );
  // Labels deep inside another section may describe the product's own steps, so a named list comes before them.
  const listed = lists.length === 1 && !series.isSure(body) ? lists.flatMap(phasesInList) : [];
  // A list of the same labels only sums up the headings.
  const isSummary = listed.some((block) => block.kind === "item" && series.hasLabelOf(block));
  const signs = [
    (): Found => ({ phases: isSummary ? [] : listed }),
    (): Found => series,
    (): Found => phasesInLists(body.children.filter(isPhaseList)),
    (): Found => phasesByShape(body, isEnglish),
  ];
  for (const sign of signs) {
    const found = sign();
    // One item among other text does not divide it.
    const isLoneItem =
      found.phases.length === 1 && found.phases[0]?.kind === "item" && body.children.length > 1;
    if (found.phases.length > 0 && !isLoneItem) return found;
  }
  return NO_PHASES;
}

/** Of several such sections, one that labels its items holds the phases, and the others sum them up. */
function phasesInLists(lists: readonly MarkdownBlock[]): Found {
  const labelled =
    lists.length > 1 ? lists.map(labelledItems).find(({ phases }) => phases.length > 1) : undefined;
  return labelled ?? { phases: lists.flatMap(phasesInList) };
}

function labelledItems(section: MarkdownBlock): Found {
  return bestSeries(section, ({ kind }) => kind === "item");
}

/** The phases in a section that is known to list them. */
export function phasesInList(list: MarkdownBlock): readonly MarkdownBlock[] {
  const { phases } = bestSeries(list, isHeading);
  if (phases.length > 0) return phases;
  const children = list.children.filter((child) => !isContext(child));
  const named = children.filter(isPhaseList).flatMap(phasesInList);
  if (named.length > 0) return named;
  const headings = children.filter(isHeading);
  const numbered = headings.filter(isNumbered);
  if (headings.length > 1) return numbered.length > 1 ? numbered : headings;
  const [items, inner] = [bestItems(children), headings.flatMap(phasesInList)];
  return items.length > 0 ? items : inner.length > 0 ? inner : headings;
}

function phasesByShape(section: MarkdownBlock, isEnglish: boolean): Found {
  const children = section.children.filter((child) => !isContext(child));
  const headings = children.filter(isHeading);
  const items = bestItems(children);
  if (headings.length > 1) return phasesInSections(section, headings, isEnglish);
  // One heading is more likely a title, or an afterthought, than the only phase.
  const [heading] = headings;
  if (heading === undefined || items.some(isOrdered)) return phasesInItems(section, items);
  const inner = phasesOf(heading, isEnglish);
  return items.length === 0 || inner.phases.some((block) => isOrdered(block) || isHeading(block))
    ? inner
    : phasesInItems(section, items);
}

/** A list that is only a small part of the text may list anything, unless it has checkboxes. */
function phasesInItems(section: MarkdownBlock, items: readonly MarkdownBlock[]): Found {
  const lengthOf = (blocks: readonly MarkdownBlock[]): number =>
    blocks.reduce((sum, { text, children }) => sum + text.length + lengthOf(children), 0);
  const rest = lengthOf(section.children) - lengthOf(items);
  const isMost = rest <= Math.max(lengthOf(items), INTRODUCTION_LENGTH);
  const isOneList =
    items.some(isOrdered) || section.children.filter(({ level }) => level === LEAD_IN).length < 2;
  const isClear = items.some(isBox) || (isMost && isOneList && section.level === 0);
  if (!isClear && !isMost && !items.some(isOrdered)) return NO_PHASES;
  return { phases: items, doubt: isClear ? undefined : LISTED };
}

function phasesInSections(
  section: MarkdownBlock,
  headings: readonly MarkdownBlock[],
  isEnglish: boolean,
): Found {
  const numbered = headings.filter(isNumbered);
  const withFields = headings.filter(holdsWork);
  // A field in a few sections of a long document says little.
  const withWork = 2 * withFields.length > headings.length ? withFields : headings.filter(holdsBoxes);
  const hasBackground = section.children.some((child) => isContext(child) && isNumbered(child));
  // Where every section has a number, the numbers may only count chapters.
  const countsWork = isEnglish
    ? !hasBackground
    : numbered.length < headings.length && !numbered.some(hasSections);
  if (numbered.length > 1 && numbered.every(holdsWork)) return { phases: numbered };
  const alike = openingAlike(numbered);
  if (alike.length > 0 || (numbered.length > 1 && countsWork))
    return {
      phases:
        alike.length > 0 ? numbered.slice(0, numbered.indexOf(alike.at(-1) as MarkdownBlock) + 1) : numbered,
      doubt: "The numbered sections were read as phases.",
    };
  const labelled = labelledItems(section);
  if (labelled.phases.length > 0) return labelled;
  const subsections = headings.flatMap(numberedWork);
  if (subsections.length > 0)
    return { phases: subsections, doubt: "The numbered subsections were read as phases." };
  const changes = headings
    .filter(({ text }) => namesChange(unmarked(text)))
    .map(numberedIn)
    .find(({ length }) => length > 1);
  if (changes !== undefined) return { phases: changes, doubt: "The numbered changes were read as phases." };
  const filled = headings.filter((heading) => !isEmpty(heading));
  if (4 * filled.length < headings.length)
    return { phases: headings, doubt: filled.length > 0 ? "Each heading was read as a phase." : undefined };
  if (isEnglish && headings.every(isBareList))
    return { phases: headings, doubt: "Each section that holds only a list was read as a phase." };
  const doubt = "The sections with checkboxes or fields were read as phases.";
  if (withWork.length > 1)
    return { phases: withWork, doubt: withWork.length < headings.length ? doubt : undefined };
  const [only] = withWork;
  if (only === undefined) return { phases: bestItems(section.children).filter(isOrdered), doubt: LISTED };
  const groups = only.children.filter((child) => isHeading(child) && holdsBoxes(child));
  const boxes = outermost(only, isBox);
  if (groups.length > 1) return { phases: groups, doubt };
  return boxes.length > 1
    ? { phases: boxes, doubt: "The only checklist was read as the phases." }
    : NO_PHASES;
}

function numberedIn({ children }: MarkdownBlock): MarkdownBlock[] {
  const headings = children.filter(isHeading);
  return headings.length > 0 ? headings.filter(isNumbered) : bestItems(children).filter(isOrdered);
}

function isOrdered({ marker }: MarkdownBlock): boolean {
  return marker !== null && marker !== "bullet";
}

function hasSections({ children }: MarkdownBlock): boolean {
  return children.some(({ kind, level }) => kind === "heading" && level <= 6);
}

function isEmpty({ children, start, end }: MarkdownBlock): boolean {
  return children.length === 0 && end - start <= 2;
}

function isBareList({ children }: MarkdownBlock): boolean {
  return children.every(({ kind, level }) => kind === "item" || level === LEAD_IN);
}

/** "Plan" and "Implementation" can be phases themselves, so they count only over subsections or numbered steps. */
function isPhaseList({ kind, text, children }: MarkdownBlock): boolean {
  const certainty = kind === "heading" ? namesPhaseList(unmarked(text)) : "no";
  const steps = [...children.filter(isHeading), ...bestItems(children).filter(isOrdered)];
  return certainty === "yes" || (certainty === "maybe" && steps.length > 1);
}

/** Beside a numbered list or a checklist, a list of bullets under a lead-in of its own is background. */
function bestItems(children: readonly MarkdownBlock[]): MarkdownBlock[] {
  const isItem = ({ kind, text }: MarkdownBlock): boolean => kind === "item" && !isPlanField(text);
  const lists = [
    children.filter(isItem),
    ...children.filter(({ level }) => level === LEAD_IN).map((leadIn) => leadIn.children.filter(isItem)),
  ];
  const ordered = lists.filter((list) => list.some(isOrdered));
  const chosen = (ordered.length > 0 ? ordered : lists).flatMap(withoutLooseBullets);
  return chosen.sort((one, other) => one.start - other.start);
}

/** Bullets that follow a numbered item without being indented still belong to it. */
function withoutLooseBullets(items: readonly MarkdownBlock[]): MarkdownBlock[] {
  if (!items.some(({ marker }) => marker === "number")) return [...items];
  const numbered: MarkdownBlock[] = [];
  for (const item of items) {
    const last = numbered.at(-1);
    if (item.marker !== "bullet") numbered.push({ ...item, children: [...item.children] });
    else if (last !== undefined) {
      last.children.push(item);
      last.end = item.end;
    }
  }
  return numbered;
}

function isPlanField(text: string): boolean {
  const field = readField(unmarked(text));
  return field !== null && field.value !== "" && ["goal", "checks", "ignored"].includes(field.name);
}
