// The sessions that are not getting on by themselves.
import { isStuck } from "../activity/failures.js";
import type { Activity } from "../activity/state.js";
import { counted } from "../kernel/text.js";
import { daysBefore } from "../kernel/time.js";
import { interruptedSessions } from "../runtime/leases.js";
import { nameIn, SESSION_SETS, SESSIONS, type SessionRecord, stepsIn } from "../runtime/records.js";
import type { Index } from "../shared/rows.js";
import { membersBackwards } from "../shared/sorted.js";
import { type Offer, unknownStepOffers } from "./offers.js";

export interface StuckSession {
  readonly session: string;
  readonly actor: string;
  readonly at: string;
  readonly state: "stuck" | "unknown" | "interrupted" | "blocked";
  /** The command, step or goal that it is stuck on. */
  readonly subject: string;
  readonly problem: string;
  readonly offers: readonly Offer[];
}

const END_OF_TIME = "9999";

/** Coding agents that have repeated one failure in the last day, whether they were warned or not. */
export function stuckAgents(activities: ReadonlyMap<string, Activity>, now: string): StuckSession[] {
  const since = daysBefore(now, 1);
  return [...activities]
    .filter(([key, { sessions }]) => sessions[0]?.id === key)
    .flatMap(([session, { agent: actor, failing }]) =>
      failing
        .filter((failure) => failure.at >= since && isStuck({ ...failure, unwarned: failure.times }))
        .map(({ at, label: subject, times }): StuckSession => {
          const problem = `It failed in the same way ${counted(times, "time")} in a row.`;
          return { session, actor, at, state: "stuck", subject, problem, offers: [] };
        }),
    );
}

/** The runtimes' sessions whose lease has not passed. */
export function runningSessions(rows: Index, now: string): Set<string> {
  const running = new Set(interruptedSessions(rows, END_OF_TIME));
  for (const session of interruptedSessions(rows, now)) running.delete(session);
  return running;
}

export function stuckRuntimes(rows: Index, now: string): StuckSession[] {
  const running = runningSessions(rows, now);
  const interrupted = new Set(interruptedSessions(rows, now));
  return [...membersBackwards(rows, SESSION_SETS.sessions)].map(nameIn).flatMap((session) => {
    if (running.has(session)) return [];
    const { actor, at, title, goal } = SESSIONS.get(rows, session) as SessionRecord;
    const base = { session, actor, at, offers: [] };
    const found = [...stepsIn(rows, session, SESSION_SETS.unknownSteps(session))].map(
      ({ step }): StuckSession => ({
        ...base,
        at: step.at,
        state: "unknown",
        subject: `Step ${step.key}`,
        problem: "It began and has no result. It is still running, or its process died.",
        offers: unknownStepOffers(session, step.key),
      }),
    );
    if (found.length === 0 && interrupted.has(session)) {
      const problem = "Its run stopped without ending, and no process has taken it over.";
      found.push({ ...base, state: "interrupted", subject: title ?? session, problem });
    }
    if (goal?.status === "blocked")
      found.push({ ...base, state: "blocked", subject: goal.text, problem: goal.reason ?? "" });
    return found;
  });
}
