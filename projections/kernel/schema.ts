import type { StandardSchemaV1 } from "@standard-schema/spec";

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
