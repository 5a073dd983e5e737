// Parses a recall query.
import { DAY_MS } from "../kernel/time.js";
import { termsOf } from "../shared/terms.js";
import type { Facet } from "./documents.js";
import { type Stems, stemsFor } from "./forms.js";
import { MARKS } from "./marks.js";

export interface RecallQuery {
  readonly terms: readonly string[];
  readonly stems: Stems;
  readonly facet: Facet | null;
  /** The marks of the sort of answer that is wanted: a reason for "why", a time for "when". */
  readonly wanted: number;
  /** Whether a day, counted from 1970, lies in the period that it names. */
  readonly period: ((day: number) => boolean) | null;
}

const FACETS: readonly (readonly [Facet, RegExp])[] = [
  [
    "changes",
    /\bwhat(?:['’]s| has| have| was| did)?(?: we| i)?(?: been)? (?:changed?|new|done|happened)\b|\b(?:recent|latest) changes\b|^changes\b/i,
  ],
  [
    "next",
    /\bwhat(?:['’]s| is| comes)? (?:next|left|remains)\b|\bwhat (?:should|do|shall|to)(?: i| we)? (?:do|work on)(?: next| now)?\b|\bnext (?:steps?|actions?)\b|^next\W*$/i,
  ],
  [
    "traps",
    /\b(?:(?:any |known )*(?:traps|gotchas|pitfalls|risks)|known (?:issues|problems|trap)|watch out)\b/i,
  ],
];
const FILLER = /\b(?:recently|lately|so far|left|to do|know)\b/gi;
const MONTHS = "january february march april may june july august september october november december".split(
  " ",
);
const DATE = new RegExp(
  `\\b(?:(?<before>\\d\\d?)(?:st|nd|rd|th)?,? (?:of )?)?(?<month>${MONTHS.join("|")})\\b(?: (?<after>\\d\\d?)(?:st|nd|rd|th)?\\b)?(?:,? ?(?<year>\\d{4}))?`,
  "gi",
);
const RECENT: Readonly<Record<string, readonly [number, number]>> = {
  today: [0, 0],
  yesterday: [1, 1],
  "this week": [7, 0],
  "last week": [14, 1],
};
const MAX_TERMS = 64;
/** What happens on a day is often written down a little later. */
const DAYS_TO_WRITE = 3;

/** `now` is in ISO 8601. */
export function queryOf(text: string, now: string): RecallQuery {
  const [facet = null, cue] = FACETS.find(([, pattern]) => pattern.test(text.trim())) ?? [];
  const period = periodOf(text, now);
  const withoutCue = cue && text.trim().replace(cue, " ").replace(FILLER, " ");
  const rest = withoutCue?.replace(period?.phrase ?? "", " ") ?? text;
  const terms = [...new Set(termsOf(rest))].slice(0, MAX_TERMS);
  const asksWhen = /^\W*(?:when|how long)\b/i.test(text);
  const wanted = /^\W*why\b/i.test(text) ? MARKS.reason : asksWhen ? MARKS.time : 0;
  return { terms, stems: stemsFor(rest, terms), facet, wanted, period: period?.holds ?? null };
}

function periodOf(text: string, now: string): { phrase: string; holds(day: number): boolean } | null {
  const iso = /\b(\d{4})-(\d\d)(?:-(\d\d))?\b/.exec(text);
  if (iso !== null)
    return { phrase: iso[0], holds: calendar(Number(iso[1]), Number(iso[2]) - 1, Number(iso[3])) };
  for (const { 0: phrase, groups = {}, index } of text.matchAll(DATE)) {
    const { before, month = "", after, year } = groups;
    // Alone, "may" and "march" are verbs as well.
    if (phrase === month && !/\b(?:in|of|during|last) $/i.test(text.slice(0, index))) continue;
    const holds = calendar(Number(year), MONTHS.indexOf(month.toLowerCase()), Number(before ?? after));
    return { phrase, holds };
  }
  const [phrase = ""] = /\b(?:today|yesterday|(?:this|last) week)\b/i.exec(text) ?? [];
  const [from, to] = RECENT[phrase.toLowerCase()] ?? [];
  const today = Math.floor(Date.parse(now) / DAY_MS);
  return from === undefined || to === undefined
    ? null
    : { phrase, holds: (day) => day >= today - from && day <= today - to };
}

/** The year and the day of the month are NaN if they were not given. */
function calendar(year: number, month: number, date: number): (day: number) => boolean {
  const isNamed = (day: number): boolean => {
    const time = new Date(day * DAY_MS);
    return (
      time.getUTCMonth() === month &&
      (Number.isNaN(year) || time.getUTCFullYear() === year) &&
      (Number.isNaN(date) || time.getUTCDate() === date)
    );
  };
  const known = new Map<number, boolean>();
  return (day) => {
    if (!known.has(day))
      known.set(day, Array.from({ length: DAYS_TO_WRITE + 1 }, (_, back) => day - back).some(isNamed));
    return known.get(day) as boolean;
  };
}
