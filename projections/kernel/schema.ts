import type { StandardSchemaV1 } from "@standard-schema/spec";
import * as Schema from "effect/Schema";
import * as SchemaIssue from "effect/SchemaIssue";
import * as SchemaParser from "effect/SchemaParser";
import { CairnError, type ErrorCode } from "./errors.js";

/** An Effect schema, described by shape so that users of other libraries need not know Effect's types. */
export interface EffectSchema<Input, Output> {
  readonly Encoded: Input;
  readonly Type: Output;
  readonly DecodingServices: never;
}

/** Any Standard Schema (Zod, Valibot, ArkType), or an Effect schema as it is. */
export type AnySchema<Input, Output> = StandardSchemaV1<Input, Output> | EffectSchema<Input, Output>;

export type Validation<Output> = StandardSchemaV1.Result<Output>;
export type Validator<Output> = (value: unknown) => Validation<Output> | Promise<Validation<Output>>;

/** The fields of a struct. */
export type Fields = Readonly<Record<string, Schema.ConstraintCodec<unknown, unknown>>>;

type Decodable<Output> = Schema.ConstraintDecoder<Output>;

/** Compiling a schema makes it several times faster, and would slow a command that decodes only a few events. */
const CALLS_BEFORE_COMPILING = 500;

const toStandardIssues = SchemaIssue.makeFormatterStandardSchemaV1();

// Effect's own Standard Schema adapter starts a fiber for each value, which is too slow for a replay.
function effectValidator<Output>(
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

export function validatorOf<Input, Output>(schema: AnySchema<Input, Output>): Validator<Output> | null {
  if (Schema.isSchema(schema)) return effectValidator(schema as unknown as Decodable<Output>);
  const standard = (schema as Partial<StandardSchemaV1<Input, Output>> | undefined)?.["~standard"];
  return standard === undefined ? null : (value) => standard.validate(value);
}

/** An Effect schema that refuses unknown fields, so that a misspelt one is an error and not a loss. */
export function strict<Input, Output>(
  schema: Schema.ConstraintCodec<Output, Input>,
): StandardSchemaV1<Input, Output> {
  const validate = effectValidator(schema, { onExcessProperty: "error" });
  return { "~standard": { version: 1, vendor: "cairnlog", validate } };
}

export function describeIssues(issues: readonly StandardSchemaV1.Issue[]): string {
  const described = issues.slice(0, 3).map(({ path = [], message }) => {
    const keys = path.map((step) => String(typeof step === "object" ? step.key : step));
    const reason = message.replace("Expected no excess property", "Unknown field");
    return keys.length === 0 ? reason : `${keys.join(".")}: ${reason}`;
  });
  return described.join("; ");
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

/** Text with something in it. */
export const Text = Schema.String.check(Schema.isPattern(/\S/, { expected: "text that is not blank" }));
export const Texts = Schema.Array(Text);
