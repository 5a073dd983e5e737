// A Markdown plan as its phases, and the text around them.
import { clip, firstFew, oneLine } from "../../kernel/text.js";
import { blocksOf, isBox, isHeading, LEAD_IN, type MarkdownBlock, outermost } from "./blocks.js";
import { numberingOf } from "./numbering.js";
import { type Found, phasesOf } from "./phases.js";
import { BLANK_STEP, type Outline, type PlanStep, requireFewEnough } from "./plan.js";
import { bestSeries } from "./series.js";
import { linesText, textOutside } from "./source.js";
import { checksIn, isCheckpoint, readStep, valuesOf } from "./step.js";
import { labelOf, readField, unmarked, unstamped } from "./wording.js";

export const UNDIVIDED =
  'Its structure does not show phases, so the whole plan is one phase. To divide it, use headings such as "## Phase 1: Build".';

const LEFT_OVER = "Every phase is ticked, and the open checkboxes are outside them.";

/** `find` replaces the search for phases, where a format says where they are. */
export function outlineOfMarkdown(markdown: string, find?: (body: MarkdownBlock) => Found): Outline {
  const lines = markdown.split("\n");
  const root = blocksOf(lines);
  const title = titleOf(root);
  const body = {
    ...root,
    children: root.children.flatMap((child) => (child === title ? child.children : [child])),
  };
  const format = formatOf(body);
  const found =
    find?.(body) ??
    (format === "execplan" ? phasesOfExecPlan(body) : phasesOf(body, isMostlyAscii(markdown)));
  requireFewEnough(found.phases.length);
  const phases = withCheckpoints(body, found.phases);
  const starts = new Set(
    phases.flatMap((phase) => [phase, ...phase.children.filter(isHeading)]).map(({ start }) => start),
  );
  const fields = fieldsOutside(body, starts);
  const valuesFor = (wanted: string): string[] =>
    fields.flatMap(({ name, values }) => (name === wanted ? values : []));
  const heading = title && unmarked(title.text);
  const goal = valuesFor("goal")[0] ?? heading;
  const common = { format, goal, checks: valuesFor("checks").flatMap((value) => checksIn(value) ?? []) };
  if (phases.length === 0) {
    const name = heading || goal || unmarked(body.children[0]?.text ?? "") || "Plan";
    const whole = {
      ...BLANK_STEP,
      title: clip(name, 80),
      description: linesText(lines),
      acceptance: valuesFor("acceptance"),
    };
    return { ...common, rules: "", steps: [whole], warnings: [UNDIVIDED] };
  }
  const ticked = tickedLabels(body, starts);
  const steps = phases.map((phase): PlanStep => {
    const read = readStep(phase, lines);
    const step = { ...read, isDone: read.isDone || ticked.has(labelKey(phase)) };
    // A roadmap's phases may follow those of a milestone that has been archived.
    return format === "gsd-roadmap"
      ? { ...step, dependsOn: [], looseDependencies: [...step.dependsOn, ...step.looseDependencies] }
      : step;
  });
  const isLeftOver =
    steps.every(({ isDone }) => isDone) && outermost(body, ({ marker }) => marker === "box").length > 0;
  const warnings = [found.doubt ?? [], isLeftOver ? LEFT_OVER : [], passedOver(body, starts)].flat();
  return { ...common, rules: textOutside(lines, phases), steps, warnings };
}

export function sectionsNamed(body: MarkdownBlock, name: RegExp): MarkdownBlock[] {
  return outermost(body, (block) => isHeading(block) && name.test(unmarked(block.text)));
}

/** A checkpoint right after a phase says when that phase is done. */
function withCheckpoints(body: MarkdownBlock, phases: readonly MarkdownBlock[]): MarkdownBlock[] {
  const starts = new Set(phases.map(({ start }) => start));
  const checkpoints = new Map(outermost(body, isCheckpoint).map((block) => [block.start, block]));
  return phases.map((phase) => {
    const next = checkpoints.get(phase.end);
    return next?.level !== phase.level || starts.has(next.start)
      ? phase
      : { ...phase, end: next.end, children: [...phase.children, next] };
  });
}

