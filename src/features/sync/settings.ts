import * as Schema from "effect/Schema";
import type { PublicKey } from "../../engine/log/signed-note.js";
import { defineSetting, type Setting } from "../../platform/setting.js";
import { publicKeys } from "../audit/trust.js";

export const acceptedKeys: Setting<PublicKey[] | undefined> = defineSetting("sync", {
  schema: Schema.Struct({ acceptedKeys: Schema.optionalKey(Schema.Array(Schema.String)) }),
  example: '{"acceptedKeys": ["cairn+…"]}',
  resolve: (given) => given?.acceptedKeys && publicKeys(given.acceptedKeys, "INVALID_CONFIG"),
});
