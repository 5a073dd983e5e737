import type * as Schema from "effect/Schema";
import { decodeOrRefuse } from "../../projections/shared/schema.js";
import { CONFIG_FILE } from "../engine/locate.js";

/** A section of `cairn.json`. */
export interface Setting<Value> {
  readonly key: string;
  /** `given` is undefined if the file has no such section. */
  read(given: unknown): Value;
}

export interface SettingOptions<Given, Value> {
  readonly schema: Schema.ConstraintDecoder<Given>;
  /** JSON for the section, shown if it does not fit. */
  readonly example: string;
  /** Fills in the defaults, and may refuse what the schema cannot. */
  resolve(given: Given | undefined): Value;
}

export function defineSetting<Given, Value>(
  key: string,
  { schema, example, resolve }: SettingOptions<Given, Value>,
): Setting<Value> {
  const hint = `Write it as {"${key}": ${example}}.`;
  const refusal = { code: "INVALID_CONFIG", subject: `${CONFIG_FILE}, in "${key}"`, hint } as const;
  return {
    key,
    read: (given) => resolve(given === undefined ? undefined : decodeOrRefuse(schema, given, refusal)),
  };
}
