import { type AgentSession, sessionsIn } from "../../../projections/activity/sessions.js";
import { type Activity, activities } from "../../../projections/activity/state.js";
import { type Point, timeOf } from "../../engine/replay/filter.js";
import type { Journal } from "../../engine/replay/journal.js";

interface SessionFilter {
  readonly actor?: string | undefined;
  readonly session?: string | undefined;
  readonly since?: Point | undefined;
  readonly until?: Point | undefined;
  readonly at?: Point | undefined;
}

export async function sessionsMatching(journal: Journal, filter: SessionFilter): Promise<AgentSession[]> {
  const { actor, session, since, until, at } = filter;
  const first = since === undefined ? 0 : timeOf(since, "since");
  const last = until === undefined ? Number.POSITIVE_INFINITY : timeOf(until, "until");
  const all = await journal.entities(activities, (rows) => sessionsIn(rows as Map<string, Activity>), at);
  return all.filter(
    ({ id, agent, firstAt, lastAt }) =>
      (actor ?? agent) === agent &&
      (session ?? id) === id &&
      Date.parse(lastAt) >= first &&
      Date.parse(firstAt) <= last,
  );
}
