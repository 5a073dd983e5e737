import { draft } from "../../../projections/kernel/event.js";
import { changeGoal } from "../../../projections/runtime/decide.js";
import { GoalSet, type GoalStatus } from "../../../projections/runtime/events.js";
import type { Goal, SessionRecord } from "../../../projections/runtime/records.js";
import { goalLine } from "../../../projections/runtime/views.js";
import type { Op } from "../../operation/context.js";
import { at, optionalText, text } from "../../operation/fields.js";
import { defineOperation, type Operation } from "../../operation/operation.js";
import { changeAndView, session, viewSession } from "./scope.js";

export interface SessionGoal {
  readonly session: string;
  readonly goal: Goal | null;
}

export interface GoalChange {
  readonly reason?: string | undefined;
  readonly session?: string | undefined;
}

function goalOf({ id, goal }: SessionRecord): SessionGoal {
  return { session: id, goal };
}

function goalText({ goal }: SessionGoal): string {
  return goal === null ? "The session has no goal." : goalLine(goal);
}

export const set = defineOperation({
  name: "goal set",
  description: "Give a session a goal, which gets turns until it is complete or blocked",
  example: 'cairn goal set "Fix the reconnect bug and validate the change"',
  input: { text: text("the goal"), session },
  cli: { positional: ["text"] },
  run: (input): Op<SessionGoal> =>
    changeAndView(input.session, () => [draft(GoalSet, { text: input.text })], goalOf),
  text: goalText,
});

function statusOperation(
  status: GoalStatus,
  verb: string,
  description: string,
  exampleReason: string,
): Operation<GoalChange, SessionGoal> {
  return defineOperation({
    name: `goal ${verb}`,
    description,
    example: `cairn goal ${verb} --reason "${exampleReason}"`,
    input: { reason: optionalText("why, for the record"), session },
    cli: { positional: ["reason"] },
    run: ({ reason = null, session: name }): Op<SessionGoal> =>
      changeAndView(name, (current) => changeGoal(current.session, status, reason), goalOf),
    text: goalText,
  });
}

export const pause = statusOperation(
  "paused",
  "pause",
  "Give the goal no more turns, once the present one ends",
  "The release comes first",
);
export const resume = statusOperation(
  "active",
  "resume",
  "Make a paused or blocked goal active again",
  "The key has arrived",
);
export const block = statusOperation(
  "blocked",
  "block",
  "Record that the goal cannot go on",
  "No staging key",
);
export const complete = statusOperation(
  "complete",
  "complete",
  "Record that the goal is met",
  "The test passes",
);

export const show = defineOperation({
  name: "goal show",
  description: "Show a session's goal",
  example: "cairn goal show",
  isReadOnly: true,
  input: { session, at },
  run: (input): Op<SessionGoal> => viewSession(input, goalOf),
  text: goalText,
});
