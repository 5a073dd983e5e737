import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { TimeoutSeconds } from "../../../projections/evidence/checks.js";
import { Text } from "../../../projections/kernel/schema.js";
import { attempt, type Task } from "../../operation/context.js";
import type { Workspace } from "../../platform/workspace.js";

const Setting = Schema.Struct({
  lease: Schema.optionalKey(TimeoutSeconds),
  maxAttempts: Schema.optionalKey(Schema.Int.check(Schema.isGreaterThan(0))),
  worktrees: Schema.optionalKey(Text),
  branchPrefix: Schema.optionalKey(Schema.String.check(Schema.isPattern(/^(?:\w[\w./-]*)?$/))),
});

const DEFAULTS = { lease: 3600, maxAttempts: 3, branchPrefix: "task/" };
const EXAMPLE = '{"lease": 600, "maxAttempts": 5, "worktrees": "../trees", "branchPrefix": "agent/"}';

export type Settings = typeof Setting.Type & typeof DEFAULTS;

export function settingsOf(here: Workspace): Task<Settings> {
  return Effect.map(
    attempt(() => here.config()),
    (config) => ({ ...DEFAULTS, ...config.section("tasks", Setting, EXAMPLE) }),
  );
}

export function seconds(description: string): Schema.optional<typeof TimeoutSeconds> {
  return Schema.optional(TimeoutSeconds.annotate({ description }));
}
