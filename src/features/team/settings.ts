import * as Schema from "effect/Schema";
import { Text, TimeoutSeconds } from "../../../projections/shared/schema.js";
import { defineSetting, type Setting } from "../../platform/setting.js";

const TasksSetting = Schema.Struct({
  lease: Schema.optionalKey(TimeoutSeconds),
  maxAttempts: Schema.optionalKey(Schema.Int.check(Schema.isGreaterThan(0))),
  worktrees: Schema.optionalKey(Text),
  branchPrefix: Schema.optionalKey(Schema.String.check(Schema.isPattern(/^(?:\w[\w./-]*)?$/))),
});

const DEFAULTS = { lease: 3600, maxAttempts: 3, branchPrefix: "task/" };
export const taskSettings: Setting<typeof TasksSetting.Type & typeof DEFAULTS> = defineSetting("tasks", {
  schema: TasksSetting,
  example: '{"lease": 600, "maxAttempts": 5, "worktrees": "../trees", "branchPrefix": "agent/"}',
  resolve: (given) => ({ ...DEFAULTS, ...given }),
});
