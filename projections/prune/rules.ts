// Which activity a prune may remove. What has no rule here stays.
import type { RecordedEvent } from "../kernel/event.js";
import { objectOf } from "../kernel/json.js";
import { SESSION_EVENTS } from "../runtime/events.js";
import { lastTurn, SESSION_SETS, SESSIONS } from "../runtime/records.js";
import type { Index } from "../shared/rows.js";
import { sizeOf } from "../shared/sorted.js";

/** The unit of an event that goes by its own age. */
export const ALONE = "";

const RUN = "run ";
const RUN_TYPES = new Set<string>(SESSION_EVENTS.map(({ type }) => type));
const OF_AGENTS = /^_?agent\./;
const LONE_TYPES = ["git.committed", "changes.seen"];

/** The units that the event belongs to. A unit goes whole or not at all, and with the others of its event. */
export function unitsOf({ type, session, data }: RecordedEvent): string[] | null {
  if (OF_AGENTS.test(type)) return [session === undefined ? ALONE : `agent ${session}`];
  if (LONE_TYPES.includes(type)) return [ALONE];
  if (!RUN_TYPES.has(type)) return null;
  // A fork is rebuilt from its source's events, and a sub-agent is listed with its parent.
  const { parent, forkOf } = type === "session.opened" ? objectOf(data) : {};
  return [session, parent, objectOf(forkOf).session].flatMap((name) =>
    typeof name === "string" ? RUN + name : [],
  );
}

/** The runtime's session that a unit is, if it is one. */
export function runIn(unit: string): string | null {
  return unit.startsWith(RUN) ? unit.slice(RUN.length) : null;
}

/** Only a turn marks an end. A session of steps alone may have stopped between two of them. */
export function isFinished(rows: Index, id: string): boolean {
  const session = SESSIONS.get(rows, id);
  return (
    session !== undefined &&
    lastTurn(rows, session)?.status === "completed" &&
    (session.goal?.status ?? "complete") === "complete" &&
    session.queue.length + session.steering.length + sizeOf(rows, SESSION_SETS.unknownSteps(id)) === 0
  );
}
