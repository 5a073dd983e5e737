// A text may be stored inside other text: a step's result is JSON in a string, and bytes are in base64.

const ESCAPE = /\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt])/g;
const BASE64 = /[A-Za-z0-9+/]+={0,2}/g;
const MAX_LAYERS = 4;
/** A shorter text turns up by chance when ordinary words are read as base64. */
const MIN_ENCODED_LENGTH = 4;

export function holdsText(stored: string, text: string, layers = MAX_LAYERS): boolean {
  if (stored.includes(text)) return true;
  if (layers === 0 || stored.length < text.length) return false;
  const unescaped = stored.replace(ESCAPE, (escaped) => JSON.parse(`"${escaped}"`));
  if (unescaped !== stored && layers > 1) return holdsText(unescaped, text, layers - 1);
  if (text.length < MIN_ENCODED_LENGTH) return unescaped.includes(text);
  for (const [run] of unescaped.matchAll(BASE64)) {
    const couldHold = run.length % 4 === 0 && 3 * run.length >= 4 * text.length;
    if (couldHold && holdsText(Buffer.from(run, "base64").toString(), text, layers - 1)) return true;
  }
  return unescaped.includes(text);
}
