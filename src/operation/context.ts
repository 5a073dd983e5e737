// What an operation can reach: the ledger, the working tree, and its caller.

import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import { type Decider, decided } from "../../projections/kernel/decision.js";
import { CairnError, type ErrorCode, toCairnError } from "../../projections/kernel/errors.js";
import { draft, type EventDefinition, type RecordedEvent } from "../../projections/kernel/event.js";
import { Redactor } from "../../projections/kernel/redaction/redact.js";
import type { LongCallOptions } from "../engine/audit/integrity.js";
import { type OpenedJournal, type OpenOptions, openJournal } from "../engine/open.js";
import type { Transacted } from "../engine/replay/commits.js";
import type { Point } from "../engine/replay/filter.js";
import type { Journal, Projections, States } from "../engine/replay/journal.js";
import type { IsLocalType } from "../engine/replay/mirror.js";
import { requireNoLinks } from "../platform/sandbox.js";
import type { Setting } from "../platform/setting.js";
import { Workspace } from "../platform/workspace.js";
import type { Feature } from "./feature.js";

export interface LedgerContext extends OpenedJournal {
  readonly features: readonly Feature[];
  /** Makes a new one each time, since a ledger can stay open across a `git init` or a change of branch. */
  readonly workspace: () => Workspace;
}

export function openContext(options: OpenOptions, features: readonly Feature[]): LedgerContext {
  const opened = openJournal(options, localTypes);
  const keys = features.flatMap(({ settings = {} }) => Object.keys(settings));
  return {
    ...opened,
    features,
    workspace: () => new Workspace(opened.cwd, opened.journal.store.location, keys),
  };
}

/** For a process that may run outside an agent's sandbox. */
export function refuseLinks({ journal: { store }, local = store, workspace }: LedgerContext): void {
  try {
    if (local.isFolder) requireNoLinks(workspace().root, local.location);
  } catch (error) {
    // The operation reports this itself, if it needs the repository at all.
    if (toCairnError(error).code !== "LEDGER_UNREACHABLE") throw error;
  }
}

export async function localTypes(): Promise<IsLocalType> {
  const { builtInNamed } = await import("../../projections/catalog.js");
  return (type) => builtInNamed(type)?.isLocal === true;
}

export class CurrentLedger extends Context.Service<CurrentLedger, LedgerContext>()("cairnlog/Session") {}

/** How a request arrived. `terminal` is a command line whose input and output are both a terminal. */
export type Channel = "sdk" | "terminal" | "cli" | "mcp";

/** What a caller can give besides an operation's input. */
export interface CallOptions extends LongCallOptions {
  /** @internal */
  readonly channel?: Channel | undefined;
  /** @internal Puts a question to the person behind an MCP client. Null if they decline. */
  readonly elicit?: ((question: string, options: readonly string[]) => Promise<string | null>) | undefined;
  /** Receives the command's output as it comes, unredacted. If it returns a promise, the command waits for that. */
  readonly onOutput?: ((chunk: Uint8Array, stream: "stdout" | "stderr") => unknown) | undefined;
  /** Whether the command reads this process's standard input. */
  readonly inheritsInput?: boolean | undefined;
}

export const CurrentCall: Context.Reference<CallOptions> = Context.Reference<CallOptions>("cairnlog/Call", {
  defaultValue: () => ({}),
});

export type Op<Result> = Effect.Effect<Result, CairnError, CurrentLedger>;
export type OpGen<Result> = Effect.fn.Return<Result, CairnError, CurrentLedger>;

export function fail(
  code: ErrorCode,
  message: string,
  hint: string,
  cause?: unknown,
): Effect.Effect<never, CairnError> {
  return Effect.fail(new CairnError(code, message, hint, cause));
}

/** Makes effects from a generator. A `CairnError` that pure code throws inside it becomes a failure, not a defect. */
export function op<Args extends unknown[], Result, Failure = CairnError, Needs = CurrentLedger>(
  steps: (...args: Args) => Effect.fn.Return<Result, Failure, Needs>,
): (...args: Args) => Effect.Effect<Result, Failure | CairnError, Needs> {
  const run = Effect.fnUntraced(steps) as (...args: Args) => Effect.Effect<Result, Failure, Needs>;
  return (...args) =>
    Effect.catchDefect(run(...args), (thrown) =>
      thrown instanceof CairnError ? Effect.fail(thrown) : Effect.die(thrown),
    );
}

export function attempt<Result>(
  action: (signal: AbortSignal) => Promise<Result>,
): Effect.Effect<Result, CairnError> {
  return Effect.tryPromise({ try: action, catch: toCairnError });
}

export function withJournal<Result>(use: (journal: Journal) => Promise<Result>): Op<Result> {
  return CurrentLedger.use(({ journal }) => attempt(() => use(journal)));
}

export const workspace: Op<Workspace> = CurrentLedger.use((context) =>
  Effect.try({ try: context.workspace, catch: toCairnError }),
);

/** The answer is a copy, so that a caller cannot change a projection's live state through it. */
export function query<Of extends Projections, Answer>(
  projections: Of,
  ask: (states: States<Of>) => Answer,
  at?: Point,
): Op<Answer> {
  return withJournal((journal) => journal.query(projections, (states) => structuredClone(ask(states)), at));
}

/** Runs `decide` on the newest state, commits its events, and returns a copy of its result. */
export function transact<Of extends Projections, Result = undefined>(
  projections: Of,
  decide: Decider<States<Of>, Result>,
): Op<Transacted<Result>> {
  return withJournal((journal) =>
    journal.transact(projections, (states, moment) => {
      const { events, result } = decided(decide(states, moment));
      return { events, result: structuredClone(result) };
    }),
  );
}

export function setting<Value>(wanted: Setting<Value>): Op<Value> {
  return Effect.flatMap(workspace, (here) => attempt(() => here.setting(wanted)));
}

/** Appends one event that needs no decision. */
export function record<Type extends string, Data>(
  definition: EventDefinition<Type, Data, Data>,
  data: NoInfer<Data>,
): Op<{ readonly event: RecordedEvent<Type, Data>; readonly redactions: number }> {
  return withJournal(async (journal) => {
    const { events, redactions } = await journal.append([draft(definition, data)]);
    return { event: events[0] as RecordedEvent<Type, Data>, redactions };
  });
}

/** Stored text is redacted, so text that is compared with it must be redacted in the same way. */
export const redactor: Op<Redactor> = CurrentLedger.use(({ journal }) =>
  Effect.succeed(new Redactor(journal.author.surroundings)),
);
