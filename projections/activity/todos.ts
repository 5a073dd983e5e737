// An agent's own to-do list.
import type { EventOf } from "../kernel/event.js";
import type { TodoStatus, TodosWritten } from "./events.js";

export interface Todo {
  readonly id: string | null;
  readonly text: string;
  readonly status: TodoStatus;
}

export type TodoChange = Pick<EventOf<typeof TodosWritten>["data"], "isWhole" | "items">;

export const MAX_TODOS = 50;

export function todosAfter(before: readonly Todo[], { isWhole, items }: TodoChange): readonly Todo[] {
  const todos = isWhole ? [] : [...before];
  for (const { id, text, status } of items) {
    const index = id === null ? -1 : todos.findIndex((todo) => todo.id === id);
    const known = todos[index];
    if (known !== undefined) todos[index] = { id, text: text ?? known.text, status: status ?? known.status };
    else if (text !== null) todos.push({ id, text, status: status ?? "pending" });
  }
  const kept = todos.filter(({ status }) => status !== "dropped");
  return kept.length <= MAX_TODOS ? kept : kept.filter(isOpen).slice(0, MAX_TODOS);
}

export function isOpen({ status }: Todo): boolean {
  return status === "pending" || status === "active";
}
