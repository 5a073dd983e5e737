// The "memory" section of cairn.json, and who is reading.

import * as Schema from "effect/Schema";
import type { Reader } from "../../../projections/memory/trust.js";
import { Text, Texts } from "../../../projections/shared/schema.js";
import type { Journal } from "../../engine/replay/journal.js";
import { defineSetting, type Setting } from "../../platform/setting.js";
import type { Workspace } from "../../platform/workspace.js";

const Days = Schema.Finite.check(Schema.isBetween({ minimum: 0, maximum: 10_000 }));

const Provider = Schema.Union([
  Schema.Struct({ command: Schema.NonEmptyArray(Text) }),
  Schema.Struct({ url: Text, model: Text }),
]);
export type Provider = typeof Provider.Type;

const MemorySetting = Schema.Struct({
  allowSelfApproval: Schema.optionalKey(Schema.Boolean),
  /** The actors that have each role. */
  roles: Schema.optionalKey(Schema.Record(Schema.String, Texts)),
  candidateDays: Schema.optionalKey(Days),
  agedDays: Schema.optionalKey(Days),
  exportFolder: Schema.optionalKey(Text),
  provider: Schema.optionalKey(Provider),
});

type MemorySettings = Required<Omit<typeof MemorySetting.Type, "provider">> & { provider?: Provider };

const DEFAULTS = {
  allowSelfApproval: false,
  roles: {},
  candidateDays: 30,
  agedDays: 180,
  exportFolder: "docs/memory",
};
export const memorySettings: Setting<MemorySettings> = defineSetting("memory", {
  schema: MemorySetting,
  example:
    '{"roles": {"reviewer": ["codex"]}, "candidateDays": 30, "provider": {"command": ["./propose.sh"]}}',
  resolve: (given) => ({ ...DEFAULTS, ...given }),
});

export async function readerAt(
  here: Workspace,
  { author: { actor } }: Journal,
  role?: string,
): Promise<Reader> {
  const listed = Object.entries((await here.setting(memorySettings)).roles).filter(([, actors]) =>
    actors.some((name) => name.trim().toLowerCase() === actor.toLowerCase()),
  );
  return {
    actor,
    roles: [...listed.map(([name]) => name), ...[role, process.env.CAIRN_ROLE].flatMap((name) => name || [])],
  };
}
