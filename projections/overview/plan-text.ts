// A plan's own text in a brief. It is indented as code, so that its tables survive and its marks open nothing.

import { printable } from "../kernel/text.js";
import type { BudgetEntry, Section } from "../shared/budget.js";
import type { Phase, Workflow } from "../workflow/model.js";
import { toldIn } from "../workflow/views.js";
import { RANKS } from "./entries.js";

export const OF_PHASE = "parts of the phase";
export const OF_RULES = "parts of the plan";

const MAX_PART_LENGTH = 500;
/** This much of the phase, and of the rules, comes before the rest of the brief's lists. */
const FIRST_OF_PHASE = 2400;
const FIRST_OF_RULES = 1800;
/** Where not all fits, what binds the work comes before background. */
const BINDING =
  /\b(?:must|never|always|do not|don['’]t|only|constraints?|rules?|requirements?|non-goals?|out of scope)\b|必须|禁止|不要|нельзя|должн/i;
/** The headings of what says when the work is done, and of what is already settled. */
const SETTLING = /acceptance|success.criteria|verification|validation|decisions?\b/i;
/** A heading, or a tag on a line of its own, which some plans use instead. */
const SECTION_START = /^(?:#+ |<\w+>$)/m;

/** Paragraphs, with each heading joined to what follows it, and long ones cut between lines. */
function partsOf(text: string): string[] {
  const parts: string[] = [];
  let isOpen = false;
  for (const line of text.split("\n").map((each) => each.trimEnd())) {
    const last = parts.at(-1) ?? "";
    if (line === "") isOpen &&= /^#+ [^\n]*$/.test(last);
    else if (isOpen && last.length + line.length < MAX_PART_LENGTH)
      parts[parts.length - 1] = `${last}\n${line}`;
    else isOpen = parts.push(line) > 0;
  }
  return parts;
}

/** `order` says which parts get the room first. */
function entriesOf(
  kind: string,
  parts: readonly string[],
  order: readonly number[],
  rank: number,
  first: number,
): BudgetEntry[] {
  const ranks: number[] = [];
  let length = 0;
  for (const index of order) {
    length += (parts[index] as string).length;
    ranks[index] = length <= first || index === order[0] ? rank : RANKS.rest + length / 1e9;
  }
  return parts.map((part, index) => ({
    kind,
    rank: ranks[index] as number,
    line: (shorten) => printable(shorten(part)).replace(/^/gm, "    "),
  }));
}

/** `firstPart` is the text that is most likely to be shown. */
export function phaseEntries({ title, description }: Phase): { entries: BudgetEntry[]; firstPart: string } {
  const isTitle = (part: string): boolean =>
    part.replace(/^(?:#+ |[-*] \[.\] (?:\([\d :TZ-]+\) )?)/, "") === title;
  const parts = partsOf(description).filter((part) => !isTitle(part));
  const entries = entriesOf(OF_PHASE, parts, [...parts.keys()], RANKS.acceptance, FIRST_OF_PHASE);
  const isWhole = (part: string, index: number): boolean =>
    entries[index]?.rank === RANKS.acceptance && part.length < 2 * MAX_PART_LENGTH;
  return { entries, firstPart: parts.filter(isWhole).join("\n") };
}

export function rulesSection({ plan, goal }: Workflow): Section {
  const isGoal = (part: string): boolean => toldIn(goal)(part.replace(/^(?:#+ )?\W*goal\W*$/im, ""));
  const parts = partsOf((plan?.rules ?? "").replace(/^# .*/, (title) => (isGoal(title) ? "" : title))).filter(
    (part) => !isGoal(part),
  );
  // Sections stay together, since a paragraph may mean the opposite without its heading.
  const sections: number[][] = [];
  for (const [index, part] of parts.entries())
    if (index === 0 || part.search(SECTION_START) === 0) sections.push([index]);
    else sections.at(-1)?.push(index);
  const weightOf = (section: readonly number[]): number => {
    const texts = section.map((index) => parts[index] as string);
    const heading = texts[0]?.split("\n")[0] ?? "";
    if (BINDING.test(heading)) return 3;
    if (SETTLING.test(heading)) return 2;
    return texts.filter((text) => BINDING.test(text)).length / texts.length;
  };
  const order = sections
    .map((section) => ({ section, weight: weightOf(section) }))
    .sort((one, other) => other.weight - one.weight)
    .flatMap(({ section }) => section);
  return {
    heading: "## The plan's rules",
    entries: entriesOf(OF_RULES, parts, order, RANKS.rules, FIRST_OF_RULES),
  };
}
