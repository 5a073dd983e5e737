// Parsed JSON can take fifty times the memory of its text, so a large payload is shortened before it is parsed.

const MAX_PARSED_BYTES = 4 * 1024 * 1024;
/** Each level scans its bytes again. Agents put nothing that a hook reads deeper than this. */
const MAX_DEPTH = 3;
const MIN_BUDGET_BYTES = 64;
const LONGEST_ESCAPE_BYTES = 6;
const MAX_MEMBERS = 10_000;
const QUOTE = 34;
const COMMA = 44;
const COLON = 58;
const OPEN_BRACKET = 91;
const BACKSLASH = 92;
const CLOSE_BRACKET = 93;
const OPEN_BRACE = 123;
const CLOSE_BRACE = 125;
const BLANKS = /^\s*/;

/** The same JSON if it is small. Otherwise long strings lose their middle, and long lists and objects their end. */
export function abridged(json: Buffer, budget: number = MAX_PARSED_BYTES, depth: number = 0): string {
  if (json.length <= budget) return json.toString();
  const start = Buffer.byteLength(BLANKS.exec(json.toString("utf8", 0, 1024))?.[0] ?? "");
  if (json[start] === QUOTE) return abridgedString(json.subarray(start, json.lastIndexOf('"') + 1), budget);
  const isObject = json[start] === OPEN_BRACE;
  if (depth === MAX_DEPTH || !(isObject || json[start] === OPEN_BRACKET)) return "null";

  const members: string[] = [];
  let left = budget;
  let end = start;
  do {
    const from = end + 1;
    const valueStart = isObject ? endOfValue(json, from) + 1 : from;
    end = endOfValue(json, valueStart);
    // An unfinished payload must not pass for a whole one.
    if (end >= json.length) return "";
    if (valueStart - from > left / 2) break;
    // No member takes over half of what is left, so a large one leaves room for those after it.
    const member =
      json.toString("utf8", from, valueStart) + abridged(json.subarray(valueStart, end), left / 2, depth + 1);
    members.push(member);
    left -= member.length + 1;
  } while (json[end] === COMMA && left > MIN_BUDGET_BYTES && members.length < MAX_MEMBERS);
  return isObject ? `{${members.join()}}` : `[${members.join()}]`;
}

/** The index of the comma, colon or bracket after the value that begins at `start`. */
function endOfValue(json: Buffer, start: number): number {
  let depth = 0;
  const { length } = json;
  for (let index = start; index < length; index++) {
    const byte = json[index];
    if (byte === QUOTE) index = closingQuote(json, index);
    else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) depth++;
    else if (
      byte === CLOSE_BRACE || byte === CLOSE_BRACKET
        ? depth-- === 0
        : depth === 0 && (byte === COMMA || byte === COLON)
    )
      return index;
  }
  return length;
}

function closingQuote(json: Buffer, opening: number): number {
  let index = json.indexOf(QUOTE, opening + 1);
  while (index !== -1 && isEscaped(json, index)) index = json.indexOf(QUOTE, index + 1);
  return index === -1 ? json.length : index;
}

function isEscaped(json: Buffer, index: number): boolean {
  let start = index;
  while (json[start - 1] === BACKSLASH) start--;
  return (index - start) % 2 === 1;
}

/** Keeps both ends, since a command's exit status is often at the end of its output. No escape is cut in two. */
function abridgedString(json: Buffer, budget: number): string {
  if (json.length <= budget) return json.toString();
  const cutNear = (target: number): number => {
    const index = Math.floor(target);
    const slash = json.subarray(0, index).lastIndexOf(BACKSLASH);
    if (slash === -1 || index - slash >= LONGEST_ESCAPE_BYTES) return index;
    return isEscaped(json, slash) ? slash - 1 : slash;
  };
  const headEnd = cutNear(budget / 2);
  const tailStart = Math.max(headEnd, cutNear(json.length - budget / 2));
  return `${json.toString("utf8", 0, headEnd)}\\n${json.toString("utf8", tailStart)}`;
}
