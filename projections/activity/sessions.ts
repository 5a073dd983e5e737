// Agents' sessions as people read them: in `log`, in `status` and in the brief.

import { compareText } from "../kernel/lists.js";
import type { Lookup } from "../kernel/projection.js";
import { clip, counted, firstFew, minute, oneLine } from "../kernel/text.js";
import { DAY_MS } from "../kernel/time.js";
import type { Topic } from "../shared/topics.js";
import type { CallFailure } from "./failures.js";
import { type Activity, later, NO_ACTIVITY, worktreeKey } from "./state.js";
import { describeResult, describeTokens, type Tokens } from "./views.js";

export interface AgentSession {
  /** The agent's own id for the conversation. */
  readonly id: string;
  readonly agent: string;
  readonly firstAt: string;
  readonly lastAt: string;
  readonly firstPrompt: string | null;
  readonly lastAnswer: string | null;
  readonly prompts: number;
  readonly calls: number;
  readonly failedCalls: number;
  readonly tokens: Tokens;
  /** The latest 40, newest first. */
  readonly edited: readonly string[];
  /** The latest calls that have not succeeded since they failed. */
  readonly failing: readonly string[];
}

const SESSIONS_IN_STATUS = 2;
const FAILURES_IN_STATUS = 3;

function sessionOf(id: string, activity: Activity): AgentSession {
  const { agent, firstAt, lastAt, firstPrompt, lastAnswer, prompts, calls, failedCalls, tokens } = activity;
  const edited = activity.edited.map(({ path }) => path);
  const failing = activity.failing.map(describeFailure);
  const counts = { prompts, calls, failedCalls, tokens: { ...tokens } };
  return { id, agent, firstAt, lastAt, firstPrompt, lastAnswer, ...counts, edited, failing };
}

/** Oldest first. */
export function sessionsIn(rows: ReadonlyMap<string, Activity>): AgentSession[] {
  return [...rows]
    .flatMap(([key, activity]) => (activity.sessions[0]?.id === key ? sessionOf(key, activity) : []))
    .sort((one, other) => compareText(one.lastAt, other.lastAt));
}

export function describeFailure({ label, exitCode, times }: CallFailure): string {
  const repeats = times > 1 ? `, ${times} times` : "";
  return `${clip(label, 120)} (${describeResult({ outcome: "failed", exitCode })}${repeats})`;
}

function describeCalls({ calls, failedCalls }: AgentSession): string {
  return `${counted(calls, "tool call")}${failedCalls === 0 ? "" : `, ${failedCalls} failed`}`;
}

export function sessionText(session: AgentSession): string {
  const { id, agent, firstAt, lastAt, firstPrompt, lastAnswer, prompts, tokens, edited, failing } = session;
  const used = tokens.input + tokens.output === 0 ? "" : `; ${describeTokens(tokens)}`;
  const details = [
    `${counted(prompts, "prompt")}; ${describeCalls(session)}${used}`,
    ...(firstPrompt === null ? [] : [`Asked: ${firstPrompt}`]),
    ...(edited.length === 0 ? [] : [`Edited: ${firstFew(edited, 8)}`]),
    ...failing.map((failure) => `Failed: ${failure}`),
    ...(lastAnswer === null ? [] : [`Answered: ${lastAnswer}`]),
  ];
  const heading = `${id}  ${agent}  ${minute(firstAt)} to ${minute(lastAt)}`;
  return [heading, ...details].map(oneLine).join("\n  ");
}

function sessionLine(session: AgentSession): string {
  const { agent, lastAt, firstPrompt, edited } = session;
  const asked = firstPrompt === null ? "" : `asked "${clip(oneLine(firstPrompt), 60)}"; `;
  const files = edited.length === 0 ? "" : `; edited ${firstFew(edited, 3)}`;
  return `${agent}, ${minute(lastAt)}: ${asked}${describeCalls(session)}${files}`;
}

export function activityTopics(rows: Lookup<Activity>, worktree: string, isBrief: boolean): Topic[] {
  const { sessions, edited, failing, lastEditAt, lastCommandAt } =
    rows.get(worktreeKey(worktree)) ?? NO_ACTIVITY;
  const lastAt = later(lastEditAt, lastCommandAt) || (edited[0]?.at ?? "");
  // Edits and failures over a day older than the latest edit or command belong to other work.
  const isRecent = ({ at }: { readonly at: string }): boolean => Date.parse(lastAt) - Date.parse(at) < DAY_MS;
  const latest = sessions
    .map(({ id }) => sessionOf(id, rows.get(id) ?? NO_ACTIVITY))
    .filter(({ prompts, calls }) => prompts + calls > 0);
  const commands = failing.filter((failure) => failure.kind === "shell" && isRecent(failure));
  return [
    {
      title: "Agent sessions",
      lines: latest.slice(0, SESSIONS_IN_STATUS).map(sessionLine),
      weight: "important",
    },
    {
      title: "Commands that last failed",
      lines: commands.slice(0, isBrief ? undefined : FAILURES_IN_STATUS).map(describeFailure),
      weight: "important",
    },
    {
      title: "Files that agents edited",
      lines: edited.filter(isRecent).map(({ path }) => path),
      weight: "background",
    },
  ];
}
