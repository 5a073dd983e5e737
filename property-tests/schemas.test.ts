import * as Schema from "effect/Schema";
import fc from "fast-check";
import { expect, test } from "vitest";
import { strict, strictJson } from "../projections/shared/schema.js";

const small = Schema.Struct({ a: Schema.Number });
const large = Schema.Struct({ a: Schema.Number, b: Schema.optionalKey(Schema.NullOr(small)) });
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(1, null),
    fc.array(tie("value"), { maxLength: 2 }),
    fc.record({ a: fc.constant(1), b: tie("value"), c: tie("value") }, { requiredKeys: ["a"] }),
  ),
}));

test.each([
  ["a struct", large],
  ["a union whose first member has fewer fields", Schema.Union([small, large])],
  ["a list", Schema.Array(small)],
  ["a record", Schema.Record(Schema.String, Schema.Union([Schema.Number, small]))],
  ["a field of any shape", Schema.Struct({ a: Schema.Number, b: Schema.Unknown })],
])("the quick check for unknown fields agrees with Effect's on %s, also once compiled", async (_, schema) => {
  const [quick, full] = [strictJson(schema), strict(schema)].map((one) => one["~standard"].validate);
  const verdicts = new Set();
  const property = fc.property(value, (input) => {
    expect(quick(input)).toEqual(full(input));
    verdicts.add(quick(input).issues === undefined);
  });
  fc.assert(property, { numRuns: 500 });
  await import("effect/schema/SchemaJITCompiler");
  fc.assert(property, { numRuns: 500 });
  expect(verdicts.size).toBe(2);
});
