import { closest } from "fastest-levenshtein";

const MOST_LISTED = 12;
const LONGEST_COMPARED = 200;

/** A hint for a name that is not among `known`: the nearest one, and the others if they are few. */
export function suggest(name: string, known: readonly string[]): string {
  if (known.length === 0) return "There are none yet, so add one first.";
  const typed = name.slice(0, LONGEST_COMPARED).toLowerCase();
  const nearest = known.find((candidate) => candidate.includes(typed)) ?? closest(typed, known);
  const listed = known.length > 1 && known.length <= MOST_LISTED ? ` Known: ${known.join(", ")}.` : "";
  return `Did you mean "${nearest}"?${listed}`;
}
