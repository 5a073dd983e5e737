// How an event's data is stored: split into facts and erasable fields, tagged where JSON falls short, or in a blob.

import { CairnError } from "../../../projections/kernel/errors.js";
import type { Draft, EventDefinition } from "../../../projections/kernel/event.js";
import { isPlainObject, type JsonRecord } from "../../../projections/kernel/json.js";
import type { Redactor } from "../../../projections/kernel/redaction/redact.js";
import { sha256Hex } from "../log/digest.js";
import { canonical, findNonJson } from "../log/json.js";
import { MAX_BLOB_EVENT_BYTES } from "../log/limits.js";
import { IN_BLOB, TAGGED, withTags } from "../log/values.js";

export interface StoredForm {
  /** The facts and the erasable fields together. */
  readonly stored: JsonRecord;
  readonly facts: JsonRecord | null;
  readonly words: JsonRecord;
  readonly blob?: { readonly hash: string; readonly content: Uint8Array } | undefined;
}

/** Cairn's own events are plain JSON and fit a line, so that any tool can read them. */
export function isBuiltIn(definition: EventDefinition): boolean {
  return definition.sharesName !== undefined;
}

/** Refuses data that would not come back as it was given. Says whether it is plain JSON. */
export function checkData({ definition, event: { data } }: Draft, place: () => string): boolean {
  if (!isPlainObject(data)) throw invalid(place(), "data is not a plain object", "Wrap it, as in { value }.");
  if (TAGGED in data || IN_BLOB in data)
    throw invalid(place(), `"${TAGGED}" and "${IN_BLOB}" are reserved names`, "Rename the field.");
  // Captured text may have been cut inside a surrogate pair. The redactor repairs that, so it is allowed.
  const leniency = { allowsLoneSurrogates: definition.redact };
  const problem = findNonJson(data, leniency);
  if (problem === null) return true;
  const left = isBuiltIn(definition) ? problem : findNonJson(tagFields(data, place()), leniency);
  if (left !== null) throw invalid(place(), `data${left}`, "Convert it to JSON values first.");
  return false;
}

export function partsOf(definition: EventDefinition, data: JsonRecord, redactor?: Redactor): StoredForm {
  if (!definition.facts.some((name) => name in data)) {
    const words = redactor?.value(data) ?? data;
    return { stored: words, facts: null, words };
  }
  const facts: [string, unknown][] = [];
  const rest: [string, unknown][] = [];
  // Fields that are in order need no sorting when they are encoded.
  for (const name of Object.keys(data).sort())
    (definition.facts.includes(name) ? facts : rest).push([name, data[name]]);
  return formOf(Object.fromEntries(facts), Object.fromEntries(rest), redactor);
}

function formOf(facts: JsonRecord, rest: JsonRecord, redactor?: Redactor): StoredForm {
  const words = redactor?.value(rest) ?? rest;
  return { stored: { ...words, ...facts }, facts, words };
}

export function tagged(form: StoredForm, place: string): StoredForm {
  const [facts, words] = [
    { ...tagFields(form.facts ?? {}, place), [TAGGED]: true },
    tagFields(form.words, place),
  ];
  return { stored: { ...words, ...facts }, facts, words };
}

export function inBlob(form: StoredForm, place: string): StoredForm {
  const content = Buffer.from(canonical(form.words));
  if (content.length > MAX_BLOB_EVENT_BYTES) throw oversizedEvent(place, "64 MiB");
  const hash = sha256Hex(content);
  const facts = { ...form.facts, [IN_BLOB]: hash };
  return { stored: facts, facts, words: {}, blob: { hash, content } };
}

function tagFields(fields: JsonRecord, place: string): JsonRecord {
  const present = Object.entries(fields).filter(([, value]) => value !== undefined);
  return Object.fromEntries(
    present.map(([name, value]) => [name, withTags(value, `${place}: data.${name}`, "INVALID_EVENT")]),
  );
}

export function invalid(place: string, problem: string, hint: string): CairnError {
  return new CairnError("INVALID_EVENT", `${place}: ${problem}. Nothing was recorded.`, hint);
}

export function oversizedEvent(place: string, limit: string): CairnError {
  return new CairnError(
    "TOO_LARGE",
    `${place} is over the limit of ${limit}. Nothing was recorded.`,
    "Keep large content in a file, and record its path or hash.",
  );
}
