// Fits a document into a token budget: all essential entries, others by rank, and a note of what was left out.

import * as Numbers from "fp-ts/lib/number.js";
import * as Ord from "fp-ts/lib/Ord.js";
import { clip, code } from "../kernel/text.js";

/** Shortens stored text to what the budget allows. */
export type Shorten = (text: string) => string;

export interface BudgetEntry {
  /** 0 is essential, and is always kept. The highest ranks are dropped first. */
  readonly rank: number;
  /** What to call it if it is left out, in the plural. */
  readonly kind: string;
  readonly line: (shorten: Shorten) => string;
}

export interface Section {
  readonly heading: string;
  readonly entries: readonly BudgetEntry[];
}

export interface Fitted {
  readonly text: string;
  readonly tokens: number;
  /** How many of each kind were left out. */
  readonly omitted: Readonly<Record<string, number>>;
  /** Whether any text was cut short. */
  readonly isShortened: boolean;
}

export const ESSENTIAL = 0;

/** Tokenisers give about four bytes a token for prose, and nearer three for paths, code and CJK text. */
export const BYTES_PER_TOKEN = 3;
/** Length limits for stored text, tried in order until the essential entries fit. */
const LENGTHS = [Number.POSITIVE_INFINITY, 2000, 800, 400, 200, 100, 60];
/** Text that is not essential gets at most this share of the budget, so that one entry cannot crowd out the rest. */
const MAX_SHARE = 1 / 6;

const encoder = new TextEncoder();
const byRank = Ord.contramap(({ rank }: BudgetEntry) => rank)(Numbers.Ord);

export function estimateTokens(text: string): number {
  return Math.ceil(encoder.encode(text).length / BYTES_PER_TOKEN);
}

/** `unlisted` counts, by kind, the items that the caller has already left out. `commands` show each kind in full. */
export function fitToBudget(
  sections: readonly Section[],
  budget: number,
  unlisted: Readonly<Record<string, number>>,
  commands: Readonly<Record<string, string>> = {},
): Fitted {
  const entries = sections.flatMap((section) => section.entries);
  const optional = entries.filter(({ rank }) => rank !== ESSENTIAL).sort(byRank.compare);
  const essentials = entries.filter(({ rank }) => rank === ESSENTIAL);
  const room = budget * BYTES_PER_TOKEN;
  const attempt = (length: number, count: number): Fitted => {
    const optionalLength = Math.min(length, Math.max(100, Math.floor(room * MAX_SHARE)));
    const lengths = new Map([
      ...essentials.map((entry) => [entry, length] as const),
      ...optional.slice(0, count).map((entry) => [entry, optionalLength] as const),
    ]);
    return render(sections, lengths, unlisted, commands);
  };

  // The essentials may take two thirds of the room before they are shortened to make way for the rest.
  const whole = attempt(Number.POSITIVE_INFINITY, optional.length);
  if (whole.tokens <= budget) return whole;
  const length =
    LENGTHS.find((candidate) => attempt(candidate, 0).tokens <= budget * (candidate > 200 ? 2 / 3 : 1)) ??
    (LENGTHS.at(-1) as number);
  let fits = 0;
  for (let step = 2 ** Math.ceil(Math.log2(optional.length + 1)); step >= 1; step /= 2) {
    if (fits + step <= optional.length && attempt(length, fits + step).tokens <= budget) fits += step;
  }
  const fitted = attempt(length, fits);
  if (fitted.tokens <= budget) return fitted;
  const text = `${fitted.text}\nOver budget: the above is never dropped.`;
  return { ...fitted, text, tokens: estimateTokens(`${text}\n`) };
}

function render(
  sections: readonly Section[],
  lengths: ReadonlyMap<BudgetEntry, number>,
  unlisted: Readonly<Record<string, number>>,
  commands: Readonly<Record<string, string>>,
): Fitted {
  const omitted = Object.fromEntries(Object.entries(unlisted).filter(([, count]) => count > 0));
  let isShortened = false;
  const blocks = sections.flatMap(({ heading, entries }) => {
    const lines = entries.flatMap((entry) => {
      const length = lengths.get(entry);
      if (length === undefined) {
        omitted[entry.kind] = (omitted[entry.kind] ?? 0) + 1;
        return [];
      }
      return entry.line((text) => {
        isShortened ||= text.length > length;
        return clip(text, length);
      });
    });
    return lines.length === 0 ? [] : [[heading, ...lines].join("\n")];
  });
  const gaps = [
    ...Object.entries(omitted).map(
      ([kind, count]) => `${kind} (${count}${kind in commands ? `: ${code(commands[kind] as string)}` : ""})`,
    ),
    ...(isShortened ? ["the ends of long text"] : []),
  ];
  if (gaps.length > 0) blocks.push(`Left out: ${gaps.join(", ")}. Raise --budget, or see \`cairn log\`.`);
  const text = blocks.join("\n\n");
  return { text, tokens: estimateTokens(`${text}\n`), omitted, isShortened };
}
