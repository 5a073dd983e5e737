// Finds the values that follow a secret's name, in the syntax of settings, code, markup and prose.

import { endsInSecretWord, type Secrecy, secrecyOf } from "./names.js";
import { matchAt, type Span } from "./span.js";
import { isCode, isPlaceholder, isReference, looksGenerated, looksRandom } from "./values.js";

/** Alone, these name entries of maps, test results and signed data. Only in an address do they carry credentials. */
const EVERYDAY_NAME = /^(?:key|pass|sig|signature|sid)$/i;
const NAME_START = /(?<=((?:\b(?:api|access|secret|private|license|signing|master) )?[\w.-]{0,64}))/iy;

const MAX_JUDGED_LENGTH = 128;
const QUOTE = String.raw`\\{0,3}["'\x60]`;
const GAP = String.raw`[ \t]{0,40}`;
const LINE_END = String.raw`[ \t]{0,4}(?:\r?\n|\\n)${GAP}`;
/** What may stand between a name and its value. The group `loose` is what prose also has there. */
const LINK = new RegExp(
  [
    `(?:${QUOTE})?,?(?:${LINE_END}|${GAP})(?:${QUOTE})?value(?:${QUOTE})?${GAP}[:=]${GAP}`,
    String.raw`</key>\s{0,40}<string>|(?: [\w:]{1,20}="[^"<>]{0,80}"){0,3}>\s{0,40}(?:<!\[CDATA\[)?(?=[^<>\n]{1,256}(?:\]\]>)?\s{0,40}</)`,
    String.raw`: [|>][-+]?${LINE_END}|(?:: ?&?[A-Za-z]{3,9}\??| string) = `,
    String.raw`(?:${QUOTE})?\]?\*{0,2}${GAP}(?::{1,3}=|=>|[?.]=|={1,3}|:(?!:))(?:\*\*(?= ))?${GAP}(?:[bru@](?=["']))?`,
    String.raw`(?<call>(?:${QUOTE},|\(|(?:${QUOTE}[\])])? (?:\|\||\?\?|or)) ?(?=${QUOTE}))`,
    String.raw`(?<loose>\x60?(?: (?:is|was|to)(?: now)?:?| {1,40}\|)?[ \t]{1,40})`,
  ].join("|"),
  "iy",
);
// A bare value may hold `&`, `;` or `,`, unless the next setting or command starts there.
const VALUE = new RegExp(
  String.raw`(?:${QUOTE})?((?<=")[^"\n]{1,512}?(?=\\{0,3}")|(?<=')[^'\n]{1,512}(?=')|(?<=\x60)[^\x60\n]{1,512}(?=\x60)|` +
    String.raw`[^\s"'\x60,;&)}=|](?:[^\s"'\x60,;&)}<\\]|[,;&)}<](?![\w.%-]{1,40}[=:]|User )(?=[\w!#$%*+@^])|\\(?![nrt"'\\\s])){0,${MAX_JUDGED_LENGTH - 1}})`,
  "y",
);
const REST_OF_VALUE = /[\w+/=.%~-]*/y;

/** The secret after a name, if there is one. `cue` is the name from its secret's word on, at `index`. */
export function namedAt(text: string, cue: string, index: number): Span | null {
  const link = matchAt(LINK, text, index + cue.length);
  const match = link && matchAt(VALUE, text, link.index + link[0].length);
  if (link === null || match === null || cue.endsWith(".")) return null;
  const value = match[1] as string;
  if (value.length < 4 || (link.groups?.loose !== undefined && !looksGenerated(value))) return null;

  const name = (matchAt(NAME_START, text, index)?.[1] ?? "") + cue;
  const before = text.slice(Math.max(0, link.index - name.length - 10), link.index - name.length);
  if (before === "[redacted:" || (EVERYDAY_NAME.test(name) && !/[?&]$/.test(before))) return null;
  const secrecy = secrecyOf(name);
  const syntax = syntaxOf(name, link, value.length < match[0].length);
  if (secrecy === null || !isNamedSecret(value, secrecy, syntax)) return null;
  const end = match.index + match[0].length;
  // The pattern stops early, so that a long word full of names is not read again for each.
  const rest = value.length < MAX_JUDGED_LENGTH ? "" : (matchAt(REST_OF_VALUE, text, end)?.[0] ?? "");
  return { kind: "secret", start: end - value.length, end: end + rest.length };
}

/** `variable` is `NAME=value`, `literal` a quoted value, `field` a bare one, and `prose` has only words between. */
type Syntax = "variable" | "literal" | "field" | "prose";

function syntaxOf(name: string, { 0: link, groups }: RegExpExecArray, isQuoted: boolean): Syntax {
  if (groups?.call !== undefined) return "prose";
  if (groups?.loose !== undefined) {
    const isStated = /^--/.test(name) || (/pass/i.test(name) && link.includes(" is"));
    return isStated && endsInSecretWord(name) ? "field" : "prose";
  }
  if (!endsInSecretWord(name)) return "field";
  if (link === "=" && (isQuoted || /^--|[A-Z]$/.test(name) || /pass|pwd/i.test(name))) return "variable";
  return isQuoted || link.endsWith(">") ? "literal" : "field";
}

/** The less the name and the syntax say, the more the value itself must look like a secret. */
function isNamedSecret(value: string, secrecy: Secrecy, syntax: Syntax): boolean {
  if (value.length < 4 || isPlaceholder(value) || isReference(value)) return false;
  const isPassword = secrecy === "password";
  if (secrecy === "possible")
    return looksRandom(value) && (syntax !== "prose" || (/^[\w+/=-]{24,}$/.test(value) && !isHash(value)));
  if (/^[~^>=<v]{0,2}\d+\.\d+\.[\w.-]{1,12}$/.test(value)) return false;
  if (/^[\d.,:_-]+$/.test(value))
    return /^\d+$/.test(value) && syntax !== "prose" && value.length >= (isPassword ? 6 : 12);
  if (syntax === "variable") return !/^[a-z_]*(?:pass|pwd|token|secret|key)[a-z_]*$/i.test(value);
  if (syntax === "literal" && isPassword) return !/password/i.test(value) || looksGenerated(value);
  if (isCode(value) && !(isPassword && /\d/.test(value) && !/\.|Array|^[a-z]/.test(value))) return false;
  if (syntax !== "prose") return value.length >= (isPassword ? 6 : 8) && looksGenerated(value);
  return looksRandom(value) || (isPassword && /^(?=.*[A-Za-z]{3}).(?=.*\d)[^\s/:]{7,}$/.test(value));
}

/** A commit or an event's id, which prose often puts after a word such as "auth". */
function isHash(value: string): boolean {
  return /^(?:[\da-f]{40}|[\dA-Z]{26})$/.test(value);
}

/** Whether a field of a JSON object holds a secret, by its name. */
export function isSecretField(name: string, value: unknown): value is string {
  if (typeof value !== "string" || value.length < 6 || name.length > 64) return false;
  const secrecy = secrecyOf(name);
  return (
    secrecy !== null &&
    !EVERYDAY_NAME.test(name) &&
    isNamedSecret(value, secrecy, endsInSecretWord(name) ? "literal" : "field")
  );
}
