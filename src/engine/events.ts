import type { EventDefinition, LogName } from "../../projections/kernel/event.js";

/** An event that only the engine writes, and so needs no schema. Its other fields are erasable and redacted. */
export function engineEvent<Data extends object>(
  type: string,
  facts: readonly (keyof Data & string)[],
  log: LogName = "work",
): EventDefinition<string, Data, Data> {
  const validate = (value: unknown): { value: Data } => ({ value: value as Data });
  return {
    type,
    version: 1,
    upcasters: [],
    log,
    facts,
    index: [],
    redact: true,
    erased: {},
    validate,
    schema: null,
  };
}
