// Checks for callers without types. A misspelt option must not read as "every event", or as "the default ledger".

import { CairnError } from "../../projections/kernel/errors.js";
import { LOG_NAMES, type LogName } from "../../projections/kernel/event.js";
import { isObject, textOf } from "../../projections/kernel/json.js";
import type { Projection } from "../../projections/kernel/projection.js";
import { isText } from "./log/corrections.js";

/** What a value must be, and the test for it. */
type Rule = readonly [expected: string, fits: (value: unknown) => boolean];

const text: Rule = ["a string", isText];
const filled: Rule = ["text that is not blank", (value) => textOf(value) !== null];
const flag: Rule = ["a boolean", (value) => typeof value === "boolean"];
const count: Rule = ["a whole number", (value) => Number.isInteger(value) && (value as number) >= 0];
const point: Rule = ["a string or a Date", (value) => isText(value) || value instanceof Date];
const callback: Rule = ["a function", (value) => typeof value === "function"];
const having = (name: string, expected: string): Rule => [expected, (value) => name in Object(value)];
const listOf = ([expected, fits]: Rule): Rule => [
  `a list, each ${expected}`,
  (value) => Array.isArray(value) && value.every(fits),
];
const signal = having("aborted", "an AbortSignal");

const FILTER = {
  types: listOf(text),
  actor: text,
  session: text,
  where: ["an object", isObject],
  since: point,
  until: point,
} as const;
const OPTIONS = {
  openLedger: {
    ...{ dir: text, cwd: text, actor: text, session: text },
    store: having("openChain", "a store"),
    events: listOf(having("upcasters", "what defineEvent returns")),
  },
  postgresStore: { url: text, pool: having("totalCount", "a Pool of pg"), ledger: text, dir: text },
  append: { expect: having("head", "an object with a head") },
  expect: { head: ["an id or null", () => true], ...FILTER },
  read: { ...FILTER, log: text, after: point, before: point, at: point, limit: count, reverse: flag },
  subscribe: {
    ...FILTER,
    log: text,
    after: [point[0], (value) => value === null || point[1](value)],
    signal,
  },
  consume: { ...FILTER, log: text, signal, follow: flag, onErased: callback },
  project: { key: text, at: point },
  head: { log: ['"work" or "activity"', (value) => LOG_NAMES.includes(value as LogName)] },
  erase: { id: filled, text: filled, session: filled, force: flag, reason: filled, yes: flag, dryRun: flag },
  close: { timeout: ["a number of seconds", (value) => typeof value === "number" && value >= 0] },
  verify: { signal, onProgress: callback },
} as const satisfies Record<string, Record<string, Rule>>;

export function requireOptions(method: keyof typeof OPTIONS, options: unknown): void {
  if (options === undefined) return;
  const rules: Readonly<Record<string, Rule>> = OPTIONS[method];
  const refuse = (problem: string): never => {
    const hint = `Pass an object with any of: ${Object.keys(rules).join(", ")}.`;
    throw new CairnError("INVALID_INPUT", `The options of ${method}: ${problem}`, hint);
  };
  for (const [name, value] of isObject(options) ? Object.entries(options) : refuse("Expected an object")) {
    const [expected, fits] =
      (Object.hasOwn(rules, name) ? rules[name] : undefined) ?? refuse(`${name}: Unknown field`);
    if (value !== undefined && !fits(value)) refuse(`${name}: Expected ${expected}`);
  }
}

export function requireProjection(projection: Projection | undefined): void {
  if (projection?.events instanceof Map) return;
  throw new CairnError("INVALID_INPUT", "That is not a projection.", "Pass what defineProjection returns.");
}
