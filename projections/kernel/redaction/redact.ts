import { looksGenerated, MAY_HOLD_SECRET, RULES, SECRET_NAME, type SecretRule } from "./rules.js";

const ANY_HOME =
  /(?<![\w.~/-])(?:\/(?:home|Users)\/[\w.-]+|[A-Za-z]:[\\/]{1,2}Users[\\/]{1,2}[\w.-]+)|(?<=file:\/\/)\/(?:home|Users)\/[\w.-]+/g;
const MIN_KNOWN_SECRET_LENGTH = 8;

export interface Surroundings {
  /** The user's home folder. */
  readonly home: string;
  /** Values that are secret whatever they look like. */
  readonly secrets: readonly string[];
}

/** The values of secret environment variables. Longest first, so that none is only partly redacted. */
export function secretsIn(environment: Readonly<Record<string, string | undefined>>): string[] {
  return Object.entries(environment)
    .flatMap(([name, value = ""]) => (SECRET_NAME.test(name) && isDistinctive(value) ? [value] : []))
    .sort((one, other) => other.length - one.length);
}

// Replacing a password such as "postgres" everywhere would garble the text, and give the password away.
function isDistinctive(value: string): boolean {
  return value.length >= 16 || (value.length >= MIN_KNOWN_SECRET_LENGTH && looksGenerated(value));
}

/** Removes secrets and home paths from text, and counts them. */
export class Redactor {
  count = 0;
  readonly #surroundings: Surroundings;

  constructor(surroundings: Surroundings) {
    this.#surroundings = surroundings;
  }

  text(original: string): string {
    const { home, secrets } = this.#surroundings;
    let text = original.toWellFormed();
    for (const secret of secrets) {
      if (text.includes(secret)) text = text.replaceAll(secret, () => this.#replaced("[redacted:secret]"));
    }
    if (home.length > 1 && text.includes(home)) text = this.#withoutHome(text, home);
    if (!MAY_HOLD_SECRET.test(text)) return text;
    for (const rule of RULES) text = this.#applied(rule, text);
    return text.replace(ANY_HOME, () => this.#replaced("~"));
  }

  /** Redacts every string in a JSON value. In a list, what follows a flag such as `--token` is a secret. */
  value<Value>(value: Value): Value {
    if (typeof value === "string") return this.text(value) as Value;
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) {
      return value.map((item, index) =>
        isSecretArgument(item, value[index - 1]) ? this.#replaced("[redacted:secret]") : this.value(item),
      ) as Value;
    }
    const copy = { ...value } as Record<string, unknown>;
    for (const key of Object.keys(copy)) copy[key] = this.value(copy[key]);
    return copy as Value;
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

  #applied({ kind, pattern, confirm }: SecretRule, text: string): string {
    let result = "";
    let copied = 0;
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match !== null; match = pattern.exec(text)) {
      const [start, end] = match.indices?.groups?.secret ?? [match.index, pattern.lastIndex];
      if (confirm?.(text.slice(start, end), text.slice(match.index, start)) === false) continue;
      result += text.slice(copied, start) + this.#replaced(`[redacted:${kind}]`);
      copied = end;
    }
    return result + text.slice(copied);
  }
}

function isSecretArgument(item: unknown, before: unknown): boolean {
  const isFlag = typeof before === "string" && /^--(?!no-)[\w-]+$/.test(before);
  return isFlag && SECRET_NAME.test(before) && typeof item === "string" && !/^(?:-|\[redacted:)/.test(item);
}
