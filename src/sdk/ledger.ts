import * as Effect from "effect/Effect";
import { CairnError } from "../../projections/kernel/errors.js";
import type { EventDefinition } from "../../projections/kernel/event.js";
import { logMethods } from "../engine/promises.js";
import type { Journal } from "../engine/replay/journal.js";
import type { LedgerOptions, LogMethods } from "../engine/types.js";
import type { Checked } from "../features/check/run.js";
import type { Replayed } from "../features/runtime/replay.js";
import type { CallOptions } from "../operation/context.js";
import type { Lazy } from "../operation/feature.js";
import { invoke, type Operation } from "../operation/operation.js";
import { methodsFor, openCore } from "./open.js";
import type { Replay, StepMethod } from "./steps.js";
import type { Appendable, InputArgument, OneCheck, Operations, Readable } from "./types.js";

export type Methods<Tree> = {
  readonly [Name in keyof Tree]: Tree[Name] extends Lazy<Operation<infer Input, infer Output>>
    ? (...args: [...InputArgument<Input>, options?: CallOptions]) => Promise<Output>
    : Methods<Tree[Name]>;
};

export interface Ledger<Definition extends EventDefinition = never>
  extends Methods<Operations>,
    LogMethods<Readable<Definition>, Appendable<Definition>> {
  readonly step: StepMethod & Methods<Operations>["step"];
  readonly check: ((input: OneCheck, options?: CallOptions) => Promise<Checked>) &
    Methods<Operations>["check"];

  /** Runs a program against a session's recorded steps, calling none of them, and says where it first differs. */
  replay<Result>(
    session: string,
    program: (recorded: Replay) => Result | PromiseLike<Result>,
  ): Promise<Replayed<Result>>;
}

let loading: Promise<typeof import("./steps.js")> | undefined;

/** Asking the module loader again at each step would slow it. */
function steps(): NonNullable<typeof loading> {
  loading ??= import("./steps.js");
  return loading;
}

/** Opens a ledger. Nothing is written until the first append, which creates it. */
export async function openLedger<Definition extends EventDefinition = never>(
  options: LedgerOptions<Definition> = {},
): Promise<Ledger<Definition>> {
  const { core, context } = openCore(options);
  const operations = methodsFor(
    (load) => async (input: unknown, call?: CallOptions) =>
      Effect.runPromise(invoke(await load(), context, input, call)),
  );
  const step: StepMethod = async (...args) => (await steps()).step(context, ...args);
  const replay: Ledger["replay"] = async (...args) => (await steps()).replay(context, ...args);
  const ledger = {
    ...operations,
    ...logMethods(core),
    replay,
    step: Object.assign(step, operations.step),
  } as Ledger<Definition>;
  journals.set(ledger, context.journal);
  return ledger;
}

const journals = new WeakMap<object, Journal>();

/** @internal For the adapters, whose events users cannot append. */
export function journalOf(ledger: object): Journal {
  const journal = journals.get(ledger);
  if (journal !== undefined) return journal;
  throw new CairnError(
    "INVALID_INPUT",
    "This is not an open ledger.",
    "Pass what `await openLedger()` gives.",
  );
}
