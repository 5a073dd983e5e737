import type { EventOf } from "../kernel/event.js";
import type { Projection } from "../kernel/projection.js";
import { clip } from "../kernel/text.js";
import { builtInProjection } from "../shared/projections.js";
import type { Dispute } from "./claims.js";
import {
  AgentAnswered,
  AgentCompacted,
  AgentPrompted,
  AgentReminded,
  AgentStarted,
  ClaimDisputed,
  PlanApproved,
  TodosWritten,
  TokensUsed,
  ToolBlocked,
  ToolCalled,
  ToolSettled,
} from "./events.js";
import { afterWarning, type CallFailure, failingAfter, MAX_CALLS, type ToolCall } from "./failures.js";
import { withNewest } from "./newest.js";
import type { AgentSession } from "./sessions.js";
import { type Todo, todosAfter } from "./todos.js";
import { describeCall } from "./views.js";

/** What agents did in one session, or in one worktree. Lists are newest first, and hold only the latest. */
export interface Activity extends Omit<AgentSession, "id" | "edited" | "failing"> {
  readonly sessions: readonly { readonly id: string; readonly at: string }[];
  readonly edited: readonly { readonly path: string; readonly at: string }[];
  /** Calls that have not succeeded since they failed. */
  readonly failing: readonly CallFailure[];
  /** Calls whose outcome is not known yet. */
  readonly unsettled: readonly ToolCall[];
  /** The first and the latest prompt, at more length than `firstPrompt`. */
  readonly requests: readonly string[];
  /** Whether the latest prompt has no answer after it. */
  readonly isUnanswered: boolean;
  readonly todos: readonly Todo[];
  /** The latest that the user approved. */
  readonly plan: string | null;
  readonly dispute: Dispute | null;
  /** These four times are "" until first set. An edit outside the tree does not count. */
  readonly plannedAt: string;
  readonly lastEditAt: string;
  readonly lastCommandAt: string;
  readonly remindedAt: string;
  readonly needsBrief: boolean;
  readonly callsSinceBrief: number;
}

const MAX_SESSIONS = 5;
const MAX_FILES = 40;
const MAX_TEXT_LENGTH = 200;
const MAX_REQUEST_LENGTH = 600;

export const NO_ACTIVITY: Activity = {
  agent: "",
  sessions: [],
  firstAt: "",
  lastAt: "",
  firstPrompt: null,
  lastAnswer: null,
  prompts: 0,
  calls: 0,
  failedCalls: 0,
  tokens: { input: 0, cached: 0, output: 0 },
  edited: [],
  failing: [],
  unsettled: [],
  requests: [],
  isUnanswered: false,
  todos: [],
  plan: null,
  dispute: null,
  plannedAt: "",
  lastEditAt: "",
  lastCommandAt: "",
  remindedAt: "",
  needsBrief: false,
  callsSinceBrief: 0,
};

export const OBSERVED_EVENTS = [
  AgentStarted,
  AgentPrompted,
  AgentAnswered,
  ToolCalled,
  ToolSettled,
  ToolBlocked,
  TokensUsed,
  AgentCompacted,
  TodosWritten,
  PlanApproved,
] as const;

export type ObservedEvent = EventOf<(typeof OBSERVED_EVENTS)[number]>;
type ActivityEvent = ObservedEvent | EventOf<typeof AgentReminded | typeof ClaimDisputed>;

export function worktreeKey(worktree: string): string {
  return `worktree ${worktree}`;
}

/** By session, and by `worktreeKey`. */
export const activities: Projection<Activity, "keyed"> = builtInProjection({
  name: "cairn.activities",
  events: [...OBSERVED_EVENTS, AgentReminded, ClaimDisputed],
  initial: NO_ACTIVITY,
  key: ({ session, data }) => (session === undefined ? [] : [session, worktreeKey(data.worktree)]),
  evolve: (activity, event) => {
    const { session = "", at, data } = event;
    return {
      ...activity,
      agent: data.agent,
      sessions: withNewest(activity.sessions, { id: session, at }, ({ id }) => id, MAX_SESSIONS),
      firstAt: activity.firstAt !== "" && activity.firstAt < at ? activity.firstAt : at,
      lastAt: later(activity.lastAt, at),
      ...changeBy(event, activity),
    };
  },
});

function changeBy({ type, at, data }: ActivityEvent, activity: Activity): Partial<Activity> {
  switch (type) {
    case "agent.started":
    case "_agent.tool_blocked":
      return {};
    case "agent.prompted":
      return {
        prompts: activity.prompts + 1,
        firstPrompt: activity.firstPrompt ?? clip(data.text, MAX_TEXT_LENGTH),
        requests: [...activity.requests.slice(0, 1), clip(data.text, MAX_REQUEST_LENGTH)],
        isUnanswered: true,
      };
    case "agent.answered":
      return { lastAnswer: clip(data.text, MAX_TEXT_LENGTH), isUnanswered: false };
    case "_agent.todos_written":
      return { todos: todosAfter(activity.todos, data), plannedAt: at };
    case "_agent.plan_approved":
      return { plan: data.text, plannedAt: at };
    case "_agent.claim_disputed":
      return { dispute: { at, agent: data.agent, check: data.check, record: data.record } };
    case "agent.tokens_used": {
      const { input, cached, output } = activity.tokens;
      return {
        tokens: { input: input + data.input, cached: cached + data.cached, output: output + data.output },
      };
    }
    case "agent.compacted":
      return { needsBrief: activity.needsBrief || data.needsBrief };
    case "agent.reminded":
      if (data.about === "failures") return { failing: activity.failing.map(afterWarning) };
      return data.about === "brief" ? { needsBrief: false, callsSinceBrief: 0 } : { remindedAt: at };
    case "agent.tool_called":
      return afterCall(activity, at, data);
    case "agent.tool_settled": {
      const call = activity.unsettled.find(({ sighting }) => sighting === data.sighting);
      const unsettled = activity.unsettled.filter((other) => other !== call);
      const failedCalls = activity.failedCalls + Number(data.outcome === "failed");
      return {
        unsettled,
        failedCalls,
        failing: call ? failingAfter(activity, call, data) : activity.failing,
      };
    }
  }
}

function afterCall(
  activity: Activity,
  at: string,
  data: EventOf<typeof ToolCalled>["data"],
): Partial<Activity> {
  const { sighting, kind, outcome, files } = data;
  const call = { sighting, at, kind, label: describeCall(data) };
  const changed = kind === "edit" && outcome !== "failed" ? files : [];
  const isOpen = outcome === "unknown" && sighting !== null;
  return {
    calls: activity.calls + 1,
    callsSinceBrief: activity.callsSinceBrief + 1,
    failedCalls: activity.failedCalls + Number(outcome === "failed"),
    failing: failingAfter(activity, call, data),
    unsettled: isOpen ? [call, ...activity.unsettled.slice(0, MAX_CALLS - 1)] : activity.unsettled,
    edited: changed.reduce(
      (edited, path) => withNewest(edited, { path, at }, (file) => file.path, MAX_FILES),
      activity.edited,
    ),
    lastEditAt: later(activity.lastEditAt, changed.some(isRelativePath) ? at : ""),
    lastCommandAt: later(activity.lastCommandAt, kind === "shell" ? at : ""),
  };
}

export function later(one: string, other: string): string {
  return one > other ? one : other;
}

export function isRelativePath(path: string): boolean {
  return !/^(?:[/\\]|~[/\\]|[A-Za-z]:)/.test(path);
}
