// The texts that values may be, as far as they are known.
import { bounded, ofKind, type Value, type Values, withItems } from "./values.js";

/** Stands for a part that is not known. */
export const HOLE = "\0";
const MAX_TEXT_LENGTH = 4000;

/** The texts that it may be, with holes. Just a hole if none is known. */
export function patternsOf(values: Values): string[] {
  const patterns = ofKind(values, "text").map((value) => value.text);
  return patterns.length === 0 ? [HOLE] : patterns;
}

/** The texts that it may be, or may list, that are known in full. */
export function textsOf(values: Values): string[] {
  const texts = ofKind(withItems(values), "text").map((value) => value.text);
  return [...new Set(texts)].filter((content) => !content.includes(HOLE));
}

/** What it may be once the settings are known. A text, such as a fallback, comes before any setting. */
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
