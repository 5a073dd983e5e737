// Callers without types. A misspelt option must not read as "every event", or as "the default ledger".
import * as Schema from "effect/Schema";
import { CairnError } from "../../projections/kernel/errors.js";
import { LOG_NAMES } from "../../projections/kernel/event.js";
import type { Projection } from "../../projections/kernel/projection.js";
import { decodeOrRefuse, type Fields } from "../../projections/kernel/schema.js";

const { optional } = Schema;
const text = optional(Schema.String);
const point = Schema.Union([Schema.String, Schema.Date]);

function having(name: string, expected: string): Schema.declare<object> {
  return Schema.declare((value): value is object => name in Object(value), { expected });
}

const FILTER = {
  types: optional(Schema.Array(Schema.String)),
  actor: text,
  session: text,
  where: optional(Schema.Record(Schema.String, Schema.Unknown)),
  since: optional(point),
  until: optional(point),
};

const OPTIONS = {
  openLedger: {
    dir: text,
    cwd: text,
    actor: text,
    session: text,
    store: optional(having("openChain", "a store")),
    events: optional(Schema.Array(having("upcasters", "what defineEvent returns"))),
  },
  append: { expect: optional(Schema.Struct({ head: Schema.Unknown, ...FILTER })) },
  read: { ...FILTER, log: text, after: optional(point), at: optional(point) },
  subscribe: {
    ...FILTER,
    log: text,
    after: optional(Schema.NullOr(point)),
    signal: optional(having("aborted", "an AbortSignal")),
  },
  project: { key: text, at: optional(point) },
  head: { log: optional(Schema.Literals(LOG_NAMES)) },
} satisfies Record<string, Fields>;

export function requireOptions(method: keyof typeof OPTIONS, options: unknown): void {
  if (options === undefined) return;
  const fields: Fields = OPTIONS[method];
  decodeOrRefuse(Schema.Struct(fields), options, {
    code: "INVALID_INPUT",
    subject: `The options of ${method}`,
    hint: `Pass an object with any of: ${Object.keys(fields).join(", ")}.`,
  });
}

export function requireProjection(projection: Projection | undefined): void {
  if (projection?.events instanceof Map) return;
  throw new CairnError("INVALID_INPUT", "That is not a projection.", "Pass what defineProjection returns.");
}
