import fc from "fast-check";
import { expect, test } from "vitest";
import { builtInNamed } from "../projections/catalog.js";
import {
  decisionIndex,
  decisions,
  isLive,
  liveDecisions,
  policiesInForce,
  questions,
  unanswered,
} from "../projections/decisions/state.js";
import { judgeAction } from "../projections/guard/verdict.js";
import { fold } from "../projections/index.js";
import { shellWords } from "../projections/kernel/text.js";
import { MemoryStatus } from "../projections/memory/events.js";
import { relevantMemories } from "../projections/memory/relevance.js";
import { memories, memoriesThatAre, memory } from "../projections/memory/state.js";
import { lineRange, matchingLines } from "../projections/packs/content.js";
import { KINDS } from "../projections/recall/documents.js";
import { activityIndex, workIndex } from "../projections/recall/indexes.js";
import { queryOf } from "../projections/recall/query.js";
import { search } from "../projections/recall/search.js";
import { simpleCommands } from "../projections/shared/shell.js";
import { termsOf } from "../projections/shared/terms.js";

// Few ids, so that events meet: reviews of the unknown, second answers, cycles of sources and successors.
const IDS = Array.from({ length: 14 }, (_, index) => `E${String(index).padStart(2, "0")}`);
const one = (...values) => fc.constantFrom(...values);
const few = (item) => fc.array(item, { maxLength: 2 });
const maybe = (item) => fc.option(item, { freq: 2 });
const id = one(...IDS.slice(0, 6));
const text = fc.string({ unit: "grapheme", maxLength: 6 }).map((rest) => `cache ${rest}`);
const status = one(...MemoryStatus.literals, "candidate", "approved", "approved");
const reviewer = { by: text, via: one("terminal", "relayed"), reason: text };
const place = { workflow: maybe(one("w")), phase: maybe(one("p")) };
const files = few(one("a/b.ts", "a", "/etc/x", "."));

const DATA = {
  "decision.recorded": {
    ...place,
    supersedes: maybe(id),
    effect: maybe(one("allow", "block")),
    isApproved: fc.boolean(),
    sources: few(id),
    author: one(null),
    title: text,
    reason: text,
    alternatives: few(text),
    constraints: few(text),
    files,
    paths: few(one("a/", "[", "\\", "**", "!a")),
    commands: few(text),
  },
  "decision.reviewed": { decision: id, verdict: one("approved", "rejected"), ...reviewer },
  "decision.asked": {
    ...place,
    isBlocking: fc.boolean(),
    expiresAt: maybe(text),
    renews: maybe(id),
    policies: few(id),
    question: text,
    options: few(text),
    evidence: few(text),
    recommendation: one(null),
    files,
    commands: few(text),
  },
  "decision.resolved": { question: id, answer: text, ...reviewer },
  "decision.withdrawn": { question: id, ...reviewer },
  "memory.proposed": {
    kind: one("fact", "guard"),
    scope: one("project", "project", "agent"),
    origin: one("stated"),
    sources: few(id),
    author: one(null),
    workflow: place.workflow,
    supersedes: maybe(id),
    text,
    audience: one("other"),
    files,
    digests: few(text),
  },
  "memory.reviewed": {
    memory: id,
    from: status,
    to: status,
    successor: maybe(id),
    digests: few(text),
    ...reviewer,
  },
  "memory.retracted": { source: id, reason: text },
};

const event = fc.oneof(
  ...Object.entries(DATA).map(([type, fields]) =>
    fc.record({
      type: one(type),
      data: fc.record(fields),
      erased: one(undefined, undefined, undefined, true),
    }),
  ),
);
const history = fc.array(event, { maxLength: IDS.length, size: "max" }).map((events) =>
  events.map(({ type, data, erased }, index) => ({
    id: IDS[index],
    type,
    v: 1,
    at: "2027-01-02T10:00:00.000Z",
    actor: "agent",
    erased,
    data: erased ? { ...data, ...builtInNamed(type).erased } : { ...data },
  })),
);

