// The lines of a brief, each with its rank in the claim to the budget.
import { code, firstFew, prose } from "../kernel/text.js";
import { type BudgetEntry, ESSENTIAL, type Shorten } from "../shared/budget.js";

/** Each list's first few entries take its rank. The rest come after the first few of every list. */
export const RANKS = {
  acceptance: 1,
  risks: 2,
  overrides: 3,
  flagged: 4,
  changes: 5,
  detail: 6,
  output: 7,
  notes: 8,
  phases: 9,
  context: 10,
};
const FIRST_FEW = 8;
const AFTER_THE_REST = 100;

export type BriefLine = (shorten: Shorten) => string;

export function essential(line: BriefLine): BudgetEntry {
  return { rank: ESSENTIAL, kind: "", line };
}

export function ranked<Item>(
  kind: string,
  rank: number,
  items: readonly Item[],
  line: (item: Item, shorten: Shorten) => string,
): BudgetEntry[] {
  return items.map((item, index) => ({
    kind,
    rank: index < FIRST_FEW ? rank : AFTER_THE_REST + index,
    line: (shorten) => line(item, shorten),
  }));
}

export function labelled(label: string): (text: string, shorten: Shorten) => string {
  return (text, shorten) => `- ${label}${prose(shorten(text))}`;
}

export function fileList(files: readonly string[]): BudgetEntry[] {
  return ranked("file lists", RANKS.detail, files.length === 0 ? [] : [files], (paths, shorten) => {
    return `- Files: ${firstFew(
      paths.map((path) => code(shorten(path))),
      12,
    )}`;
  });
}
