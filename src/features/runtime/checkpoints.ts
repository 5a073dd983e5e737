import * as Schema from "effect/Schema";
import { draft } from "../../../projections/kernel/event.js";
import { CheckpointSaved } from "../../../projections/runtime/events.js";
import {
  CHECKPOINTS,
  type CheckpointRecord,
  type CheckpointSummary,
  checkpointsOf,
} from "../../../projections/runtime/records.js";
import { sessions } from "../../../projections/runtime/sessions.js";
import { checkpointLine } from "../../../projections/runtime/views.js";
import { fail, type Op, type OpGen, query } from "../../operation/context.js";
import { at, count, optionalText } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { changeSession, session, viewSession } from "./scope.js";
import { loadCheckpoint, storeField, valueText } from "./values.js";

export interface SavedCheckpoint extends CheckpointSummary {
  readonly state: unknown;
}

const DEFAULT_LIMIT = 20;

export const save = defineOperation({
  name: "checkpoint save",
  description: "Save the state that a runtime needs in order to carry on",
  example: `cairn checkpoint save --state '{"cursor": 42}' --summary "Migrated 42 files"`,
  input: {
    state: Schema.Unknown.annotate({ description: "the state, as JSON" }),
    summary: optionalText("what `resume` says of it"),
    session,
  },
  *run({ state, summary = null, session: name }): OpGen<CheckpointSummary> {
    const stored = yield* storeField(state, "The state");
    const { event } = yield* changeSession(name, () => [draft(CheckpointSaved, { ...stored, summary })]);
    return yield* query(
      { sessions },
      (states) => (CHECKPOINTS.get(states.sessions, event as string) as CheckpointRecord).checkpoint,
    );
  },
  text: (saved) => checkpointLine(saved),
});

export const show = defineOperation({
  name: "checkpoint show",
  description: "Print the state of a checkpoint",
  example: "cairn checkpoint show",
  isReadOnly: true,
  input: { id: optionalText("the checkpoint (default: the session's newest)"), session, at },
  cli: { positional: ["id"] },
  *run(input): OpGen<SavedCheckpoint> {
    const found = yield* viewSession(input, ({ id }, rows) =>
      input.id === undefined ? checkpointsOf(rows, id, 1)[0] : CHECKPOINTS.get(rows, input.id.toUpperCase()),
    );
    if (found === undefined) {
      const problem =
        input.id === undefined ? "The session has no checkpoint." : `There is no checkpoint "${input.id}".`;
      return yield* fail("NOT_FOUND", problem, "See which there are: cairn checkpoint list");
    }
    return { ...found.checkpoint, state: yield* loadCheckpoint(found) };
  },
  text: ({ state }) => valueText(state),
  notice: (shown) => checkpointLine(shown),
});

export const list = defineOperation({
  name: "checkpoint list",
  description: "List a session's checkpoints, newest first",
  example: "cairn checkpoint list",
  isReadOnly: true,
  input: { limit: count(`at most this many (default: ${DEFAULT_LIMIT})`), session, at },
  run: (input): Op<{ readonly checkpoints: readonly CheckpointSummary[] }> =>
    viewSession(input, ({ id }, rows) => ({
      checkpoints: checkpointsOf(rows, id, input.limit ?? DEFAULT_LIMIT).map(({ checkpoint }) => checkpoint),
    })),
  text: ({ checkpoints }) =>
    checkpoints.map((each) => checkpointLine(each)).join("\n") || "The session has no checkpoint.",
});
