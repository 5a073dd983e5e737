// The possible strings of values.
import { bounded, ofKind, type Value, type Values, withItems } from "./values.js";

/** Marks an unknown part of a string. */
export const HOLE = "\0";
const MAX_TEXT_LENGTH = 4000;

/** The possible strings, with holes. A single hole if none is known. */
export function patternsOf(values: Values): string[] {
  const patterns = ofKind(values, "text").map((value) => value.text);
  return patterns.length === 0 ? [HOLE] : patterns;
}

/** The possible strings that are fully known, including the items of lists. */
export function textsOf(values: Values): string[] {
  const texts = ofKind(withItems(values), "text").map((value) => value.text);
  return [...new Set(texts)].filter((content) => !content.includes(HOLE));
}

/** The possible strings, with a placeholder for each setting. A literal, such as a fallback, wins over a setting. */
export function templatesOf(values: Values): string[] {
  return partsOf(values)
    .map(({ template }) => template)
    .filter((template) => template !== HOLE);
}

function partsOf(values: Values): { text: string; template: string }[] {
  const texts = ofKind(values, "text").map((value) => ({
    text: value.text,
    template: value.template ?? value.text,
  }));
  const template = values.find((value) => value.template !== undefined)?.template ?? HOLE;
  return texts.length > 0 ? texts : [{ text: HOLE, template }];
}

export function joined(left: Values, right: Values): Values {
  const ends = partsOf(right);
  const texts: Value[] = [];
  for (const start of partsOf(left))
    for (const end of ends)
      texts.push({
        kind: "text",
        text: (start.text + end.text).slice(0, MAX_TEXT_LENGTH),
        template: (start.template + end.template).slice(0, MAX_TEXT_LENGTH),
      });
  return bounded(texts);
}
