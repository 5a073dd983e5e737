import fc from "fast-check";
import { expect, test } from "vitest";
import { SYSTEM_HOST } from "../../src/engine/host.js";
import { EncodedEvent, encodeCommit } from "../../src/engine/log/encode.js";
import { firstIdAfter } from "../../src/engine/log/ids.js";
import { Line } from "../../src/engine/log/line.js";
import { NO_HEAD } from "../../src/engine/log/seal.js";

const LOOKALIKES = ['"', "\\", "}", "{", '},"id":"', ',"type":"', '","v":1},', "\u2028", "é", "a", "\t"];
const text = fc.string({ unit: fc.constantFrom(...LOOKALIKES), minLength: 1, maxLength: 5 });
const object = fc.dictionary(
  fc.constantFrom("a", "id", "type", "v"),
  fc.oneof(text, fc.record({ id: text })),
);
const parts = fc.record(
  {
    type: fc.stringMatching(/^[a-z][\w.:/-]{0,12}$/),
    v: fc.integer({ min: 1, max: 200 }),
    at: fc.constant("2027-01-02T10:00:00.000Z"),
    ...{ actor: text, session: text, key: text, facts: fc.option(object), words: object },
  },
  { requiredKeys: ["type", "v", "at", "actor", "facts", "words"] },
);

function stored(given) {
  const { bytes } = encodeCommit(
    [new EncodedEvent(given)],
    NO_HEAD,
    firstIdAfter("", { ...SYSTEM_HOST, now: () => 0 }),
  );
  return Buffer.from(bytes.subarray(1, bytes.indexOf(10, 1)));
}

const lineOf = (bytes) => new Line({ bytes, offset: 0 }, 0, bytes.indexOf(9), bytes.length);

function asJsonReadsIt(bytes) {
  const [facts, [, words]] = JSON.parse(bytes.toString());
  return { ...facts, data: { ...words, ...facts.data } };
}

test("a line reads as it does in JSON, whatever its text looks like", () => {
  fc.assert(
    fc.property(parts, (given) => {
      const line = lineOf(stored(given));
      const event = asJsonReadsIt(line.bytes);
      expect(line.parse()).toEqual(event);
      expect([line.id, line.type, line.hasKey]).toEqual([event.id, given.type, "key" in given]);
    }),
  );
});

test("a changed line is refused, or still reads as it does in JSON", () => {
  const edit = fc.record({ at: fc.nat(), cut: fc.nat(2), put: fc.constantFrom("", ...LOOKALIKES) });
  let refused = 0;
  fc.assert(
    fc.property(parts, edit, (given, { at, cut, put }) => {
      const whole = stored(given);
      const place = 1 + (at % (whole.length - 3));
      const bytes = Buffer.concat([whole.subarray(0, place), Buffer.from(put), whole.subarray(place + cut)]);
      const event = bytes.at(-1) === 93 ? lineOf(bytes).parse() : null;
      if (event === null) refused++;
      else expect(event).toEqual(asJsonReadsIt(bytes));
    }),
    { numRuns: 3000 },
  );
  expect(refused).toBeGreaterThan(1000);
});
