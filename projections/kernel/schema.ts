import type { StandardSchemaV1 } from "@standard-schema/spec";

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

export function describeIssues(issues: readonly StandardSchemaV1.Issue[]): string {
  const described = issues.slice(0, 3).map(({ path = [], message }) => {
    const keys = path.map((step) => String(typeof step === "object" ? step.key : step));
    const reason = message.replace("Expected no excess property", "Unknown field");
    return keys.length === 0 ? reason : `${keys.join(".")}: ${reason}`;
  });
  return described.join("; ");
}
