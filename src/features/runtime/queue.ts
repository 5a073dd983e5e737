import * as Schema from "effect/Schema";
import type { Draft } from "../../../projections/kernel/event.js";
import { clip, oneLine } from "../../../projections/kernel/text.js";
import { clearQueue, editQueued, queueTurn, switchQueue } from "../../../projections/runtime/decide.js";
import type { SessionRecord } from "../../../projections/runtime/records.js";
import { queueLine } from "../../../projections/runtime/views.js";
import { Text } from "../../../projections/shared/schema.js";
import type { Op } from "../../operation/context.js";
import { at, text } from "../../operation/fields.js";
import { defineOperation, type Operation } from "../../operation/operation.js";
import { changeAndView, session, viewSession } from "./scope.js";

export type Queue = Pick<SessionRecord, "queue" | "isQueuePaused">;

const item = Schema.Union([Text, Schema.Int]).annotate({
  description: 'its position from 1, its id, or "last"',
});

function queueOf({ queue, isQueuePaused }: SessionRecord): Queue {
  return { queue, isQueuePaused };
}

function change(name: string | undefined, decide: (found: SessionRecord) => Draft[]): Op<Queue> {
  return changeAndView(name, (current) => decide(current.session), queueOf);
}

function queueText(shown: Queue): string {
  const lines = shown.queue.map((queued, index) => `${index + 1}. ${clip(oneLine(queued.text), 160)}`);
  return [`${queueLine(shown)}.`, ...lines].join("\n");
}

export const add = defineOperation({
  name: "queue add",
  description: "Queue a turn. It runs after the present one, and before the goal's next",
  example: 'cairn queue add "Then add a regression test"',
  input: { text: text("its prompt"), session },
  cli: { positional: ["text"] },
  run: (input): Op<Queue> => change(input.session, (found) => queueTurn(found, input.text)),
  text: queueText,
});

export const edit = defineOperation({
  name: "queue edit",
  description: "Change the prompt of a queued turn",
  example: 'cairn queue edit 2 "Add two regression tests"',
  input: { item, text: text("its new prompt"), session },
  cli: { positional: ["item", "text"] },
  run: (input): Op<Queue> => change(input.session, (found) => editQueued(found, input.item, input.text)),
  text: queueText,
});

export const remove = defineOperation({
  name: "queue delete",
  description: "Take a turn out of the queue",
  example: "cairn queue delete last",
  input: { item, session },
  cli: { positional: ["item"] },
  run: (input): Op<Queue> => change(input.session, (found) => editQueued(found, input.item, null)),
  text: queueText,
});

function queueOperation(
  verb: string,
  description: string,
  decide: (found: SessionRecord) => Draft[],
): Operation<{ readonly session?: string | undefined }, Queue> {
  return defineOperation({
    name: `queue ${verb}`,
    description,
    example: `cairn queue ${verb}`,
    input: { session },
    run: (input): Op<Queue> => change(input.session, decide),
    text: queueText,
  });
}

export const clear = queueOperation("clear", "Take every turn out of the queue", clearQueue);
export const pause = queueOperation("pause", "Hold the queued turns back", (found) =>
  switchQueue(found, true),
);
export const resume = queueOperation(
  "resume",
  "Let the queued turns, and then the goal, run again",
  (found) => switchQueue(found, false),
);

export const list = defineOperation({
  name: "queue list",
  description: "List the queued turns",
  example: "cairn queue list",
  isReadOnly: true,
  input: { session, at },
  run: (input): Op<Queue> => viewSession(input, queueOf),
  text: queueText,
});
