import * as Schema from "effect/Schema";
import { oneLine } from "../../../projections/kernel/text.js";
import {
  forkOrigin,
  openSession,
  resumeSession,
  type SessionOrigin,
  steerSession,
} from "../../../projections/runtime/decide.js";
import { interruptedSessions } from "../../../projections/runtime/leases.js";
import { checkpointsOf, nameIn, SESSION_SETS, sessionNamed } from "../../../projections/runtime/records.js";
import { sessions } from "../../../projections/runtime/sessions.js";
import {
  type SessionView,
  sessionLine,
  sessionLines,
  stepLine,
  viewOf,
} from "../../../projections/runtime/views.js";
import type { Index } from "../../../projections/shared/rows.js";
import { membersBackwards, take } from "../../../projections/shared/sorted.js";
import { randomDigits } from "../../engine/log/ids.js";
import { namedSession } from "../../engine/open.js";
import { timeAt } from "../../operation/clock.js";
import type { Op } from "../../operation/context.js";
import { CurrentLedger, type OpGen, op, query, transact, workspace } from "../../operation/context.js";
import { at, count, flag, optionalText, text } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { adopt, changeSession, session, unnamedSession, viewSession } from "./scope.js";
import { loadCheckpoint } from "./values.js";

export interface ResumedSession extends SessionView {
  /** The state in its newest checkpoint. Undefined if it has none. */
  readonly state: unknown;
}

const DEFAULT_LIMIT = 20;
const title = optionalText("what it is about");
const id = session;
const cli = { positional: ["id"] };

function sessionText(view: SessionView): string {
  return [...sessionLines(view), ...view.unknownSteps.map((step) => stepLine(step))].join("\n  ");
}

const open = op(function* (name: string | undefined, origin: SessionOrigin): OpGen<SessionView> {
  const { journal } = yield* CurrentLedger;
  const { worktree } = yield* workspace;
  const made = name ?? randomDigits(10).toLowerCase();
  // Decides on a read first, so that a refused request creates no ledger.
  yield* query({ sessions }, (states) => openSession(states.sessions, made, worktree, origin).length);
  yield* transact({ sessions }, (states) => openSession(states.sessions, made, worktree, origin));
  const view = yield* query({ sessions }, ({ sessions: rows }) => viewOf(rows, sessionNamed(rows, made)));
  if (view.parent === null) adopt(journal, made);
  return view;
});

export const start = defineOperation({
  name: "session start",
  description: "Start a runtime's session, or that of a sub-agent",
  example: 'cairn session start --title "Fix the reconnect bug"',
  input: {
    id: optionalText("its id (default: CAIRN_SESSION, else a random one)"),
    title,
    parent: optionalText("the session whose sub-agent it is"),
  },
  cli,
  *run({ id: name, title = null, parent = null }): OpGen<SessionView> {
    const { author } = (yield* CurrentLedger).journal;
    return yield* open(name ?? (parent === null ? namedSession(author) : undefined), (rows) => ({
      title,
      parent: parent && sessionNamed(rows, parent).id,
      forkOf: null,
    }));
  },
  text: sessionText,
});

export const fork = defineOperation({
  name: "session fork",
  description: "Start a session from the turns, steps, checkpoints and goal of another",
  example: "cairn session fork --turn 2",
  input: {
    id,
    turn: Schema.optional(
      Schema.Natural.annotate({ description: "the last turn to keep (default: the newest)" }),
    ),
    as: optionalText("the new session's id (default: a random one)"),
    title,
  },
  cli,
  *run(input): OpGen<SessionView> {
    const name = yield* viewSession({ session: input.id }, (found) => found.id);
    return yield* open(input.as, forkOrigin(name, input.turn, input.title ?? null));
  },
  text: sessionText,
});

export const resume = defineOperation({
  name: "session resume",
  description: "Take a session over. A turn that was running is interrupted, and queued turns wait",
  example: "cairn session resume",
  input: { id, create: flag("start it if it does not exist") },
  cli,
  *run(input): OpGen<ResumedSession> {
    const context = yield* CurrentLedger;
    const { worktree } = yield* workspace;
    const name = yield* query({ sessions }, ({ sessions: rows }) => {
      const meant = input.id ?? unnamedSession(rows, context);
      return input.create ? meant : sessionNamed(rows, meant).id;
    });
    yield* transact({ sessions }, (states) => resumeSession(states.sessions, name, worktree));
    const [view, saved] = yield* query(
      { sessions },
      ({ sessions: rows }) =>
        [viewOf(rows, sessionNamed(rows, name)), checkpointsOf(rows, name, 1)[0]] as const,
    );
    if (view.parent === null) adopt(context.journal, name);
    return { ...view, state: saved && (yield* loadCheckpoint(saved)) };
  },
  text: (resumed) => sessionText(resumed),
});

export const show = defineOperation({
  name: "session show",
  description: "Show a session's goal, turn, queue, checkpoint, sub-agents and unknown steps",
  example: "cairn session show",
  isReadOnly: true,
  input: { id, at },
  cli,
  run: (input): Op<SessionView> =>
    viewSession({ ...input, session: input.id }, (found, rows) => viewOf(rows, sessionNamed(rows, found.id))),
  text: sessionText,
});

export const list = defineOperation({
  name: "session list",
  description: "List the sessions, newest first",
  example: "cairn session list",
  isReadOnly: true,
  input: {
    parent: optionalText("only the sub-agents of this session"),
    interrupted: flag("only those whose run stopped before its end, and may be taken over"),
    limit: count(`at most this many (default: ${DEFAULT_LIMIT})`),
    at,
  },
  *run({
    parent,
    interrupted,
    limit = DEFAULT_LIMIT,
    at: point,
  }): OpGen<{ readonly sessions: readonly SessionView[] }> {
    const set = parent === undefined ? SESSION_SETS.sessions : SESSION_SETS.children(parent);
    const now = timeAt(point);
    const names = (rows: Index): string[] =>
      interrupted
        ? take(
            interruptedSessions(rows, now),
            limit,
            (name) => !parent || sessionNamed(rows, name).parent === parent,
          )
        : take(membersBackwards(rows, set), limit).map(nameIn);
    const ask = (rows: Index): SessionView[] =>
      names(rows).map((name) => viewOf(rows, sessionNamed(rows, name)));
    return { sessions: yield* query({ sessions }, (states) => ask(states.sessions), point) };
  },
  text: (listed) => listed.sessions.map((view) => sessionLine(view)).join("\n") || "There are no sessions.",
});

export const steer = defineOperation({
  name: "session steer",
  description: "Send a correction, which the running turn gets at its next safe boundary",
  example: 'cairn session steer "Keep the public API unchanged"',
  input: { text: text("the message"), session },
  cli: { positional: ["text"] },
  *run(input): OpGen<{ readonly session: string; readonly id: string }> {
    const { session, event } = yield* changeSession(input.session, (current) =>
      steerSession(current, input.text),
    );
    return { session, id: event as string };
  },
  text: (steered) => oneLine(`Session ${steered.session} will get it at its next boundary.`),
});
