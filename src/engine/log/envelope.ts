// Reads a line's facts. They have one layout, and matching it costs a third of parsing them as JSON.
import type { RecordedEvent } from "../../../projections/kernel/event.js";

const PLAIN = String.raw`[^"\\\0-\x1f]*`;
const TEXT = String.raw`"(${PLAIN}(?:\\.${PLAIN})*)"`;
const FACTS =
  String.raw`^\[\{"actor":${TEXT},"at":"(${PLAIN})","data":(?:\{\}|(\{.*\})),"id":"(${PLAIN})"` +
  String.raw`(?:,"key":${TEXT})?(?:,"session":${TEXT})?,"type":"[\w.:/-]+","v":([1-9]\d*)\},\t`;
const THROUGH_THE_TAB = new RegExp(`${FACTS}$`, "s");
const THROUGH_THE_SALT = new RegExp(String.raw`${FACTS}\["${PLAIN}",$`, "s");

export type OpenEvent = { -readonly [Name in keyof RecordedEvent]: RecordedEvent[Name] };

const BLANK: OpenEvent = { id: "", type: "", v: 1, at: "", actor: "", data: null };

/**
 * After one unlucky collection, V8 may allocate all objects from a literal as long-lived. A replay then takes twice
 * the memory and a third more time. So each per-event object is a copy or a class instance, never a literal.
 */
export function blankEvent(): OpenEvent {
  return { ...BLANK };
}

/** `opening` is the line up to its erasable fields. Returns null, or throws a `SyntaxError`, if it is not an event. */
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
  const event = blankEvent();
  event.actor = unescaped(actor);
  event.at = at;
  event.data = facts === undefined ? words : { ...words, ...JSON.parse(facts) };
  event.id = id;
  event.type = type;
  event.v = Number(v);
  if (key !== undefined) event.key = unescaped(key);
  if (session !== undefined) event.session = unescaped(session);
  return event;
}

function unescaped(text: string): string {
  return text.includes("\\") ? JSON.parse(`"${text}"`) : text;
}
