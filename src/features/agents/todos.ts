// An agent's own to-do list, read from the calls that write it.
import type { TodoStatus } from "../../../projections/activity/events.js";
import { MAX_TODOS, type TodoChange } from "../../../projections/activity/todos.js";
import {
  integerOf,
  type JsonRecord,
  objectOf,
  objectsOf,
  textOf,
  unpacked,
} from "../../../projections/kernel/json.js";

/** Each of these is given the list, under `todos` or `plan`. */
const LIST_TOOLS = /^(?:todo_?write|write_todos|update_plan)$/i;
const STATUSES = new Map<unknown, TodoStatus>([
  ["pending", "pending"],
  ["in_progress", "active"],
  ["completed", "done"],
  ["cancelled", "dropped"],
  ["deleted", "dropped"],
]);

/** Null for any other call. */
export function todoChange(
  tool: string,
  { tool_input: given, tool_response: response }: JsonRecord,
): TodoChange | null {
  if (tool === "TaskCreate" || tool === "TaskUpdate") {
    const { taskId, subject, status } = unpacked(given);
    // A new task's id is only in the response.
    const id = taskId ?? objectOf(unpacked(response).task).id;
    return { isWhole: false, items: [itemOf({ id, content: subject, status })] };
  }
  if (!LIST_TOOLS.test(tool)) return null;
  const { todos, plan, merge } = unpacked(given);
  const list = todos ?? plan;
  if (!Array.isArray(list)) return null;
  return { isWhole: merge !== true, items: objectsOf(list).slice(0, MAX_TODOS).map(itemOf) };
}

function itemOf({ id, content, description, step, status }: JsonRecord): TodoChange["items"][number] {
  return {
    id: textOf(id) ?? integerOf(id)?.toString() ?? null,
    text: textOf(content ?? description ?? step),
    status: STATUSES.get(status) ?? null,
  };
}
