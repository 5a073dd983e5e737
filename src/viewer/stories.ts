// The answers that need all the events of one session or one workflow.
import { asOf, decisionIndex, questions } from "../../projections/decisions/state.js";
import type { RecordedEvent } from "../../projections/kernel/event.js";
import { type PhaseRuns, runsByPhase } from "../../projections/report/runs.js";
import type { SessionName } from "../../projections/report/session-names.js";
import { type StepLane, stepLanes } from "../../projections/report/step-timeline.js";
import { type Story, storyOf } from "../../projections/report/story.js";
import { subject } from "../../projections/report/subjects.js";
import { SessionOpened } from "../../projections/runtime/events.js";
import { sessions as runtimeSessions } from "../../projections/runtime/sessions.js";
import { idOf } from "../engine/replay/filter.js";
import type { Journal } from "../engine/replay/journal.js";
import { timeAt } from "../operation/clock.js";
import type { PanelQuery } from "../operation/feature.js";
import { countAt, decodedAt, matching } from "./history.js";
import type { Timeline } from "./timeline.js";

export interface ListedSession extends SessionName {
  readonly events: number;
}

export interface SessionInFull extends SessionName, Story {
  readonly lanes: readonly StepLane[];
}

/** The sessions in which `actor` recorded something, or all of them. Newest first. */
export async function sessions(timeline: Timeline, query: PanelQuery): Promise<ListedSession[]> {
  const { actor, session } = timeline.columns;
  const isTheirs = query.actor === undefined ? undefined : actor.test((name) => name === query.actor);
  const upTo = query.at && idOf(query.at, "at");
  return session
    .tally(await countAt(timeline, query), isTheirs)
    .flatMap(([id, events]) => (id === "" ? [] : { ...timeline.sessions.of(id, upTo), events }))
    .sort((one, other) => Date.parse(other.at) - Date.parse(one.at));
}

/** `story` is null if the session has no event. */
export async function story(
  timeline: Timeline,
  { session = "", at }: PanelQuery,
  journal: Journal,
): Promise<{ readonly story: SessionInFull | null }> {
  const events = await decodedAt(timeline, session === "" ? [] : await matching(timeline, { session, at }));
  if (events.length === 0) return { story: null };
  const isOfRuntime = events.some(({ type }) => type === SessionOpened.type);
  const lanes = isOfRuntime ? await lanesOf(journal, session, events, at) : [];
  const name = timeline.sessions.of(session, at && idOf(at, "at"));
  return { story: { ...name, ...storyOf(session, events), lanes } };
}

async function lanesOf(
  journal: Journal,
  session: string,
  events: readonly RecordedEvent[],
  at: string | undefined,
): Promise<StepLane[]> {
  const now = timeAt(at);
  const asked = await journal.entities(decisionIndex, (rows) => questions.among(rows), at);
  const facts = { session, events, questions: asked.map((question) => asOf(question, now)), now };
  return journal.query({ runtimeSessions }, (states) => stepLanes(states.runtimeSessions, facts), at);
}

export async function runs(timeline: Timeline, { workflow = "", at }: PanelQuery): Promise<PhaseRuns[]> {
  const about = subject("workflow", workflow);
  return runsByPhase(await decodedAt(timeline, await matching(timeline, { about, at })));
}
