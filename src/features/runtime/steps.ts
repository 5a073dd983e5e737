import { CairnError } from "../../../projections/kernel/errors.js";
import { resolveStep } from "../../../projections/runtime/decide.js";
import {
  SESSION_SETS,
  type SessionRecord,
  STEPS,
  type Step,
  type StepRecord,
  stepsIn,
} from "../../../projections/runtime/records.js";
import { stepLine } from "../../../projections/runtime/views.js";
import type { Index } from "../../../projections/shared/rows.js";
import { fail, type Op, type OpGen } from "../../operation/context.js";
import { at, flag, text } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { changeAndView, session, viewSession } from "./scope.js";
import { load, storeField, value, valueText } from "./values.js";

const key = text("the step's key");
const cli = { positional: ["key"] };

function stepNamed(rows: Index, id: string, name: string): StepRecord {
  const found = STEPS.get(rows, [id, name]);
  if (found !== undefined) return found;
  throw new CairnError(
    "NOT_FOUND",
    `Session ${id} has no step "${name}".`,
    "See which it has: cairn step list",
  );
}

export const list = defineOperation({
  name: "step list",
  description: "List a session's durable steps, in the order in which they began",
  example: "cairn step list --unknown",
  isReadOnly: true,
  input: { unknown: flag("only those that began and have no result"), session, at },
  run: (input): Op<{ readonly steps: readonly Step[] }> =>
    viewSession(input, ({ id }, rows) => {
      const set = input.unknown ? SESSION_SETS.unknownSteps(id) : SESSION_SETS.steps(id);
      return { steps: Array.from(stepsIn(rows, id, set), ({ step }) => step) };
    }),
  text: ({ steps }) => steps.map((step) => stepLine(step)).join("\n") || "No step matches.",
});

export const show = defineOperation({
  name: "step show",
  description: "Print the result of a step",
  example: "cairn step show deploy",
  isReadOnly: true,
  input: { key, session, at },
  cli,
  *run(input): OpGen<Step & { readonly result: unknown }> {
    const { step, result } = yield* viewSession(input, ({ id }, rows) => stepNamed(rows, id, input.key));
    return {
      ...step,
      result: result === null ? undefined : yield* load(result, `The result of step "${step.key}"`),
    };
  },
  text: ({ result }) => (result === undefined ? "" : valueText(result)),
  notice: (step) => stepLine(step),
});

export const resolve = defineOperation({
  name: "step resolve",
  description: "Say what became of a step that began and has no result",
  example: `cairn step resolve deploy --result '{"release": 42}'`,
  input: {
    key,
    result: value("it took effect, and this JSON is its result"),
    rerun: flag("it took no effect, so the next call runs it"),
    session,
  },
  cli,
  *run(input): OpGen<Step> {
    if ((input.rerun ?? false) === (input.result !== undefined)) {
      const hint = "Give a result if the step took effect (null will do), and --rerun if it did not.";
      return yield* fail("INVALID_INPUT", "A step is resolved with either --result or --rerun.", hint);
    }
    const stored = input.rerun ? null : yield* storeField(input.result, "The result");
    const stepOf = ({ id }: SessionRecord, rows: Index): Step => stepNamed(rows, id, input.key).step;
    return yield* changeAndView(
      input.session,
      (current, rows) => resolveStep(stepNamed(rows, current.session.id, input.key), stored),
      stepOf,
    );
  },
  text: (step) => stepLine(step),
});
