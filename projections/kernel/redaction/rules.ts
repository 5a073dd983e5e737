// Every way to find a secret. Each pattern is bounded or anchored, so that redaction stays linear.

import { COMMAND_CUES, findFlagged, findPositional, hintsAtCommand } from "./commands.js";
import { candidateAfter, findIssued } from "./issuers.js";
import { namedAt } from "./named.js";
import { NAME_CUES } from "./names.js";
import { eachMatch, type Span, spanOf } from "./span.js";
import { isCode, isPlaceholder, isReference, looksGenerated, looksRandom } from "./values.js";

interface SecretRule {
  readonly kind: Span["kind"];
  /** Text without this is not searched. */
  readonly marker: string;
  readonly pattern: RegExp;
  /** Decides on a match that the pattern alone cannot tell from ordinary text. */
  readonly confirm?: (secret: string) => boolean;
}

const RULES: readonly SecretRule[] = [
  {
    kind: "private-key",
    marker: "VATE KEY",
    pattern:
      /-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?:[^-]|-(?!----)){0,16384}-----END [A-Z\d ]{0,40}-----|(?:(?:\s|\\n)+[A-Za-z0-9+/=]{16,})*)/g,
  },
  { kind: "private-key", marker: "+KEY+", pattern: /PRIVATE\+KEY\+[^\s+]{1,200}\+[0-9a-f]{8}\+[\w+/]{44}/g },
  // Hooks record commands, and the argument of `erase --text` is exactly the text that must not be stored.
  {
    kind: "secret",
    marker: "--text",
    pattern: /\berase [^\n]{0,300}?--text[ =](?<secret>"[^"\n]{1,512}"|'[^'\n]{1,512}'|[^\s"'[]\S*)/dg,
    confirm: (secret) => !/^[A-Z…]+\W?$/.test(secret),
  },
  // A password may hold a slash, but digits and then a slash are a port and a path.
  {
    kind: "password",
    marker: "@",
    pattern:
      /(?::\/\/[^\s:/"'[]{0,128}:(?!\d{1,5}\/|[$<{][^\s/@]{1,40}\/|\/)|:thin:\w{1,40}\/)(?<secret>[^\s"'<>]{1,256}?(?:@[^\s/"'<>]{0,128})?)@/dg,
    confirm: (secret) => !isPlaceholder(secret),
  },
  {
    kind: "password",
    marker: "@tcp(",
    pattern: /\w:(?<!\[redacted:)(?<secret>[^\s:"']{1,128})@tcp\(/dg,
    confirm: (secret) => !isPlaceholder(secret),
  },
  {
    kind: "token",
    marker: "@",
    pattern: /:\/\/(?<secret>[\w-]{20,256})(?::|:x-oauth-basic)?@/dg,
    confirm: looksRandom,
  },
];

const AUTHORIZATION =
  /\b(?:authorization\\?["']?\]?\s{0,4}[:=,]\s{0,4}\\?["'`]?(?:(?<scheme>basic|bearer|token|api-?key|key|bot|ssws|splunk) )?|bearer )(?<secret>[\w.~+/=-]{8,})/dgi;
const COOKIES = /\bcookie\\?["']?: ?\\?["']?(?<secret>[\w.-]{1,64}=[^\n"'\\]{1,4096})/dgi;

const CUE = new RegExp(`(?:${NAME_CUES})[\\w.-]{0,64}|bearer |${COMMAND_CUES}`, "gi");
/** A secret that is too short to look random needs one of these rare characters near it, and so does a home folder. */
const MARKER = /[-:=>|@_"'/WB](?:(?<=[:=>|@_"]|[ \t]-|[ (]'|(?:home|Users)\/|SSW)|(?<=B)earer )/;
/** Plain sentences have none of those symbols, and no digit or capital inside a word. */
const NOT_PLAIN = /[-:=>|@_"'/\dA-Z](?<=\S.|\W)/;
const PASSWORD_IN_PROSE = /asswor|assphr/;

/** Most text holds no secret and no home folder, and this says so quickly. */
export function mayHoldSecret(text: string): boolean {
  if (text.length < 8 || !NOT_PLAIN.test(text)) return false;
  return MARKER.test(text) || PASSWORD_IN_PROSE.test(text) || candidateAfter(text, 0) !== null;
}

/** In order. Two that overlap become one. */
export function findSecrets(text: string, known: readonly string[]): Span[] {
  const found: Span[] = [];
  for (const secret of known.filter((value) => value !== "")) {
    for (let start = text.indexOf(secret); start !== -1; start = text.indexOf(secret, start + secret.length))
      found.push({ kind: "secret", start, end: start + secret.length });
  }
  for (const { kind, marker, pattern, confirm } of RULES) {
    if (!text.includes(marker)) continue;
    eachMatch(pattern, text, (match) => {
      if (confirm?.(match.groups?.secret ?? "") !== false) found.push(spanOf(kind, match));
    });
  }
  findIssued(text, found);
  findFlagged(text, found);
  findByWords(text, found);
  return found.length < 2 ? found : merged(found);
}

/** One pass finds the words that secrets follow. The rarer searches run only if their word is there. */
function findByWords(text: string, found: Span[]): void {
  let [hasHeader, searchedTo] = [false, 0];
  eachMatch(CUE, text, ({ 0: cue, index }) => {
    hasHeader ||= /^(?:authorization$|bearer |cookie$)/i.test(cue);
    if (index >= searchedTo && hintsAtCommand(text, index)) searchedTo = findPositional(text, index, found);
    const span = namedAt(text, cue, index);
    if (span === null) return;
    found.push(span);
    CUE.lastIndex = span.end;
  });
  if (hasHeader) findInHeaders(text, found);
}

function findInHeaders(text: string, found: Span[]): void {
  eachMatch(AUTHORIZATION, text, (match) => {
    const { scheme, secret = "" } = match.groups ?? {};
    const isLikely = scheme !== undefined || (/^b/i.test(match[0]) ? looksGenerated : looksRandom)(secret);
    if (isLikely && !isPlaceholder(secret) && !isReference(secret) && !isCode(secret))
      found.push(spanOf("token", match));
  });
  eachMatch(COOKIES, text, (match) => {
    const { start, end } = spanOf("token", match);
    for (const { 0: value, index } of text.slice(start, end).matchAll(/(?<==)[^\s;]{16,}/g))
      if (looksRandom(value))
        found.push({ kind: "token", start: start + index, end: start + index + value.length });
  });
}

function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans.sort((one, other) => one.start - other.start)) {
    const last = result.at(-1);
    if (last === undefined || span.start >= last.end) result.push(span);
    else result[result.length - 1] = { ...last, end: Math.max(last.end, span.end) };
  }
  return result;
}
