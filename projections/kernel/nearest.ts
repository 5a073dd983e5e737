import { closest } from "fastest-levenshtein";

const MAX_LISTED = 12;
const MAX_COMPARED_LENGTH = 200;

/** A hint for a name that is not among `known`: the nearest one, and the others if they are few. */
export function suggest(name: string, known: readonly string[]): string {
  if (known.length === 0) return "There are none yet, so add one first.";
  const typed = name.slice(0, MAX_COMPARED_LENGTH).toLowerCase();
  const nearest = known.find((candidate) => candidate.includes(typed)) ?? closest(typed, known);
  const listed = known.length > 1 && known.length <= MAX_LISTED ? ` Known: ${known.join(", ")}.` : "";
  return `Did you mean "${nearest}"?${listed}`;
}
