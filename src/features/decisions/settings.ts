import * as Schema from "effect/Schema";
import { defineSetting, type Setting } from "../../platform/setting.js";

export const selfApprovalSetting: Setting<boolean> = defineSetting("decisions", {
  schema: Schema.Struct({ allowSelfApproval: Schema.optionalKey(Schema.Boolean) }),
  example: '{"allowSelfApproval": false}',
  resolve: (given) => given?.allowSelfApproval ?? false,
});
