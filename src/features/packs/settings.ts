import * as Schema from "effect/Schema";
import { Text } from "../../../projections/shared/schema.js";
import { defineSetting, type Setting } from "../../platform/setting.js";

export const DEFAULT_EXPIRY = "14d";

export const packExpiry: Setting<string> = defineSetting("packs", {
  schema: Schema.Struct({ expires: Schema.optionalKey(Text) }),
  example: '{"expires": "7d"}',
  resolve: (given) => given?.expires ?? DEFAULT_EXPIRY,
});
