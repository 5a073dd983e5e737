// What the name of a variable, field or flag says about its value.

/** A `possible` name, such as `STRIPE_KEY`, holds a secret only if its value looks random. */
export type Secrecy = "password" | "secret" | "possible";

/** Every name with a secrecy holds one of these. As part of a pattern that ignores case. */
export const NAME_CUES = "pass|pw|psk|secret|token|key|cred|auth|salt|sig|sess|sid|cookie";

const CUE = new RegExp(NAME_CUES, "i");
const PASSWORD = /(?:pass(?:w(?:or)?d|phrase|code)|^(?:store|key|require|db|ssh)pass|^pwd|^psk)$/;
const SECRET = /(?:secret|token|credentials?|(?:api|access|private|secret|auth)key)$/;
const POSSIBLE =
  /(?:key|^(?:pass|pw|auth|salt|sig|signature|sid|cookie|creds|secrets|(?:php|j)sess(?:ion)?id))$/;
const SECRET_KEY = /^(?:api|access|private|secret|account|signing|encryption|auth|master|license|preshared)$/;
const OTHER_KEY =
  /^(?:pub|public|publishable|primary|foreign|sort|partition|cache|idempotency|dedupe?|row|object|s3|host|site|issue|project|routing|storage|query|lookup|map|group|item|message|thread|trace|page|next|continuation|cancellation|sync)$/;
/** After a secret's word, these name something about the secret, as in `token_count`. */
const ATTRIBUTE =
  /^(?:count|files?|path|dir|ids?|names?|ur[li]|endpoint|type|kind|length|len|size|limit|usage|budget|ttl|expir[a-z]*|timeout|at|ms|seconds|policy|field|header|prefix|pattern|regexp?|format|version|arn|ref|env|var|variable|stdin|sock|hint|label|error|mode|method|provider|address|algorithm|fingerprint|sha\d*|digest|index|user|username|email|domain|host|reset|required|enabled|helper|command)$/;

/** The secret's word may be anywhere in the name: `DB_PASSWORD_PROD`, `jwtSecretV2` or `API key`. */
export function secrecyOf(name: string): Secrecy | null {
  if (!CUE.test(name)) return null;
  const words = name
    .replace(/([a-z])(?=[A-Z])/g, "$1 ")
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter((word) => word !== "");
  let found: Secrecy | null = null;
  for (const [index, numbered] of words.entries()) {
    const [word, before] = [numbered.replace(/(?<=\D)\d{1,3}$/, ""), words[index - 1] ?? ""];
    if (word === "public" || word === "publishable" || (index === 0 && word === "no")) return null;
    const isPass = (word === "pass" || word === "pw") && index > 0 && index === words.length - 1;
    if (PASSWORD.test(word) || (isPass && !/[a-z]-?Pass$|-pass$/.test(name))) found = "password";
    else if (found !== "password" && /^(?:key|token)$/.test(word) && OTHER_KEY.test(before)) found = null;
    else if (SECRET.test(word) || (word === "key" && SECRET_KEY.test(before))) found = "secret";
    else if (POSSIBLE.test(word)) found ??= "possible";
    else if (ATTRIBUTE.test(word)) found = null;
  }
  return found;
}

/** Whether the secret's word is the last, which makes even a plain value a secret. */
export function endsInSecretWord(name: string): boolean {
  return /(?:pass(?:w(?:or)?d|phrase|code)?|pwd?|psk|secret|token|credentials?|key)$/i.test(name);
}
