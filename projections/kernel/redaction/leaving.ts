// The second look, at what is about to leave the machine. It searches further than redaction does. But a find stops
// a push, so a plain word or a documented example does not count.

import { isSecretField } from "./named.js";
import { commandLine, isCommand } from "./redact.js";
import { findSecrets, mayHoldSecret } from "./rules.js";
import type { Span } from "./span.js";
import { isPlaceholder, looksGenerated, looksRandom } from "./values.js";

const EXAMPLE = /example|redacted|dummy|fake|placeholder|changeme|12345678|abcdefgh/i;
const HASH_OR_ID = /^(?:[\da-f]+|\d[\dA-Z]{25}|[\d:.TZ-]{24})$/;
const ENCODED = /(?<![\w+/-])[\w+/-]{16,65536}/g;
/** A sentence that names a secret, and then gives a value: "the token for staging, …". */
const ANNOUNCED =
  /\b(?:pass(?:word|phrase)|secret|token|credentials?|(?:api|access|private) key)\b(?:[ ,:]{1,2}[A-Za-z']{1,16}){0,6}[ ,:\n]{1,3}["'`]?([A-Za-z\d+/]{24,})(?![\w.-]{2})/gi;

/** Whether any text in a JSON value holds a secret. Keys count, since they may be a user's text. */
export function holdsSecret(value: unknown, known: readonly string[]): boolean {
  if (typeof value === "string") return isInText(value, known);
  if (typeof value !== "object" || value === null) return false;
  if (Array.isArray(value)) {
    const isInCommand = isCommand(value) && isPlainlyIn(commandLine(value), known);
    return isInCommand || value.some((item) => holdsSecret(item, known));
  }
  return Object.entries(value).some(
    ([key, item]) =>
      isPlainlyIn(key, known) ||
      (isSecretField(key, item) && isHardToGuess(item)) ||
      holdsSecret(item, known),
  );
}

function isInText(text: string, known: readonly string[]): boolean {
  if (!mayHoldSecret(text) || HASH_OR_ID.test(text)) return known.some((secret) => text.includes(secret));
  return (
    isPlainlyIn(text, known) ||
    [...text.matchAll(ANNOUNCED)].some(([, value = ""]) => isMixed(value) && isHardToGuess(value)) ||
    decodings(text).some((decoded) => isPlainlyIn(decoded, known))
  );
}

function isPlainlyIn(text: string, known: readonly string[]): boolean {
  if (known.some((secret) => text.includes(secret))) return true;
  return (
    mayHoldSecret(text) &&
    findSecrets(text, []).some(({ kind, start, end }) => isCertain(kind, text.slice(start, end)))
  );
}

function isCertain(kind: Span["kind"], value: string): boolean {
  // A key's first line, with no key after it, is only a mention.
  if (kind === "private-key") return /[\w+/]{40}/.test(value);
  return isHardToGuess(value) || ((kind === "token" || kind === "password") && isJumbled(value));
}

/** A generated value may have no digit. Its capitals then begin no words. */
function isJumbled(value: string): boolean {
  const strayCapitals = value.match(/[A-Z](?![a-z]{3})/g)?.length ?? 0;
  return /^[\w-]{12,}$/.test(value) && /[a-z][A-Z]/.test(value) && strayCapitals >= 3 && !isDummy(value);
}

function isDummy(value: string): boolean {
  return (
    isPlaceholder(value) ||
    EXAMPLE.test(value) ||
    /^(?:test|pass|secret|token|admin)[a-z_-]*\d{1,4}$/i.test(value)
  );
}

function isHardToGuess(value: string): boolean {
  return (
    value.length >= 8 && !isDummy(value) && (looksGenerated(value) || /^(?:AKIA|ASIA)[A-Z]{16}$/.test(value))
  );
}

/** Hashes and ids are written in one case. */
function isMixed(value: string): boolean {
  return looksRandom(value) && /[a-z]/.test(value) && /[A-Z]/.test(value);
}

/** The text that is hidden by percent signs or base64. */
function decodings(text: string): string[] {
  const unescaped = text.replace(/%([2-7][\dA-F])/gi, (_, hex: string) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
  const decoded = (text.match(ENCODED) ?? []).map(fromBase64).filter((plain) => /^[\s -~]+$/.test(plain));
  return unescaped === text ? decoded : [unescaped, ...decoded];
}

function fromBase64(encoded: string): string {
  const whole = encoded.length % 4 === 1 ? encoded.slice(0, -1) : encoded;
  return atob(whole.replaceAll("-", "+").replaceAll("_", "/"));
}
