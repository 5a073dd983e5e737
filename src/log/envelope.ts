// Reads a line's facts. They have one layout, and matching it costs a third of parsing them as JSON.
import type { RecordedEvent } from "../../projections/kernel/event.js";

const PLAIN = String.raw`[^"\\\0-\x1f]*`;
const TEXT = String.raw`"(${PLAIN}(?:\\.${PLAIN})*)"`;
const FACTS =
  String.raw`^\[\{"actor":${TEXT},"at":"(${PLAIN})","data":(?:\{\}|(\{.*\})),"id":"(${PLAIN})"` +
  String.raw`(?:,"key":${TEXT})?(?:,"session":${TEXT})?,"type":"[\w.:/-]+","v":([1-9]\d*)\},\t`;
const THROUGH_THE_TAB = new RegExp(`${FACTS}$`, "s");
const THROUGH_THE_SALT = new RegExp(String.raw`${FACTS}\["${PLAIN}",$`, "s");

/** `opening` is the line up to its words' object. Null or a `SyntaxError` if it holds no event. */
export function wholeEvent(opening: string, type: string, words: object): RecordedEvent | null {
  const match = THROUGH_THE_SALT.exec(opening);
  return match && eventOf(match, type, words);
}

export function erasedEvent(facts: string, type: string): RecordedEvent | null {
  const match = THROUGH_THE_TAB.exec(facts);
  return match && { ...eventOf(match, type, {}), erased: true };
}

function eventOf(match: RegExpExecArray, type: string, words: object): RecordedEvent {
  const [, actor = "", at = "", facts, id = "", key, session, v] = match;
  const data = facts === undefined ? words : { ...words, ...JSON.parse(facts) };
  const event: RecordedEvent & { key?: string; session?: string } = {
    actor: unescaped(actor),
    at,
    data,
    id,
    type,
    v: Number(v),
  };
  if (key !== undefined) event.key = unescaped(key);
  if (session !== undefined) event.session = unescaped(session);
  return event;
}

function unescaped(text: string): string {
  return text.includes("\\") ? JSON.parse(`"${text}"`) : text;
}
