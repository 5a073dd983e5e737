// The lines of a brief. Lines of a lower rank get the budget first.
import { code, firstFew, prose } from "../kernel/text.js";
import { type BudgetEntry, ESSENTIAL, type Shorten } from "../shared/budget.js";

/** Each list's first few entries take its rank. The rest come after the first few of every list. */
export const RANKS = {
  acceptance: 1,
  risks: 2,
  overrides: 3,
  flagged: 4,
  changes: 5,
  rules: 5.5,
  detail: 6,
  output: 7,
  notes: 8,
  restOfPhase: 8.5,
  phases: 9,
  context: 10,
  rest: 11,
};
const FIRST_FEW = 8;
const AFTER_THE_REST = 100;

export type BriefLine = (shorten: Shorten) => string;

export function essential(line: BriefLine): BudgetEntry {
  return { rank: ESSENTIAL, kind: "", line };
}

export function ranked(
  kind: string,
  rank: number,
  lines: readonly BriefLine[],
  few: number = FIRST_FEW,
): BudgetEntry[] {
  return lines.map((line, index) => ({
    kind,
    rank: index < few ? rank : AFTER_THE_REST + index,
    line,
  }));
}

export function bullet(text: string, label = ""): BriefLine {
  return (shorten) => `- ${label}${prose(shorten(text))}`;
}

export function bullets(texts: readonly string[], label = ""): BriefLine[] {
  return texts.map((text) => bullet(text, label));
}

export function fileList(files: readonly string[]): BudgetEntry[] {
  const line: BriefLine = (shorten) => `- Files: ${firstFew(files.map(shorten).map(code), 12)}`;
  return files.length === 0 ? [] : ranked("file lists", RANKS.detail, [line]);
}
