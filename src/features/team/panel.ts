import type { Op } from "../../operation/context.js";
import type { PanelQuery } from "../../operation/feature.js";
import { list, type TaskList } from "./tasks.js";

export function tasks({ at }: PanelQuery): Op<TaskList> {
  return list.run({ at });
}
