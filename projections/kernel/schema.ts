import type { StandardSchemaV1 } from "@standard-schema/spec";
import { isPlainObject, type JsonRecord } from "./json.js";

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

/** Whether a schema's output lacks a field that its input has. It allocates nothing, since every event asks. */
export function lacksField(input: unknown, output: unknown): boolean {
  if (input === output || !isContainer(input) || !isContainer(output)) return false;
  for (const name in input)
    if (!Object.hasOwn(output, name) || lacksField(input[name], output[name])) return true;
  return false;
}

function isContainer(value: unknown): value is JsonRecord {
  return Array.isArray(value) || isPlainObject(value);
}