function formatOf(body: MarkdownBlock): string {
  const has = (name: RegExp): boolean => sectionsNamed(body, name).length > 0;
  if (has(/^progress\b/i) && has(/^(?:decision log|surprises (?:&|and) discoveries)\b/i)) return "execplan";
  return has(/^phases$/i) && has(/^(?:phase details|progress)$/i) ? "gsd-roadmap" : "markdown";
}

/** An ExecPlan's work is its milestones, or else the checklist that it must keep under "Progress". */
function phasesOfExecPlan(body: MarkdownBlock): Found {
  const milestones = bestSeries(body, ({ kind, level }) => kind === "heading" && level <= 6);
  if (milestones.phases.length > 1) return milestones;
  return { phases: sectionsNamed(body, /^progress\b/i).flatMap((section) => outermost(section, isBox)) };
}

/** A sign that the text is English: other languages have more letters outside ASCII. */
function isMostlyAscii(text: string): boolean {
  return (text.match(/[^\P{L}a-zA-Z]/gu) ?? []).length <= text.length / 500;
}

/** The one top-level heading, unless it is a phase with only bullets under it. */
function titleOf({ children }: MarkdownBlock): MarkdownBlock | undefined {
  const [title, ...others] = children.filter(({ kind, level }) => kind === "heading" && level === 1);
  if (title === undefined || others.length > 0) return undefined;
  const isFlat = title.children.every(
    (child) => !isHeading(child) && (child.marker ?? "bullet") === "bullet",
  );
  return isFlat && labelOf(unmarked(title.text))?.isNamed ? undefined : title;
}

function labelKey({ text }: MarkdownBlock): string {
  const numbering = numberingOf(unmarked(unstamped(text)));
  return numbering?.word ? `${numbering.word} ${numbering.number}` : "";
}

/** The phases that a summary ticks, as in "- [x] Phase 1", and leaves unticked nowhere. */
function tickedLabels(body: MarkdownBlock, starts: ReadonlySet<number>): Set<string> {
  const boxes = outermost(body, (block) => starts.has(block.start) || isBox(block)).filter(isBox);
  const open = new Set(["", ...boxes.filter(({ marker }) => marker === "box").map(labelKey)]);
  return new Set(boxes.map(labelKey).filter((key) => !open.has(key)));
}

/** The parser may misread prose, so it reports the sections that it skipped. */
function passedOver(body: MarkdownBlock, starts: ReadonlySet<number>): string[] {
  const holdsPhase = (block: MarkdownBlock): boolean =>
    starts.has(block.start) || (block.kind === "heading" && block.children.some(holdsPhase));
  const names = body.children
    .filter((child) => isHeading(child) && !holdsPhase(child))
    .map(({ text }) => oneLine(clip(unmarked(text), 40)));
  return names.length > 0 ? [`Sections that were not read as phases: ${firstFew(names, 6)}.`] : [];
}

function fieldsOutside(
  block: MarkdownBlock,
  starts: ReadonlySet<number>,
): { name: string; values: string[] }[] {
  return block.children.flatMap((child) => {
    if (block.kind === "heading" && starts.has(child.start)) return [];
    const field = readField(unmarked(child.text));
    const inner = fieldsOutside(child, starts);
    if (field === null) return inner;
    const under = field.name === "goal" ? goalUnder(child) : valuesOf(child);
    return [{ name: field.name, values: field.value === "" ? under : [field.value] }, ...inner];
  });
}

/** A sentence that leads into a list needs that list. */
function goalUnder(section: MarkdownBlock): string[] {
  const [first] = section.children;
  return first?.level === LEAD_IN
    ? [`${unmarked(first.text)} ${valuesOf(first).join(", ")}`.trim()]
    : valuesOf(section);
}
