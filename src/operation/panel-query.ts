// Reads the fields of a request from the viewer's page.
import { CairnError } from "../../projections/kernel/errors.js";
import type { PanelQuery } from "./feature.js";

export function numberIn(query: PanelQuery, name: string): number | undefined {
  const text = query[name];
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text)) return Number(text);
  throw new CairnError("INVALID_INPUT", `${name} is not a whole number.`, "Give one, or none.");
}
