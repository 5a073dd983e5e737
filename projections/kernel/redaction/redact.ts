import { withoutHomes } from "./homes.js";
import { isSecretField } from "./named.js";
import { endsInSecretWord, secrecyOf } from "./names.js";
import { findSecrets, mayHoldSecret } from "./rules.js";
import type { Span } from "./span.js";

const MAX_ARGUMENTS = 256;

export interface Surroundings {
  /** The user's home folder. */
  readonly home: string;
  /** Values that are secret whatever they look like. */
  readonly secrets: readonly string[];
}

/** Removes secrets and home paths from text, and counts them. */
export class Redactor {
  count = 0;
  readonly #surroundings: Surroundings;
  #secrets: readonly string[] | undefined;

  constructor(surroundings: Surroundings) {
    this.#surroundings = surroundings;
  }

  text(original: string): string {
    const { home } = this.#surroundings;
    // Gathering them reads files, so it waits until there is text to redact.
    this.#secrets ??= this.#surroundings.secrets;
    let text = original.toWellFormed();
    let isSuspect = mayHoldSecret(text);
    for (const secret of this.#secrets) isSuspect ||= text.includes(secret);
    if (isSuspect) text = this.#without(text, findSecrets(text, this.#secrets));
    if (home.length > 1 && text.includes(home)) text = this.#withoutHome(text, home);
    return isSuspect ? withoutHomes(text, () => this.#replaced("~")) : text;
  }

  /** Redacts every string in a JSON value. A field's name counts, and so do the arguments before one in a list. */
  value<Value>(value: Value): Value {
    if (typeof value === "string") return this.text(value) as Value;
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value))
      return (isCommand(value) ? this.#command(value) : value).map((item) => this.value(item)) as Value;
    if (value.constructor !== Object) {
      if (value instanceof Date || value instanceof Uint8Array) return value;
      if (value instanceof Set) return new Set(this.value([...value])) as Value;
      if (value instanceof Map) return new Map(Array.from(value, (entry) => this.#entry(entry))) as Value;
    }
    const copy = { ...value } as Record<string, unknown>;
    for (const key of Object.keys(copy)) {
      const item = copy[key];
      copy[key] = isSecretField(key, item) ? this.#replaced("[redacted:secret]") : this.value(item);
    }
    return copy as Value;
  }

  #entry([key, item]: readonly [unknown, unknown]): [unknown, unknown] {
    return typeof key === "string"
      ? [key, this.value({ [key]: item })[key]]
      : [this.value(key), this.value(item)];
  }

  /** Removes the secrets that only the neighbouring arguments reveal. */
  #command(words: readonly string[]): string[] {
    const spans = findSecrets(commandLine(words), []);
    let next = 0;
    return words.map((word, index) => {
      const { length } = quoted(word);
      const offset = next + (length - word.length) / 2;
      next += length + 1;
      if (followsSecretFlag(word, words[index - 1])) return this.#replaced("[redacted:secret]");
      const inside = spans.filter(({ start, end }) => start >= offset && end <= offset + word.length);
      return this.#without(word, inside, offset);
    });
  }

  #replaced(replacement: string): string {
    this.count++;
    return replacement;
  }

  #withoutHome(text: string, home: string): string {
    return text.replaceAll(home, (_, index: number) => {
      const isWholePath =
        !/[\w.~-]/.test(text.charAt(index - 1)) && !/[\w-]/.test(text.charAt(index + home.length));
      return isWholePath ? this.#replaced("~") : home;
    });
  }

  #without(text: string, spans: readonly Span[], offset = 0): string {
    let result = "";
    let copied = 0;
    for (const { kind, start, end } of spans) {
      result += text.slice(copied, start - offset) + this.#replaced(`[redacted:${kind}]`);
      copied = end - offset;
    }
    return result + text.slice(copied);
  }
}

export function isCommand(items: readonly unknown[]): items is readonly string[] {
  return (
    items.length <= MAX_ARGUMENTS &&
    items.every((item) => typeof item === "string") &&
    items.some((item) => item.startsWith("-") || item === "set" || item === "login")
  );
}

/** Quotes without escaping, so that an offset in the line is also one in a word. */
export function commandLine(words: readonly string[]): string {
  return words.map(quoted).join(" ");
}

function quoted(word: string): string {
  return /[\s;&|<>]/.test(word) ? `'${word}'` : word;
}

function followsSecretFlag(word: string, before = ""): boolean {
  const secrecy = /^--[\w-]{1,64}$/.test(before) && endsInSecretWord(before) ? secrecyOf(before) : null;
  return secrecy !== null && secrecy !== "possible" && !/^(?:-|\[redacted:)/.test(word);
}
