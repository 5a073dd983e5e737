import type { JsonRecord } from "../../../../projections/kernel/json.js";
import type { Dialect } from "./dialect.js";
import type { HookLocation } from "./input.js";

export interface HookCall extends HookLocation {
  readonly dialect: Dialect;
  readonly payload: JsonRecord;
  readonly bytes: Uint8Array;
  /** One part may fail, as when the disk is full, and the others still go on. */
  onFailure(error: unknown): void;
}
