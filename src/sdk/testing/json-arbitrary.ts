// Generates values that roughly fit a JSON Schema. The event's own validator then filters them.
import fc from "fast-check";

export interface JsonSchema {
  readonly $ref?: string;
  readonly $defs?: Readonly<Record<string, JsonSchema>>;
  readonly const?: unknown;
  readonly enum?: readonly unknown[];
  readonly anyOf?: readonly JsonSchema[];
  readonly oneOf?: readonly JsonSchema[];
  readonly allOf?: readonly JsonSchema[];
  readonly type?: string | readonly string[];
  readonly properties?: Readonly<Record<string, JsonSchema>>;
  readonly required?: readonly string[];
  readonly additionalProperties?: JsonSchema | boolean;
  readonly prefixItems?: readonly JsonSchema[];
  readonly items?: JsonSchema | boolean;
  readonly minItems?: number;
  readonly minLength?: number;
  readonly format?: string;
  readonly pattern?: string;
  readonly minimum?: number;
  readonly maximum?: number;
}

/** Most strings come from a small set, so that events interact: the same key twice, a close before its open. */
const COMMON_WORDS = fc.constantFrom("a", "b", "c", "__proto__");
const MAX_DEPTH = 6;

const FORMATS: Readonly<Record<string, fc.Arbitrary<string>>> = {
  "date-time": fc
    .date({ min: new Date(0), max: new Date("2100"), noInvalidDate: true })
    .map((date) => date.toISOString()),
  email: fc.emailAddress(),
  uri: fc.webUrl(),
  uuid: fc.uuid({ version: 4 }),
};

export function arbitraryJson(
  schema: JsonSchema,
  root: JsonSchema = schema,
  depth = 0,
): fc.Arbitrary<unknown> {
  const inner = (part: JsonSchema): fc.Arbitrary<unknown> => arbitraryJson(part, root, depth + 1);
  const { $ref, allOf, type, ...rest } = schema;
  const choices = schema.anyOf ?? schema.oneOf;
  if ($ref !== undefined)
    return depth > 2 * MAX_DEPTH
      ? fc.constant(null)
      : inner(root.$defs?.[$ref.replace("#/$defs/", "")] ?? root);
  if (allOf !== undefined) return inner(Object.assign({ type }, rest, ...allOf));
  if ("const" in schema || schema.enum !== undefined)
    return fc.constantFrom(...(schema.enum ?? [schema.const]));
  if (choices !== undefined) return fc.oneof(...choices.map(inner));
  if (typeof type === "object") return fc.oneof(...type.map((one) => inner({ ...rest, type: one })));
  switch (type) {
    case "string":
      return textFor(schema);
    case "integer":
    case "number":
      return numberFor(schema);
    case "boolean":
      return fc.boolean();
    case "null":
      return fc.constant(null);
    case "array":
      return listFor(schema, inner, depth < MAX_DEPTH ? 3 : 0);
    case "object":
      return objectFor(schema, inner);
    default:
      return fc.jsonValue({ maxDepth: 2 }).map((value) => JSON.parse(JSON.stringify(value)));
  }
}

function textFor({ format = "", pattern, minLength = 0 }: JsonSchema): fc.Arbitrary<string> {
  if (FORMATS[format] !== undefined) return FORMATS[format];
  if (pattern !== undefined) return fc.stringMatching(new RegExp(pattern));
  const any = fc.string({ unit: "grapheme", minLength: Math.max(minLength, 1), maxLength: minLength + 8 });
  return fc.oneof({ arbitrary: COMMON_WORDS, weight: minLength > 1 ? 0 : 6 }, { arbitrary: any, weight: 1 });
}

function numberFor({ type, minimum = -(2 ** 31), maximum = 2 ** 31 }: JsonSchema): fc.Arbitrary<number> {
  const bounded = (value: number): number => Math.min(Math.max(value, minimum), maximum);
  const whole = fc.oneof(fc.nat(3), fc.nat(1000), fc.integer());
  const eighths = whole.map((value) => value / 8);
  return (type === "integer" ? whole : fc.oneof(whole, eighths)).map(bounded);
}

type Inner = (part: JsonSchema) => fc.Arbitrary<unknown>;

function listFor(
  { prefixItems = [], items = {}, minItems = 0 }: JsonSchema,
  inner: Inner,
  spare: number,
): fc.Arbitrary<unknown> {
  const minLength = Math.max(0, minItems - prefixItems.length);
  const isClosed = typeof items === "boolean" || minLength + spare === 0;
  const rest = isClosed
    ? fc.constant([])
    : fc.array(inner(items), { minLength, maxLength: minLength + spare });
  return fc.tuple(fc.tuple(...prefixItems.map(inner)), rest).map(([first, more]) => [...first, ...more]);
}

function objectFor(
  { properties, required = [], additionalProperties }: JsonSchema,
  inner: Inner,
): fc.Arbitrary<unknown> {
  if (properties === undefined) {
    const value = inner(typeof additionalProperties === "object" ? additionalProperties : {});
    return fc.dictionary(fc.constantFrom("a", "b", "c"), value, { noNullPrototype: true });
  }
  const fields = Object.fromEntries(Object.entries(properties).map(([name, part]) => [name, inner(part)]));
  // Effect describes an absent value as null.
  const isPresent = ([name, value]: [string, unknown]): boolean => value !== null || required.includes(name);
  return fc
    .record(fields, { requiredKeys: [...required] })
    .map((record) => Object.fromEntries(Object.entries(record).filter(isPresent)));
}
