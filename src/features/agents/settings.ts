import * as Schema from "effect/Schema";
import { defineSetting, type Setting } from "../../platform/setting.js";

export interface HookSettings {
  /** Whether prompts, answers and to-do lists are kept. */
  readonly excerpts: boolean;
  /** Whether an agent that stops with unchecked edits is reminded. */
  readonly reminder: boolean;
}

export const hookSettings: Setting<HookSettings> = defineSetting("hooks", {
  schema: Schema.Struct({
    excerpts: Schema.optionalKey(Schema.Boolean),
    reminder: Schema.optionalKey(Schema.Boolean),
  }),
  example: '{"excerpts": false, "reminder": false}',
  resolve: (given) => ({ excerpts: true, reminder: true, ...given }),
});
