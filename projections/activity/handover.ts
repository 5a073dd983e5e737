// What the last sessions that did any work leave for the next. It is derived on reading, so a killed one leaves it too.
import type { Lookup } from "../kernel/projection.js";
import { clip, firstFew, minute } from "../kernel/text.js";
import { type Contribution, NOTHING_TO_ADD, type Topic } from "../shared/topics.js";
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
const MAX_STEP_LENGTH = 200;

export function handoverIn(rows: Lookup<Activity>, request: HandoverRequest): Contribution {
  const { worktree, handoffAt, hasWorkflow, isBrief } = request;
  const { sessions } = rows.get(worktreeKey(worktree)) ?? NO_ACTIVITY;
  const relay = relayOf(sessions.map(({ id }) => rows.get(id) ?? NO_ACTIVITY));
  if (relay.length === 0) return NOTHING_TO_ADD;

  const untold = relay.filter((session) => handoffAt <= (changedAt(session) || session.firstAt));
  const lister = relay.find(({ todos }) => todos.length > 0) ?? NO_ACTIVITY;
  const planner = relay.find(({ plan }) => plan !== null) ?? NO_ACTIVITY;
  const open = lister.todos.filter(isOpen);
  const next = open.find(({ status }) => status === "active") ?? open[0];
  const unmet = untold.findLast(({ isUnanswered }) => isUnanswered)?.requests.at(-1);
  const sentence = next
    ? `Carry on with the open to-do: ${next.text}`
    : unmet && `Finish what was asked: ${clip(unmet, MAX_STEP_LENGTH)}`;
  const topic = (title: string, lines: readonly string[]): Topic => ({ title, lines, weight: "important" });
  return {
    topics: [
      ...(isBrief ? untold.toReversed() : []).map((session) =>
        topic(`Work with no handoff (${session.agent}, ${minute(session.lastAt)})`, accountOf(session)),
      ),
      topic(
        `Open to-dos of ${lister.agent}`,
        open.map(({ text, status }) => (status === "active" ? `${text} (in progress)` : text)),
      ),
      topic(`Approved plan of ${planner.agent}`, isBrief ? linesOf(planner.plan ?? "") : []),
    ],
    step: !sentence || hasWorkflow ? null : { sentence, command: null, isBlocking: false },
  };
}

/**
 * The sessions to tell of, newest first: each that has not answered, since one may be carrying on from the one
 * before. A session that only looked around must not hide the last that changed anything.
 */
function relayOf(latest: readonly Activity[]): Activity[] {
  const hasChanged = (session: Activity): boolean => changedAt(session) !== "";
  const relay: Activity[] = [];
  for (const session of latest) {
    if (session.isUnanswered && (session.calls > 0 || hasChanged(session))) relay.push(session);
    else if (hasChanged(session)) return relay.some(hasChanged) ? relay : [...relay, session];
  }
  return relay;
}

function changedAt({ lastEditAt, plannedAt }: Activity): string {
  return later(lastEditAt, plannedAt);
}

/** Each becomes an item of a list, so it loses its own mark. */
function linesOf(plan: string): string[] {
  return plan.split("\n").flatMap((line) => line.trim().replace(/^(?:#{1,6}|[-*+]) +/, "") || []);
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
