import { traced } from "../engine/tracing.js";
import { durableStep } from "../features/runtime/durable.js";

export const tracedStep: typeof durableStep = (context, call, within, body, interrupted) =>
  traced("cairn.step", { "cairn.step.key": call.key }, () =>
    durableStep(context, call, within, body, interrupted),
  );
