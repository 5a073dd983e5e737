// Effect schemas, which Cairn's own events, inputs and settings use. The engine knows only Standard Schema.

import type { StandardSchemaV1 } from "@standard-schema/spec";
import * as Schema from "effect/Schema";
import * as SchemaIssue from "effect/SchemaIssue";
import * as SchemaParser from "effect/SchemaParser";
import { CairnError, type ErrorCode } from "../kernel/errors.js";
import {
  defineEvent as defineStandardEvent,
  type EventDefinition,
  type EventOptions,
} from "../kernel/event.js";
import { describeIssues, lacksField, type Validation, type Validator } from "../kernel/schema.js";

/** The fields of a struct. */
export type Fields = Readonly<Record<string, Schema.ConstraintCodec<unknown, unknown>>>;

type Decodable<Output> = Schema.ConstraintDecoder<Output>;

/** Compiling a schema makes it several times faster, and would slow a command that decodes only a few events. */
const CALLS_BEFORE_COMPILING = 500;

const toStandardIssues = SchemaIssue.makeFormatterStandardSchemaV1();

// Effect's own Standard Schema adapter starts a fiber for each value, which is too slow for a replay.
export function effectValidator<Output>(
  schema: Decodable<Output>,
  options?: { readonly onExcessProperty: "error" },
): (value: unknown) => Validation<Output> {
  let decode = SchemaParser.decodeUnknownResult(schema, options);
  let calls = 0;
  const compile = async (): Promise<void> => {
    (await import("effect/schema/SchemaJITCompiler")).enable(schema.ast);
    decode = SchemaParser.decodeUnknownResult(schema, options);
  };
  return (value) => {
    if (++calls === CALLS_BEFORE_COMPILING) void compile();
    const result = decode(value);
    return result._tag === "Success" ? { value: result.success } : toStandardIssues(result.failure);
  };
}

/** An Effect schema that refuses unknown fields, so that a misspelt one is an error and not a loss. */
export function strict<Input, Output>(
  schema: Schema.ConstraintCodec<Output, Input>,
): StandardSchemaV1<Input, Output> {
  return standardSchema(effectValidator(schema, { onExcessProperty: "error" }));
}

/** Like `strict`, for JSON and a schema that transforms nothing. Effect's search for unknown fields is slow. */
export function strictJson<Data>(schema: Schema.ConstraintCodec<Data, Data>): StandardSchemaV1<Data, Data> {
  const [dropping, refusing] = [
    effectValidator(schema),
    effectValidator(schema, { onExcessProperty: "error" }),
  ];
  return standardSchema((value) => {
    const result = dropping(value);
    return result.issues === undefined && !lacksField(value, result.value) ? result : refusing(value);
  });
}

/** Decodes `value` strictly, or throws an error that names the field. */
export function decodeOrRefuse<Output>(
  schema: Decodable<Output>,
  value: unknown,
  refusal: { readonly code: ErrorCode; readonly subject: string; readonly hint: string },
): Output {
  const result = effectValidator(schema, { onExcessProperty: "error" })(value);
  if (result.issues === undefined) return result.value;
  throw new CairnError(refusal.code, `${refusal.subject}: ${describeIssues(result.issues)}`, refusal.hint);
}

export const Text = Schema.String.check(Schema.isPattern(/\S/, { expected: "text that is not blank" }));

export const Texts = Schema.Array(Text);

/** At most a week, which is within the range of a timer. */
export const TimeoutSeconds = Schema.Finite.check(Schema.isBetween({ minimum: 0.001, maximum: 604_800 }));

/** Declares a type of event. Its name and stored shape are a contract with every ledger that holds one. */
export function defineEvent<const Type extends string, Input extends object, Data>(
  options: Omit<EventOptions<Type, Input, Data>, "schema"> & { readonly schema: AnySchema<Input, Data> },
): EventDefinition<Type, Input, Data> {
  const { schema } = options;
  if (!Schema.isSchema(schema)) return defineStandardEvent(options as EventOptions<Type, Input, Data>);
  const standard = standardSchema<Input, Data>(effectValidator(schema as unknown as Decodable<Data>));
  return { ...defineStandardEvent({ ...options, schema: standard }), schema };
}

function standardSchema<Input, Output>(validate: Validator<Output>): StandardSchemaV1<Input, Output> {
  return { "~standard": { version: 1, vendor: "cairnlog", validate } };
}

/** An Effect schema, described by shape so that users of other libraries need not know Effect's types. */
export interface EffectSchema<Input, Output> {
  readonly Encoded: Input;
  readonly Type: Output;
  readonly DecodingServices: never;
}

/** Any Standard Schema (Zod, Valibot, ArkType), or an Effect schema as it is. */
export type AnySchema<Input, Output> = StandardSchemaV1<Input, Output> | EffectSchema<Input, Output>;

/** A program cannot be given one. */
export const NO_NUL = Schema.isPattern(/^[^\0]*$/, { expected: "text with no NUL character" });
export const Argument = Schema.String.check(NO_NUL);
