import { CairnError } from "../../../projections/kernel/errors.js";
import { clip } from "../../../projections/kernel/text.js";
import { isId } from "../log/ids.js";

const HINT = "Ids are in the first column of `cairn log`.";

export function eventIdOf(typed: string): string {
  const id = typed.trim().toUpperCase();
  if (isId(id)) return id;
  throw new CairnError("INVALID_INPUT", `"${clip(typed, 40)}" is not a whole event id.`, HINT);
}

export function noSuchEvent(id: string): CairnError {
  return new CairnError("NOT_FOUND", `There is no event ${id}.`, HINT);
}
