// The "memory" section of cairn.json, and who is reading.
import * as Schema from "effect/Schema";
import { Text, Texts } from "../../../projections/kernel/schema.js";
import { DAY_MS } from "../../../projections/kernel/time.js";
import type { Reader } from "../../../projections/memory/trust.js";
import type { Journal } from "../../engine/replay/journal.js";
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

export type MemorySettings = Required<Omit<typeof MemorySetting.Type, "provider">> & {
  readonly provider?: Provider;
};

const DEFAULTS = {
  allowSelfApproval: false,
  roles: {},
  candidateDays: 30,
  agedDays: 180,
  exportFolder: "docs/memory",
};
const EXAMPLE =
  '{"roles": {"reviewer": ["codex"]}, "candidateDays": 30, "provider": {"command": ["./propose.sh"]}}';

export async function settingsOf(here: Workspace): Promise<MemorySettings> {
  return { ...DEFAULTS, ...(await here.config()).section("memory", MemorySetting, EXAMPLE) };
}

export async function readerAt(
  here: Workspace,
  { author: { actor } }: Journal,
  role?: string,
): Promise<Reader> {
  const listed = Object.entries((await settingsOf(here)).roles).filter(([, actors]) =>
    actors.some((name) => name.trim().toLowerCase() === actor.toLowerCase()),
  );
  return {
    actor,
    roles: [...listed.map(([name]) => name), ...[role, process.env.CAIRN_ROLE].flatMap((name) => name || [])],
  };
}

export function daysBefore(now: string, days: number): string {
  return new Date(Date.parse(now) - days * DAY_MS).toISOString();
}
