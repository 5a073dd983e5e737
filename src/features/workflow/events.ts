import { decodeTime } from "ulid";
import type { Workflow } from "../../../projections/workflow/model.js";
import type { ReadOptions } from "../../engine/replay/filter.js";

/** Selects a workflow's events without reading the history before it. */
export function eventsOf({ id, startedBy }: Workflow): Pick<ReadOptions, "where" | "after"> {
  return { where: { workflow: id }, after: new Date(decodeTime(startedBy) - 1) };
}