test("after any events, the shelves agree with the entities, and nothing unapproved or erased gets out", () => {
  const property = fc.property(history, (events) => {
    for (const { type, data } of events) expect(builtInNamed(type).validate(data).issues).toBeUndefined();
    const erased = events.filter((one) => one.erased).map((one) => one.id);
    const knowledge = {
      decisionIndex: fold(decisionIndex, events),
      memory: fold(memory, events),
      isErased: (name) => erased.includes(name),
    };
    const all = (kind, index) => IDS.flatMap((name) => kind.get(index, name) ?? []);
    const ids = (some) => some.map((one) => one.id).sort();

    const inForce = all(decisions, knowledge.decisionIndex).filter(
      (one) => one.status === "approved" && one.policy !== null,
    );
    expect(ids(policiesInForce(knowledge.decisionIndex))).toEqual(ids(inForce));
    expect(ids(unanswered(knowledge.decisionIndex))).toEqual(
      ids(all(questions, knowledge.decisionIndex).filter((one) => one.status === "open")),
    );
    expect(ids(liveDecisions(knowledge.decisionIndex))).toEqual(
      ids(all(decisions, knowledge.decisionIndex).filter(isLive)),
    );
    const remembered = all(memories, knowledge.memory);
    for (const name of MemoryStatus.literals)
      expect(ids(memoriesThatAre(knowledge.memory, [name]))).toEqual(
        ids(remembered.filter((one) => one.status === name)),
      );

    const action = { files: [], commands: [], intent: null };
    const findings = judgeAction(
      knowledge.decisionIndex,
      action,
      [{ kind: "path", path: "a/b.ts", isRemoved: true }],
      0,
    );
    expect(ids(inForce)).toEqual(expect.arrayContaining(findings.map(({ eventId }) => eventId)));

    const reader = { actor: "agent", roles: [] };
    for (const found of relevantMemories(knowledge, { text: "cache", files: [], workflow: "w" }, reader)) {
      expect(found).toMatchObject({ status: "approved", scope: "project", isErased: false });
      expect(found.sources.filter(knowledge.isErased)).toEqual([]);
    }
    const now = "2027-01-03T00:00:00.000Z";
    const request = { query: queryOf("cache", now), limit: 20, kinds: KINDS, reader, now };
    const hits = search([fold(workIndex, events), fold(activityIndex, [])], knowledge, request);
    expect(hits.filter(({ eventId }) => erased.includes(eventId))).toEqual([]);
  });
  fc.assert(property, { numRuns: 400 });
});

test("a quoted command is read back as the same words", () => {
  const words = fc.array(fc.string({ unit: one(..."ab '\"\\$`;|&<>()#\n*é"), maxLength: 6 }), {
    maxLength: 5,
  });
  const property = fc.property(words, (rest) => {
    expect(simpleCommands(shellWords(["tool", ...rest]))).toEqual([
      { words: ["tool", ...rest], outputs: [] },
    ]);
  });
  fc.assert(property, { numRuns: 500 });
});

test("text has the same terms however its accents are composed", () => {
  const property = fc.property(fc.string({ unit: "grapheme" }), (any) => {
    expect(termsOf(any.normalize("NFD"))).toEqual(termsOf(any.normalize("NFC")));
  });
  fc.assert(property, { numRuns: 300 });
});

test("a pack's ranges join up to the whole, and every line can be matched", () => {
  const bytes = fc
    .array(one(10, 10, 13, 97, 0xe2, 0xff), { maxLength: 30 })
    .map((all) => Uint8Array.from(all));
  const property = fc.property(bytes, fc.integer({ min: 1, max: 12 }), (content, cut) => {
    const parts = [
      lineRange(content, { first: 1, last: cut }),
      lineRange(content, { first: cut + 1, last: Number.POSITIVE_INFINITY }),
    ];
    expect(Buffer.concat(parts)).toEqual(Buffer.from(content));
    const numbered = Buffer.from(matchingLines(content, 1, /^/, 0)).toString("latin1");
    expect(Buffer.from(numbered.replace(/\d+:/g, ""), "latin1")).toEqual(Buffer.from(content));
  });
  fc.assert(property, { numRuns: 300 });
});
