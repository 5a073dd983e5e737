import * as Schema from "effect/Schema";
import type { Workspace } from "../../platform/workspace.js";

export interface HookSettings {
  /** Whether prompts and answers are kept. */
  readonly excerpts: boolean;
  /** Whether an agent that stops with unchecked edits is reminded. */
  readonly reminder: boolean;
}

const Setting = Schema.Struct({
  excerpts: Schema.optionalKey(Schema.Boolean),
  reminder: Schema.optionalKey(Schema.Boolean),
});

export async function hookSettings(here: Workspace): Promise<HookSettings> {
  const setting = (await here.config()).section("hooks", Setting, '{"excerpts": false, "reminder": false}');
  return { excerpts: true, reminder: true, ...setting };
}
