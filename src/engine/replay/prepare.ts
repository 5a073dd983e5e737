// Turns a caller's event into a line that is ready to commit: validated, redacted, split and encoded.

import { CairnError } from "../../../projections/kernel/errors.js";
import type { Draft } from "../../../projections/kernel/event.js";
import type { JsonRecord } from "../../../projections/kernel/json.js";
import { Redactor, type Surroundings } from "../../../projections/kernel/redaction/redact.js";
import { describeIssues, lacksField, type Validation } from "../../../projections/kernel/schema.js";
import { parseTime } from "../../../projections/kernel/time.js";
import { EncodedEvent } from "../log/encode.js";
import { blankEvent, type OpenEvent } from "../log/envelope.js";
import { MAX_COMMIT_BYTES, MAX_EVENT_BYTES, MAX_LABEL_LENGTH } from "../log/limits.js";
import { withoutDropped } from "./dropped.js";
import type { StoredForm } from "./stored-form.js";
import { checkData, inBlob, invalid, isBuiltIn, oversizedEvent, partsOf, tagged } from "./stored-form.js";

/** Who is writing, unless an event says otherwise. */
export interface Author {
  readonly actor: string;
  readonly session: string | undefined;
  readonly surroundings: Surroundings;
}

export class PreparedEvent {
  /** As readers will see it. The writer fills in the id. */
  readonly event: OpenEvent;
  /** The data as it is stored, before the schema's transformations. */
  readonly stored: JsonRecord;
  /** With the fields that the schema drops. A log may hold the event in that form. */
  readonly given: JsonRecord;
  readonly encoded: EncodedEvent;
  readonly redactions: number;
  readonly draft: Draft;
  /** The erasable fields, if they are too large for a line. It is stored before the commit. */
  readonly blob: StoredForm["blob"];

  constructor(event: OpenEvent, form: StoredForm, given: JsonRecord, redactions: number, draft: Draft) {
    const { type, v, at, actor, session, key } = event;
    const { stored, facts, words, blob } = form;
    this.event = event;
    this.stored = stored;
    this.encoded = new EncodedEvent({ type, v, at, actor, session, key, facts, words });
    this.redactions = redactions;
    this.given = given;
    this.draft = draft;
    this.blob = blob;
  }
}

export async function prepareEvents(
  drafts: readonly Draft[],
  author: Author,
  now: string,
): Promise<PreparedEvent[]> {
  const prepared: PreparedEvent[] = [];
  let bytes = 0;
  const redactor = new Redactor(author.surroundings);
  const place = (): string => `Event ${prepared.length + 1} (${drafts[prepared.length]?.definition.type})`;
  for (const draft of drafts) {
    redactor.count = 0;
    const { definition } = draft;
    const isJson = checkData(draft, place);
    const parts = partsOf(
      definition,
      draft.event.data as JsonRecord,
      definition.redact ? redactor : undefined,
    );
    const validating = definition.validate(parts.stored);
    const data = validData(validating instanceof Promise ? await validating : validating, place);
    const kept = lacksField(parts.stored, data)
      ? partsOf(definition, await withoutDropped(parts.stored, data, definition.validate))
      : parts;
    const event = envelope(draft, data, author, now, place);
    const form = isJson ? kept : tagged(kept, place());
    let ready = new PreparedEvent(event, form, isJson ? parts.stored : form.stored, redactor.count, draft);
    if (ready.encoded.length > MAX_EVENT_BYTES && !isBuiltIn(definition)) {
      const apart = inBlob(form, place());
      ready = new PreparedEvent(event, apart, apart.stored, redactor.count, draft);
    }
    bytes += ready.encoded.length;
    if (ready.encoded.length > MAX_EVENT_BYTES) throw oversizedEvent(place(), "1 MiB");
    if (bytes > MAX_COMMIT_BYTES) {
      throw new CairnError(
        "TOO_LARGE",
        "The commit is over the limit of 16 MiB.",
        "Append its events in smaller batches.",
      );
    }
    prepared.push(ready);
  }
  return prepared;
}

function validData(result: Validation<unknown>, place: () => string): unknown {
  if (result.issues === undefined) return result.value;
  throw invalid(
    place(),
    describeIssues(result.issues),
    "Correct the data so that it fits the event's schema.",
  );
}

function envelope(
  { definition, event }: Draft,
  data: unknown,
  author: Author,
  now: string,
  place: () => string,
): OpenEvent {
  const { actor = author.actor, session = author.session, key, at } = event;
  const recorded = blankEvent();
  recorded.type = definition.type;
  recorded.v = definition.version;
  recorded.at = at === undefined ? now : isoTime(at, place);
  recorded.actor = label("actor", actor, place);
  recorded.data = data;
  if (session !== undefined) recorded.session = label("session", session, place);
  if (key !== undefined) recorded.key = label("key", key, place);
  return recorded;
}

function label(name: string, value: unknown, place: () => string): string {
  const isUsable = typeof value === "string" && value !== "" && value.length <= MAX_LABEL_LENGTH;
  if (isUsable && value.isWellFormed()) return value;
  throw invalid(
    place(),
    `its ${name} is unusable`,
    `Give it as text of 1 to ${MAX_LABEL_LENGTH} characters.`,
  );
}

function isoTime(at: string | Date, place: () => string): string {
  const time = parseTime(at);
  if (time !== null) return new Date(time).toISOString();
  throw invalid(place(), `"${at}" is not a time`, "Give `at` as a Date or as in 2027-01-02T10:00:00Z.");
}
