// Agents hand a hook's own words back as if the user had typed them.
import { textOf } from "../../../projections/kernel/json.js";

export const REMINDER_OPENING = "Cairn: Files were edited since a required check last ran";
export const CHALLENGE_OPENING = "Cairn: The answer says that the tests pass";

const CONTEXT_START = "<hook_context>";
const CONTEXT_END = "</hook_context>";
/** What an agent may put in front of a stop hook's words. */
const FEEDBACK_LABEL = /^(?:Stop hook feedback:|<hook_prompt[^>]{0,500}>)\s*/;

/** The part of a prompt that the user wrote, if any. */
export function usersWords(prompt: unknown): string | null {
  let text = textOf(prompt)?.trimStart() ?? "";
  while (text.startsWith(CONTEXT_START) && text.includes(CONTEXT_END))
    text = text.slice(text.indexOf(CONTEXT_END) + CONTEXT_END.length).trimStart();
  const said = text.replace(FEEDBACK_LABEL, "");
  return [REMINDER_OPENING, CHALLENGE_OPENING].some((opening) => said.startsWith(opening))
    ? null
    : textOf(text);
}
