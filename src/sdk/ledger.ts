import { CairnError } from "../../projections/kernel/errors.js";
import type { EventDefinition } from "../../projections/kernel/event.js";
import { logMethods } from "../engine/promises.js";
import type { Journal } from "../engine/replay/journal.js";
import type { LedgerOptions, LogMethods } from "../engine/types.js";
import type { Checked } from "../features/check/run.js";
import type { Replayed } from "../features/runtime/replay.js";
import type { RunOptions } from "../features/runtime/runs.js";
import type { CallOptions } from "../operation/context.js";
import { type Methods, openCore, promiseMethods } from "./open.js";
import type { SessionRun } from "./runs.js";
import type { Replay, StepMethod } from "./steps.js";
import type { Appendable, OneCheck, Operations, Readable } from "./types.js";

export interface Ledger<Definition extends EventDefinition = never>
  extends Methods<Operations>,
    LogMethods<Readable<Definition>, Appendable<Definition>> {
  /**
   * Runs a function and records its result. After a crash or a retry, the same key gives that result and runs nothing.
   * A step that began and has no result fails with `STEP_UNKNOWN`.
   */
  readonly step: StepMethod & Methods<Operations>["step"];
  readonly check: ((input: OneCheck, options?: CallOptions) => Promise<Checked>) &
    Methods<Operations>["check"];

  readonly session: Methods<Operations>["session"] & {
    /** Runs a program in a session, which it creates if need be. Fails with `CLAIM_HELD` while another run has it. */
    run<Result>(
      id: string,
      program: (run: SessionRun<Definition>) => Result | PromiseLike<Result>,
      options?: RunOptions,
    ): Promise<Result>;
  };

  /** Runs a program against a session's recorded steps, calling none of them, and says where it first differs. */
  replay<Result>(
    session: string,
    program: (recorded: Replay) => Result | PromiseLike<Result>,
  ): Promise<Replayed<Result>>;
}

/** Asking the module loader again at each step would slow it. */
function once<Module>(load: () => Promise<Module>): () => Promise<Module> {
  let loading: Promise<Module> | undefined;
  return () => {
    loading ??= load();
    return loading;
  };
}

const steps = once(() => import("./steps.js"));
const runs = once(() => import("./runs.js"));

/** Opens a ledger. Nothing is written until the first append, which creates it. */
export async function openLedger<Definition extends EventDefinition = never>(
  options: LedgerOptions<Definition> = {},
): Promise<Ledger<Definition>> {
  const { core, context } = openCore(options);
  const { journal } = context;
  const operations = promiseMethods(context);
  const step: StepMethod = (...args) => {
    const isClosing = journal.closing.aborted;
    return steps()
      .then((loaded) => loaded.step(context, isClosing, ...args))
      .finally(journal.hold());
  };
  const run: Ledger["session"]["run"] = (...args) =>
    runs()
      .then(({ runSession }) => runSession(core, context, ...args))
      .finally(journal.hold());
  const replay: Ledger["replay"] = async (...args) => (await steps()).replay(context, ...args);
  const ledger = {
    ...operations,
    ...logMethods(core),
    replay,
    session: { ...operations.session, run },
    step: Object.assign(step, operations.step),
  } as Ledger<Definition>;
  journals.set(ledger, journal);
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
