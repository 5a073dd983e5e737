// The search indexes, one for each log. An event adds rows and changes a few, whatever the size of the rest.

import type { EventDefinition } from "../kernel/event.js";
import type { Projection } from "../kernel/projection.js";
import { DAY_MS } from "../kernel/time.js";
import { defineIndex } from "../shared/projections.js";
import { type IndexRows, rowKind } from "../shared/rows.js";
import { termsOf } from "../shared/terms.js";
import {
  ACTIVITY_SOURCES,
  type Content,
  type RecallSource,
  searchableContent,
  WORK_SOURCES,
} from "./documents.js";
import { addForms } from "./forms.js";
import { actorsNamed, addPosting, addTraits, documents, seriesEnds, totals, totalsOf } from "./layout.js";
import { marksOf } from "./marks.js";
import { openingOf } from "./stems.js";

const actorNumbers = rowKind<number>("actor");
/** A session's number, and its newest document. */
const threads = rowKind<readonly [number, number]>("thread");
const questionTexts = rowKind<string>("asked");

const MAX_PASSAGE_LENGTH = 1500;
/** Documents of these kinds also score for terms in their neighbours in the same session. */
const CONVERSATION = ["note", "prompt", "answer"];

function searchIndex(name: string, events: readonly EventDefinition[]): Projection<unknown, "keyed"> {
  return defineIndex({ name, events, apply: (rows, event) => addEvent(rows, event as RecallSource) });
}

export const workIndex = searchIndex("cairn.index.recall.work", WORK_SOURCES);
export const activityIndex = searchIndex("cairn.index.recall.activity", ACTIVITY_SOURCES);

function addEvent(rows: IndexRows, event: RecallSource): void {
  if (event.type === "decision.asked" && !event.erased)
    questionTexts.set(rows, event.id, event.data.question);
  const content = searchableContent(event, (id) => questionTexts.get(rows, id));
  if (content.series !== undefined) seriesEnds.set(rows, content.series, event.id);
  if (event.erased || content.text === "") return;
  for (const text of passagesOf(content.text)) addDocument(rows, event, { ...content, text });
}

/** Long text is cut at white space, so that a hit can show the part that matched. */
function* passagesOf(text: string): Generator<string> {
  let start = 0;
  while (text.length - start > MAX_PASSAGE_LENGTH) {
    const window = text.slice(start, start + MAX_PASSAGE_LENGTH).replace(/[\ud800-\udbff]$/, "");
    const gap = Math.max(window.lastIndexOf(" "), window.lastIndexOf("\n"));
    const passage = gap > MAX_PASSAGE_LENGTH / 2 ? window.slice(0, gap) : window;
    yield passage;
    start += passage.length;
  }
  yield text.slice(start);
}

function addDocument(rows: IndexRows, event: RecallSource, content: Content): void {
  const { id: eventId, at, actor, session } = event;
  const { kind, text, files = [], facets = [], series = null } = content;
  const sums = { ...totalsOf(rows) };
  const number = sums.documents++;
  documents.set(rows, String(number), { eventId, kind, at, actor, text, files, series });

  const terms = termsOf(files.length === 0 ? text : `${text} ${files.join(" ")}`);
  const counts = new Map<string, number>();
  for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
  for (const term of [...counts.keys()]) {
    const opening = openingOf(term);
    if (opening !== null) counts.set(opening, 1);
  }
  for (const [term, count] of counts) addPosting(rows, term, number, count);
  sums.terms += terms.length;
  addForms(rows, text);

  let speaker = actorNumbers.get(rows, actor);
  if (speaker === undefined) {
    speaker = sums.actors++;
    actorNumbers.set(rows, actor, speaker);
    for (const term of new Set(termsOf(actor)))
      actorsNamed.set(rows, term, [...(actorsNamed.get(rows, term) ?? []), speaker]);
  }
  const isSpoken = session !== undefined && CONVERSATION.includes(kind);
  const [thread, previous] = isSpoken ? (threads.get(rows, session) ?? [sums.threads++, -1]) : [-1, -1];
  if (isSpoken) threads.set(rows, session, [thread, number]);
  const marks = marksOf(text, facets, kind === "memory" || kind === "decision");
  const day = Math.floor(Date.parse(at) / DAY_MS);
  addTraits(rows, number, { length: terms.length, day, actor: speaker, thread, previous, marks });
  totals.set(rows, "", sums);
}
