import { type Draft, draft, type EventOf } from "../kernel/event.js";
import type { Lookup } from "../kernel/projection.js";
import { clip, code } from "../kernel/text.js";
import { AgentReminded, type CallOutcome, ClaimDisputed, ToolSettled } from "./events.js";
import { isStuck } from "./failures.js";
import { outcomeOf } from "./sightings.js";
import { type Activity, NO_ACTIVITY, type ObservedEvent } from "./state.js";

/** Drops the drafts that are already recorded. A known outcome for a call recorded as `unknown` settles that call. */
export function unseen(recorded: Lookup<string>, drafts: readonly Draft[]): Draft[] {
  const added = new Map<string, CallOutcome>();
  return drafts.flatMap((given): Draft | Draft[] => {
    const data = given.event.data as ObservedEvent["data"];
    const { agent, worktree, sighting } = data;
    if (sighting === null) return given;
    const known = added.get(sighting) ?? outcomeOf(recorded, sighting);
    if (known === undefined && given.definition !== ToolSettled) {
      added.set(sighting, "outcome" in data ? data.outcome : "ok");
      return given;
    }
    if (known !== "unknown" || !("outcome" in data) || data.outcome === "unknown") return [];
    const { outcome, exitCode, symptom } = data;
    added.set(sighting, outcome);
    const { session, at } = given.event;
    return draft(ToolSettled, { agent, worktree, sighting, outcome, exitCode, symptom }, { session, at });
  });
}

/** The warning is given at every third repeat of a failure. */
export function stuckWarning({ failing }: Activity): string | null {
  const stuck = failing.find(isStuck);
  if (stuck === undefined) return null;
  const fact = `${code(clip(stuck.label, 120))} has failed ${stuck.times} times in the same way`;
  return `Cairn: ${fact}, so this approach looks stuck. A repeat is unlikely to end differently.`;
}

/** Records a dispute, unless this session has had one since its last edit. */
export function dispute(
  rows: Lookup<Activity>,
  session: string,
  data: EventOf<typeof ClaimDisputed>["data"],
): Draft[] {
  const { dispute: last, lastEditAt } = rows.get(session) ?? NO_ACTIVITY;
  return last === null || last.at < lastEditAt ? [draft(ClaimDisputed, data, { session })] : [];
}

/** Records that a session is reminded, unless the reminder is no longer due. */
export function remind(
  rows: Lookup<Activity>,
  session: string,
  reminder: EventOf<typeof AgentReminded>["data"],
  isDue: (activity: Activity) => boolean,
): Draft[] {
  return isDue(rows.get(session) ?? NO_ACTIVITY) ? [draft(AgentReminded, reminder, { session })] : [];
}
