// A plan's own text in a brief. It is indented as code, so that its tables survive and its marks open nothing.

import { printable } from "../kernel/text.js";
import type { BudgetEntry, Section } from "../shared/budget.js";
import { signatureOf } from "../shared/terms.js";
import type { Phase, Workflow } from "../workflow/model.js";
import { toldIn } from "../workflow/views.js";
import { RANKS } from "./entries.js";
import { type Part, partsOf } from "./plan-parts.js";
import { byWorth } from "./plan-worth.js";

export const OF_PHASE = "parts of the phase";
export const OF_RULES = "parts of the plan";

/** This much of the phase, and of the rules, comes before the rest of the brief's lists. */
const FIRST_OF_PHASE = 3000;
const FIRST_OF_RULES = 1500;

/** `order` says which parts get the room first. Each brings the parts that it cannot be read without. */
function entriesOf(
  kind: string,
  parts: readonly Part[],
  order: readonly Part[],
  rankAt: (length: number) => number,
): BudgetEntry[] {
  const ranks = new Map<Part, number>();
  let length = 0;
  for (const wanted of order) {
    const needed: Part[] = [];
    for (let part: Part | null = wanted; part !== null && !ranks.has(part); part = part.parent)
      needed.push(part);
    for (const part of needed.reverse()) {
      ranks.set(part, rankAt(length) + length / 1e9);
      length += part.text.length;
    }
  }
  return parts.flatMap((part) => {
    const rank = ranks.get(part);
    return rank === undefined
      ? []
      : { kind, rank, line: (shorten) => printable(shorten(part.text)).replace(/^/gm, "    ") };
  });
}

/** The parts with its criteria come first, and then the others as they stand. */
export function phaseEntries({ title, description, acceptance }: Phase): BudgetEntry[] {
  const [opening = "", ...others] = description.split("\n");
  const isTitle = opening.replace(/^(?:#+ |[-*] \[.\] (?:\([\d :TZ-]+\) )?)/, "") === title;
  const parts = partsOf(isTitle ? others.join("\n") : description);
  const criteria = new Set(acceptance.map(lettersOf));
  const holdsCriterion = ({ text }: Part): boolean =>
    text.split("\n").some((line) => criteria.has(lettersOf(line.replace(/<\/?\w+>|\[x\]/g, ""))));
  return entriesOf(OF_PHASE, parts, [...parts.filter(holdsCriterion), ...parts], (length) =>
    length < FIRST_OF_PHASE ? RANKS.acceptance : RANKS.restOfPhase,
  );
}

export function rulesSection({ plan, goal, phases }: Workflow, phase: Phase | undefined): Section {
  const isGoal = toldIn(goal);
  const rules = (plan?.rules ?? "").replace(/^# .*/m, (title) => (isGoal(title) ? "" : title));
  const parts = partsOf(withoutSummaries(rules, phases));
  const isInPhase = toldIn(phase?.description ?? "");
  const said = new Set<string>();
  const isNew = ({ text }: Part): boolean =>
    !isGoal(text.replace(/^\W*goal\W*/i, "")) &&
    !isInPhase(text) &&
    said.size < said.add(signatureOf(text)).size;
  const order = byWorth(parts, `${phase?.title ?? ""}\n${phase?.description ?? ""}`).filter(isNew);
  return {
    heading: "## The plan's rules",
    entries: entriesOf(OF_RULES, parts, order, (length) =>
      length < FIRST_OF_RULES ? RANKS.rules : RANKS.rest,
    ),
  };
}

/** A plan's checklist of its own phases repeats the brief's list, with ticks that may be out of date. */
function withoutSummaries(rules: string, phases: readonly Phase[]): string {
  const titles = new Set(phases.map(({ title }) => lettersOf(title)));
  return rules.replace(/^[-*] \[.\] (?:\*\*)?(?:\p{L}+ [\d.]+: )?([^*\n]+).*\n?/gmu, (line, title: string) =>
    titles.has(lettersOf(title)) ? "" : line,
  );
}

function lettersOf(text: string): string {
  return text.toLowerCase().replace(/\P{L}+/gu, "");
}
