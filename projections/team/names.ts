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

const IRC_PREFIX = "irc:";

/** Anyone can take any nick, so the prefix keeps a nick from passing for an actor of the project. */
export function ircActor(nick: string): string {
  return IRC_PREFIX + nick.replace(/[^\p{L}\p{N}_|^`{}[\]\\-]/gu, "_").slice(0, 50);
}

export function isFromIrc(actor: string): boolean {
  return actor.startsWith(IRC_PREFIX);
}

/** The one spelling of a task's id, a role or a room, which is safe to type unquoted and to name a branch. */
export function requireName(text: string, what: string): string {
  const name = slug(text, /[^\p{L}\p{M}\p{N}_]+/gu);
  if (name !== "") return name;
  throw new CairnError("INVALID_INPUT", `"${text}" cannot name a ${what}.`, "Use letters or digits.");
}
