// What the last session that did any work leaves for the next. It is derived on reading, so a killed one leaves it too.
import type { Lookup } from "../kernel/projection.js";
import { firstFew, minute } from "../kernel/text.js";
import { type Contribution, NOTHING_TO_ADD } from "../shared/topics.js";
import { type Activity, later, NO_ACTIVITY, worktreeKey } from "./state.js";
import { isOpen } from "./todos.js";

interface HandoverRequest {
  readonly worktree: string;
  /** When the handoff that the brief shows was written, or "". */
  readonly handoffAt: string;
  readonly hasWorkflow: boolean;
  readonly isBrief: boolean;
}

const MAX_FILES = 8;
const MAX_DONE = 8;

export function handoverIn(rows: Lookup<Activity>, request: HandoverRequest): Contribution {
  const { worktree, handoffAt, hasWorkflow, isBrief } = request;
  const { sessions } = rows.get(worktreeKey(worktree)) ?? NO_ACTIVITY;
  const latest = sessions.map(({ id }) => rows.get(id) ?? NO_ACTIVITY);
  // A session that only looked around must not hide the one whose work it came to finish.
  const last =
    latest.find((session) => changedAt(session) !== "") ??
    latest.find(({ isUnanswered, calls }) => isUnanswered && calls > 0);
  if (last === undefined) return NOTHING_TO_ADD;

  const open = last.todos.filter(isOpen);
  const isHandedOff = handoffAt > (changedAt(last) || last.firstAt);
  const next = open.find(({ status }) => status === "active") ?? open[0];
  return {
    topics: [
      {
        title: `Work with no handoff (${last.agent}, ${minute(last.lastAt)})`,
        lines: isBrief && !isHandedOff ? accountOf(last) : [],
        weight: "important",
      },
      {
        title: `Open to-dos of ${last.agent}`,
        lines: open.map(({ text, status }) => (status === "active" ? `${text} (in progress)` : text)),
        weight: "important",
      },
    ],
    step:
      next === undefined || hasWorkflow
        ? null
        : { sentence: `Carry on with the open to-do: ${next.text}`, command: null, isBlocking: false },
  };
}

function changedAt({ lastEditAt, todosAt }: Activity): string {
  return later(lastEditAt, todosAt);
}

function accountOf({ requests, todos, edited, isUnanswered, lastAnswer }: Activity): string[] {
  const done = todos.filter(({ status }) => status === "done").map(({ text }) => text);
  const files = edited.map(({ path }) => path);
  return [
    ...requests.map((text, index) => `${index === 0 ? "Asked" : "Last asked"}: ${text}`),
    ...(isUnanswered
      ? ["No final answer is on record."]
      : lastAnswer === null
        ? []
        : [`Answered: ${lastAnswer}`]),
    ...(done.length === 0 ? [] : [`Done, by its own list: ${firstFew(done, MAX_DONE)}`]),
    ...(files.length === 0 ? [] : [`Edited: ${firstFew(files, MAX_FILES)}`]),
  ];
}
