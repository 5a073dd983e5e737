import fc from "fast-check";
import { expect, test } from "vitest";
import { fold } from "../projections/index.js";
import { SESSION_EVENTS } from "../projections/runtime/events.js";
import { SESSIONS, STEPS, stepsIn, turnsOf } from "../projections/runtime/records.js";
import { sessions } from "../projections/runtime/sessions.js";
import { sessionTopics, viewOf } from "../projections/runtime/views.js";
import { editsOfParts, editsText } from "../src/adapters/langgraph/edits.js";
import { decodeValue, encodeValue } from "../src/engine/log/values.js";

const one = (...values) => fc.constantFrom(...values);

test("any value that is accepted comes back the same, in the same order", () => {
  const anything = fc.anything({
    key: fc.oneof(one("$cairn", "value", "__proto__"), fc.string()),
    values: [
      fc.string({ unit: "binary" }),
      one("Date", "Map", null, true),
      fc.double().filter((number) => !Object.is(number, -0)),
    ],
    ...{ withBigInt: true, withDate: true, withMap: true, withSet: true },
  });
  const property = fc.property(anything, (value) => {
    const json = encodeValue(value, "It");
    expect(decodeValue(json)).toEqual(value);
    expect(encodeValue(decodeValue(json), "It")).toBe(json);
  });
  fc.assert(property, { numRuns: 500 });
});

test("a chain of edits gives back the last text, and costs about what was changed", () => {
  const filler = (seed, length) =>
    Array.from({ length }, (_, index) =>
      Math.sin(seed + index / 7)
        .toString(36)
        .at(-2),
    ).join("");
  const splice = fc.record({
    at: fc.nat(6000),
    removed: fc.nat(300),
    added: fc.oneof(fc.string({ unit: "binary" }), one("ab".repeat(100))),
  });
  const property = fc.property(fc.array(fc.array(splice, { maxLength: 3 }), { maxLength: 8 }), (changes) => {
    let text = filler(1, 6000);
    const versions = [[text]];
    for (const splices of changes) {
      const next = splices.reduce(
        (old, { at, removed, added }) => old.slice(0, at) + added + old.slice(at + removed),
        text,
      );
      versions.unshift(JSON.parse(JSON.stringify(editsOfParts(text.split(/(?=z)/), next.split(/(?=z)/)))));
      if (versions.length === 2)
        expect(versions[0].filter((edit) => typeof edit === "string").join("").length).toBeLessThan(1500);
      text = next;
    }
    expect(editsText(versions)).toBe(text);
  });
  fc.assert(property, { numRuns: 300 });
});

test("whatever happens to sessions, the fold holds together and a step's first result stands", () => {
  const [session, key, turn, text] = [
    one("a", "a", "b", "c"),
    one("k", "k 2"),
    one(0, 1, 1, 2, 3),
    one("text"),
  ];
  const earlier = fc.nat(60).map((index) => String(100 + index));
  const step = { key, attempt: one(1, 2), isNested: one(false), input: one(null) };
  const stored = { json: fc.nat().map(String), blob: one(null) };
  const fields = {
    "_step.threw": { key, attempt: step.attempt, retry: one(null, 1), json: one("{}") },
    "_session.leased": { holder: text, until: one(null, "2027-01-02T10:00:00.000Z") },
    "session.opened": {
      worktree: text,
      title: one(null),
      parent: fc.option(session),
      forkOf: fc.option(fc.record({ session, turn })),
    },
    "session.resumed": { worktree: text },
    "session.steered": { text },
    "turn.started": { turn, source: one("queue", "goal"), from: earlier, prompt: one(null) },
    "turn.ended": { turn, outcome: one("completed", "failed"), reason: one(null), ...stored },
    "turn.retried": { turn },
    "turn.boundary_passed": { key: one(null, "boundary"), messages: fc.array(earlier) },
    "queue.added": { text },
    "queue.edited": { item: earlier, text },
    "queue.deleted": { items: fc.array(earlier) },
    "queue.switched": { isPaused: fc.boolean() },
    "goal.set": { text },
    "goal.changed": { status: one("paused", "complete"), reason: one(null) },
    "step.started": step,
    "step.completed": { ...step, ...stored },
    "step.failed": { ...step, error: text },
    "checkpoint.saved": { ...stored, summary: one(null) },
  };
  const event = fc.oneof(
    ...SESSION_EVENTS.map(({ type }) =>
      fc.record({ type: one(type), session, data: fc.record(fields[type]) }),
    ),
  );
  const root = {
    type: "session.opened",
    session: "a",
    data: { worktree: "w", title: null, parent: null, forkOf: null },
  };
  const property = fc.property(fc.array(event, { maxLength: 80, size: "max" }), (drawn) => {
    const events = [root, ...drawn].map((rest, index) => ({
      id: String(100 + index),
      at: "2027-01-02T10:00Z",
      actor: "x",
      ...rest,
    }));
    for (const { type, data } of events)
      expect(
        SESSION_EVENTS.find((definition) => definition.type === type).validate(data).issues,
      ).toBeUndefined();
    const rows = fold(sessions, events);
    for (const record of ["a", "b", "c"].flatMap((id) => SESSIONS.get(rows, id) ?? [])) {
      const view = viewOf(rows, record);
      const steps = Array.from(stepsIn(rows, record.id), (entry) => entry.step);
      expect(new Set(steps.map((entry) => entry.key)).size).toBe(steps.length);
      expect(view.unknownSteps).toEqual(steps.filter(({ status }) => status === "unknown"));
      expect(
        turnsOf(rows, record)
          .slice(0, -1)
          .filter((entry) => entry.turn.status === "running"),
      ).toEqual([]);
      expect(sessionTopics(view, String).topics[1].lines[0]).toContain(record.id);
    }
    const first = events.find(
      ({ type, session, data }) => type === "step.completed" && session === "a" && data.key === "k",
    );
    expect(STEPS.get(rows, ["a", "k"])?.result?.json).toBe(first?.data.json);
  });
  fc.assert(property, { numRuns: 300 });
});
