import type { EventOf } from "../kernel/event.js";
import { defineProjection, type Projection } from "../kernel/projection.js";
import { clip } from "../kernel/text.js";
import {
  AgentAnswered,
  AgentCompacted,
  AgentPrompted,
  AgentReminded,
  AgentStarted,
  type CallOutcome,
  TokensUsed,
  ToolCalled,
  type ToolKind,
  ToolSettled,
} from "./events.js";
import { describeCall, type Tokens } from "./views.js";

export interface Call {
  readonly sighting: string | null;
  readonly at: string;
  readonly kind: ToolKind;
  /** The command, or the tool and its files. */
  readonly label: string;
}

export interface Failure extends Call {
  readonly exitCode: number | null;
  readonly symptom: string | null;
  /** How many times running it has failed in this way. */
  readonly times: number;
  /** How many of those came since the agent was last warned of it. */
  readonly unwarned: number;
}

/** What agents did in one session, or in one worktree. Lists are newest first, and hold only the latest. */
export interface Activity {
  readonly agent: string;
  readonly sessions: readonly { readonly id: string; readonly at: string }[];
  readonly firstAt: string;
  readonly lastAt: string;
  readonly firstPrompt: string | null;
  readonly lastAnswer: string | null;
  readonly prompts: number;
  readonly calls: number;
  readonly failedCalls: number;
  readonly tokens: Tokens;
  readonly edited: readonly { readonly path: string; readonly at: string }[];
  /** Calls that have not succeeded since they failed. */
  readonly failing: readonly Failure[];
  /** Calls whose outcome is not known yet. */
  readonly unsettled: readonly Call[];
  /** Times, which are empty text until it first happens. An edit outside the tree does not count. */
  readonly lastEditAt: string;
  readonly lastCommandAt: string;
  readonly remindedAt: string;
  readonly needsBrief: boolean;
  readonly callsSinceBrief: number;
}

const MOST_SESSIONS = 5;
const MOST_FILES = 40;
const MOST_CALLS = 8;
const REPEATS_UNTIL_STUCK = 3;
const LONGEST_TEXT = 200;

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
  lastEditAt: "",
  lastCommandAt: "",
  remindedAt: "",
  needsBrief: false,
  callsSinceBrief: 0,
};

export const SIGHTED = [
  AgentStarted,
  AgentPrompted,
  AgentAnswered,
  ToolCalled,
  ToolSettled,
  TokensUsed,
  AgentCompacted,
] as const;

export type SightedEvent = EventOf<(typeof SIGHTED)[number]>;
type ActivityEvent = SightedEvent | EventOf<typeof AgentReminded>;

export function worktreeKey(worktree: string): string {
  return `worktree ${worktree}`;
}

/** By session, and by `worktreeKey`. */
export const activities: Projection<Activity, "keyed"> = defineProjection({
  name: "cairn.activities",
  version: 2,
  events: [...SIGHTED, AgentReminded],
  initial: NO_ACTIVITY,
  key: ({ session, data }) => (session === undefined ? [] : [session, worktreeKey(data.worktree)]),
  evolve: (activity, event) => {
    const { session = "", at, data } = event;
    return {
      ...activity,
      agent: data.agent,
      sessions: withNewest(activity.sessions, { id: session, at }, ({ id }) => id, MOST_SESSIONS),
      firstAt: activity.firstAt !== "" && activity.firstAt < at ? activity.firstAt : at,
      lastAt: later(activity.lastAt, at),
      ...changeBy(event, activity),
    };
  },
});

function changeBy({ type, at, data }: ActivityEvent, activity: Activity): Partial<Activity> {
  switch (type) {
    case "agent.started":
      return {};
    case "agent.prompted":
      return {
        prompts: activity.prompts + 1,
        firstPrompt: activity.firstPrompt ?? clip(data.text, LONGEST_TEXT),
      };
    case "agent.answered":
      return { lastAnswer: clip(data.text, LONGEST_TEXT) };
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
    unsettled: isOpen ? [call, ...activity.unsettled.slice(0, MOST_CALLS - 1)] : activity.unsettled,
    edited: changed.reduce(
      (edited, path) => withNewest(edited, { path, at }, (file) => file.path, MOST_FILES),
      activity.edited,
    ),
    lastEditAt: later(activity.lastEditAt, changed.some(isInTree) ? at : ""),
    lastCommandAt: later(activity.lastCommandAt, kind === "shell" ? at : ""),
  };
}

function failingAfter(
  { failing, lastEditAt }: Activity,
  call: Call,
  { outcome, exitCode, symptom }: Pick<Failure, "exitCode" | "symptom"> & { readonly outcome: CallOutcome },
): readonly Failure[] {
  if (outcome === "unknown") return failing;
  if (outcome === "ok") return failing.filter(({ label, at }) => label !== call.label || at > call.at);
  const last = failing.find(({ label }) => label === call.label);
  // Output often holds a time or an id. With no edit in between, a command's failure is the same one anyway.
  const isRepeat = last && (last.symptom === symptom || (call.kind === "shell" && lastEditAt < last.at));
  const { times, unwarned } = isRepeat ? last : { times: 0, unwarned: 0 };
  const failure = { ...call, exitCode, symptom, times: times + 1, unwarned: unwarned + 1 };
  return withNewest(failing, failure, ({ label }) => label, MOST_CALLS);
}

export function isStuck({ unwarned }: Failure): boolean {
  return unwarned >= REPEATS_UNTIL_STUCK;
}

function afterWarning(failure: Failure): Failure {
  return isStuck(failure) ? { ...failure, unwarned: 0 } : failure;
}

/** By when things happened, since an import can bring in the past at any time. */
function withNewest<Item extends { readonly at: string }>(
  items: readonly Item[],
  item: Item,
  nameOf: (item: Item) => string,
  most: number,
): readonly Item[] {
  const index = items.findIndex((other) => nameOf(other) === nameOf(item));
  if ((items[index]?.at ?? "") > item.at) return items;
  const others = index === -1 ? items : items.toSpliced(index, 1);
  const place = others.findIndex(({ at }) => at <= item.at);
  return others.toSpliced(place === -1 ? others.length : place, 0, item).slice(0, most);
}

function later(one: string, other: string): string {
  return one > other ? one : other;
}

export function isInTree(path: string): boolean {
  return !/^(?:[/\\]|~[/\\]|[A-Za-z]:)/.test(path);
}
