import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { type Draft, draft } from "../../../projections/kernel/event.js";
import { oneLine } from "../../../projections/kernel/text.js";
import {
  type Idleness,
  nextTurn,
  reachBoundary,
  retryTurn,
  runningTurn,
  type SessionState,
  startTurn,
} from "../../../projections/runtime/decide.js";
import { TurnEnded, TurnOutcome } from "../../../projections/runtime/events.js";
import {
  lastTurn,
  type Prompt,
  type SessionRecord,
  type Turn,
  turnsOf,
} from "../../../projections/runtime/records.js";
import { sessions } from "../../../projections/runtime/sessions.js";
import { turnLine } from "../../../projections/runtime/views.js";
import type { Index } from "../../../projections/shared/rows.js";
import { decodeValue } from "../../engine/log/values.js";
import { CurrentLedger, type Op, type OpGen, op } from "../../operation/context.js";
import { at, count, optionalText, seconds, text } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { type Causes, pollUntil } from "../../operation/waiting.js";
import { changeAndView, changeSession, ownSession, session, viewSession } from "./scope.js";
import { load, storeField, value } from "./values.js";

export type NextTurn =
  { readonly turn: Turn; readonly reason: null } | { readonly turn: null; readonly reason: Idleness };

export interface Steering {
  /** Oldest first. */
  readonly messages: readonly Prompt[];
}

export interface Turns {
  /** Oldest first. `output` is undefined until a turn ends with one, and if that was erased. */
  readonly turns: readonly (Turn & { readonly output: unknown })[];
}

const IDLE: Readonly<Record<Idleness, string>> = {
  running: "A turn is running. If its process died: cairn session resume",
  paused: "The queue is paused. Use `cairn turn retry` or `cairn queue resume`.",
  "nothing to do": "Nothing is queued, and no goal is active.",
};

function newestTurn(found: SessionRecord, rows: Index): Turn {
  return lastTurn(rows, found) as Turn;
}

export const start = defineOperation({
  name: "turn start",
  description: "Begin a turn with a prompt",
  example: 'cairn turn start "Add a regression test"',
  input: { prompt: text("what the turn is to do"), session },
  cli: { positional: ["prompt"] },
  run: (input): Op<Turn> =>
    changeAndView(input.session, (current) => startTurn(current, input.prompt), newestTurn),
  text: (turn) => turnLine(turn),
});

export const next = defineOperation({
  name: "turn next",
  description: "Begin the next queued turn, or else the goal's. Exits 1 if there is none",
  example: "cairn turn next",
  input: { wait: seconds("wait this many seconds for one"), session },
  *run(input): OpGen<NextTurn> {
    const look = op(function* (): OpGen<NextTurn> {
      const changed = yield* changeSession(input.session, nextTurn);
      if (changed.result !== null) return { turn: null, reason: changed.result };
      return { turn: yield* viewSession(changed, newestTurn), reason: null };
    })();
    const context = yield* CurrentLedger;
    const causes = (): Causes => ({
      events: [
        {
          log: "activity",
          types: [...sessions.events.keys()],
          session: input.session ?? ownSession(context),
        },
      ],
    });
    return yield* pollUntil(look, ({ turn }) => turn !== null, input.wait ?? 0, causes);
  },
  text: ({ turn, reason }) => (turn === null ? IDLE[reason] : turnLine(turn)),
  exitStatus: ({ turn }) => (turn === null ? 1 : 0),
});

export const retry = defineOperation({
  name: "turn retry",
  description: "Run the failed or interrupted turn again, under the same number",
  example: "cairn turn retry",
  input: { session },
  run: (input): Op<Turn> => changeAndView(input.session, retryTurn, newestTurn),
  text: (turn) => turnLine(turn),
});

export const end = defineOperation({
  name: "turn end",
  description: "End the running turn. A failure or an interruption pauses the queue",
  example: 'cairn turn end --outcome failed --reason "The model is down"',
  input: {
    outcome: Schema.optional(TurnOutcome.annotate({ description: "how it ended (default: completed)" })),
    output: value("what it produced, as JSON"),
    reason: optionalText("why it ended so"),
    session,
  },
  *run({ outcome = "completed", output, reason = null, session: name }): OpGen<Turn> {
    const stored =
      output === undefined ? { json: null, blob: null } : yield* storeField(output, "The output");
    const decide = (current: SessionState): Draft[] => [
      draft(TurnEnded, { turn: runningTurn(current).number, outcome, reason, ...stored }),
    ];
    return yield* changeAndView(name, decide, newestTurn);
  },
  text: (turn) => turnLine(turn),
});

export const boundary = defineOperation({
  name: "turn boundary",
  description: "Mark a safe place in the running turn, and take the steering messages that wait",
  example: "cairn turn boundary --key 3/after-tools",
  input: { key: optionalText("with the same key, a retry gets the same messages here"), session },
  *run({ key = null, session: name }): OpGen<Steering> {
    const { result } = yield* changeSession(name, (current, rows) => reachBoundary(current, rows, key));
    return { messages: typeof result === "string" ? (decodeValue(result) as Prompt[]) : result };
  },
  text: ({ messages }) => messages.map(({ actor, text }) => oneLine(`${actor}: ${text}`)).join("\n"),
});

export const list = defineOperation({
  name: "turn list",
  description: "List a session's turns, oldest first",
  example: "cairn turn list --limit 10",
  isReadOnly: true,
  input: { limit: count("the newest this many (default: all)"), session, at },
  *run(input): OpGen<Turns> {
    const records = yield* viewSession(input, (found, rows) => turnsOf(rows, found, input.limit));
    const turns = yield* Effect.forEach(records, ({ turn, output }) => {
      const isKept = output !== null && (output.json ?? output.blob) !== null;
      const loading = isKept ? load(output, `The output of turn ${turn.number}`) : Effect.undefined;
      return Effect.map(loading, (loaded) => ({ ...turn, output: loaded }));
    });
    return { turns };
  },
  text: ({ turns }) => turns.map((turn) => turnLine(turn)).join("\n") || "The session has no turns.",
});
