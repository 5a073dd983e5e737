import * as Schema from "effect/Schema";
import type { PublicKey } from "../../engine/log/signed-note.js";
import { defineSetting, type Setting } from "../../platform/setting.js";
import { publicKeys } from "./trust.js";

const GateSetting = Schema.Struct({
  rerun: Schema.optionalKey(Schema.Boolean),
  baseTests: Schema.optionalKey(Schema.Boolean),
  requireSignature: Schema.optionalKey(Schema.Boolean),
  allowOverrides: Schema.optionalKey(Schema.Boolean),
});

export type GatePolicy = typeof GateSetting.Type;

export const gateSettings: Setting<GatePolicy> = defineSetting("gate", {
  schema: GateSetting,
  example: '{"rerun": true, "requireSignature": true, "allowOverrides": false}',
  resolve: (given = {}) => given,
});

export const trustedKeys: Setting<PublicKey[]> = defineSetting("trustedKeys", {
  schema: Schema.Array(Schema.String),
  example: '["cairn+…"]',
  resolve: (given = []) => publicKeys(given, "INVALID_CONFIG"),
});
