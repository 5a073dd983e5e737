// Which parts of a plan an agent most needs for the current phase, where not all of them fit.

import { append } from "../kernel/lists.js";
import { termsOf } from "../shared/terms.js";
import { MAX_PART_LENGTH, type Part } from "./plan-parts.js";

type Sign = readonly [pattern: RegExp, worth: number];

const BINDING =
  /\b(?:must(?:_haves)?|no new|never|always|(?:do|does|should) not|don['’]t|avoid|only|unchanged|constraints?|rules?|requirements?|principles?|conventions?|non-goals?|out of scope|nunca|siempre|sempre|debe|deve)\b|必须|必須|禁止|不要|不得|规范|原则|方針|반드시|금지|원칙|нельзя|должн|только|правил/i;

/** What the headings over a part add to its worth. */
const IN_HEADINGS: readonly Sign[] = [
  [BINDING, 3],
  // What the work is, when it is done, and what is already settled.
  [
    /overview|purpose|goals?\b|plan of work|acceptance|success|verification|validation|decisions?\b|stack/i,
    1.5,
  ],
  [/progress|status|retrospective|surprises|timeline|estimate|future|resources|references/i, -2],
];

const IN_TEXT: readonly Sign[] = [
  [BINDING, 1.5],
  // A command to run.
  [/`[a-z]+ [^`]{1,100}`/, 1],
  // A list of paths, which shares many words with a phase and says little.
  [/(?:^[ @-]{0,8}[\w.-]{1,80}\/\S{1,200}\n){3}/m, -3],
  // A drawing.
  [/[│├└─┌┐┘]|\+--|-->/, -2],
];

const AS_CODE = -1;
/** The worth of the part that shares the most rare words with the phase. */
const AS_CLOSEST = 5;
/** Each further part of a section is worth this much less, so that one long section cannot take all the room. */
const AS_FURTHER = -0.15;

/** The parts that are not headings, the most needed first. `subject` is the phase's text. */
export function byWorth(parts: readonly Part[], subject: string): Part[] {
  const headings = headingsOver(parts);
  const over = (part: Part): string => headings.get(part) as string;
  const texts = parts.filter(({ kind }) => kind !== "heading");
  const closeness = closenessTo(
    subject,
    texts.map((part) => `${over(part).split("\n")[0]} ${part.text}`),
  );
  const sections = new Map<string, { part: Part; worth: number }[]>();
  for (const [index, part] of texts.entries()) {
    const worth =
      worthOf(over(part), IN_HEADINGS) +
      worthOf(part.text, IN_TEXT) +
      (part.kind === "code" ? AS_CODE : 0) +
      AS_CLOSEST * (closeness[index] as number);
    append(sections, over(part), { part, worth });
  }
  const bestFirst = (one: { worth: number }, other: { worth: number }): number => other.worth - one.worth;
  return [...sections.values()]
    .flatMap((section) =>
      section.sort(bestFirst).map(({ part, worth }, place) => ({ part, worth: worth + place * AS_FURTHER })),
    )
    .sort(bestFirst)
    .map(({ part }) => part);
}

function worthOf(text: string, signs: readonly Sign[]): number {
  return signs.reduce((sum, [pattern, worth]) => sum + (pattern.test(text) ? worth : 0), 0);
}

/** The headings over each part, the nearest first. */
function headingsOver(parts: readonly Part[]): Map<Part | null, string> {
  const headings = new Map<Part | null, string>();
  for (const part of parts) {
    const above = headings.get(part.parent) ?? "";
    headings.set(part, part.kind === "heading" ? `${part.text.slice(0, MAX_PART_LENGTH)}\n${above}` : above);
  }
  return headings;
}

/** From 0 to 1 for each text. A word counts for more if few of the texts have it. */
function closenessTo(subject: string, texts: readonly string[]): number[] {
  const wanted = new Set(termsOf(subject));
  const shared = texts.map((text) => [...new Set(termsOf(text))].filter((term) => wanted.has(term)));
  const counts = new Map<string, number>();
  for (const term of shared.flat()) counts.set(term, (counts.get(term) ?? 0) + 1);
  const sums = shared.map((terms) =>
    terms.reduce((sum, term) => sum + Math.log(texts.length / (counts.get(term) as number)), 0),
  );
  const highest = sums.reduce((most, sum) => Math.max(most, sum), 1);
  return sums.map((sum) => sum / highest);
}
