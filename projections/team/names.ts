import { CairnError } from "../kernel/errors.js";
import { slug } from "../kernel/text.js";

/** The one spelling by which an actor is addressed, whatever its case. */
export function addressOf(actor: string): string {
  return (
    actor
      .trim()
      .toLowerCase()
      .replace(/^@(?=.)/, "") || actor
  );
}

/** The one spelling of a task's id, a role or a room, which is safe to type unquoted and to name a branch. */
export function requireName(text: string, what: string): string {
  const name = slug(text, /[^\p{L}\p{M}\p{N}_]+/gu);
  if (name !== "") return name;
  throw new CairnError("INVALID_INPUT", `"${text}" cannot name a ${what}.`, "Use letters or digits.");
}
