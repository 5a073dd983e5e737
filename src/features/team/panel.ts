import * as Effect from "effect/Effect";
import { TASK_STATUSES } from "../../../projections/team/task.js";
import { type OpGen, op } from "../../operation/context.js";
import type { PanelQuery } from "../../operation/feature.js";
import { numberIn } from "../../operation/panel-query.js";
import { list, type TaskList } from "./tasks.js";

/** `limit` applies to each status, so that a long queue hides no other. */
export const tasks = op(function* ({ at, ...query }: PanelQuery): OpGen<TaskList> {
  const limit = numberIn(query, "limit");
  const lists = yield* Effect.forEach(TASK_STATUSES, (status) => list.run({ status, limit, at }));
  return lists.reduce((all, one) => ({
    ...one,
    tasks: [...all.tasks, ...one.tasks],
    hasMore: all.hasMore || one.hasMore,
  }));
});
