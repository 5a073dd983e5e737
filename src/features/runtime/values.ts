import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { CairnError } from "../../../projections/kernel/errors.js";
import type { CheckpointRecord } from "../../../projections/runtime/records.js";
import type { Stored } from "../../../projections/runtime/stored.js";
import { parseJsonText } from "../../../projections/shared/json-text.js";
import { decodeValue, encodeValue } from "../../engine/log/values.js";
import type { Journal } from "../../engine/replay/journal.js";
import { CurrentCall, type Op, withJournal } from "../../operation/context.js";

/** Longer values go in a blob, which costs two more syncs but keeps replay fast. This much fits an event when escaped. */
const MAX_INLINE_LENGTH = 64 * 1024;

export async function storeJson(journal: Journal, json: string): Promise<Stored> {
  if (json.length <= MAX_INLINE_LENGTH) return { json, blob: null };
  return { json: null, blob: await journal.putBlob(Buffer.from(json)) };
}

/** A missing value is an error, so that a runtime never continues without it. */
export async function loadJson(journal: Journal, { json, blob }: Stored, subject: string): Promise<string> {
  if (json !== null) return json;
  const content = blob === null ? null : await journal.getBlob(blob);
  if (content !== null) return new TextDecoder().decode(content);
  const cause = blob === null ? "was erased" : `is in the blob ${blob}, which is missing or damaged`;
  throw new CairnError("NOT_FOUND", `${subject} ${cause}.`, "Carry on from a point that does not need it.");
}

export function load(stored: Stored, subject: string): Op<unknown> {
  return withJournal(async (journal) => decodeValue(await loadJson(journal, stored, subject)));
}

export function loadCheckpoint({ checkpoint, state }: CheckpointRecord): Op<unknown> {
  return load(state, `The state of checkpoint ${checkpoint.id}`);
}

export function value(description: string): Schema.optional<Schema.Unknown> {
  return Schema.optional(Schema.Unknown.annotate({ description }));
}

/** Stores the value of an input field, which a command line gives as JSON text. */
export function storeField(given: unknown, subject: string): Op<Stored> {
  return Effect.flatMap(CurrentCall, ({ channel }) =>
    withJournal(async (journal) => {
      const isText = typeof given === "string" && (channel === "cli" || channel === "terminal");
      const parsed = isText ? parseJsonText(given, "INVALID_INPUT", subject) : given;
      return storeJson(journal, encodeValue(parsed, subject));
    }),
  );
}

/** A value for a person or a pipe, as JSON with the tags that it is stored with. */
export function valueText(shown: unknown): string {
  return JSON.stringify(JSON.parse(encodeValue(shown, "The value")), null, 2);
}
