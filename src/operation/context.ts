// What an operation can reach: the ledger, the working tree, and its caller.
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import { type CairnError, toCairnError } from "../../projections/kernel/errors.js";
import {
  type Draft,
  draft,
  type EventDefinition,
  type RecordedEvent,
} from "../../projections/kernel/event.js";
import type { Appended } from "../engine/replay/commits.js";
import type { Point } from "../engine/replay/filter.js";
import type { Journal, Projections, States } from "../engine/replay/journal.js";
import type { Store } from "../engine/stores/store.js";
import type { Workspace } from "../platform/workspace.js";

export interface SessionParts {
  readonly journal: Journal;
  /** Looks afresh each time, since a ledger can stay open across a `git init` or a change of branch. */
  readonly workspace: () => Workspace;
  /** With `CAIRN_URL`: the folder that keeps a copy of the work log for hooks to read. */
  readonly local?: Store;
}

export class Session extends Context.Service<Session, SessionParts>()("cairnlog/Session") {}

/** How far a long operation has got. */
export interface Progress {
  /** What it is doing, such as "Verifying". */
  readonly label: string;
  readonly done: number;
  readonly total: number;
}

/** How a request arrived. `terminal` is a command line whose input and output are both a terminal. */
export type Channel = "sdk" | "terminal" | "cli" | "mcp";

/** What a caller can give besides an operation's input. */
export interface CallOptions {
  /** Stops a wait, or a command, which is then recorded as interrupted. */
  readonly signal?: AbortSignal | undefined;
  readonly onProgress?: ((progress: Progress) => void) | undefined;
  /** @internal */
  readonly channel?: Channel | undefined;
  /** @internal Puts a question to the person behind an MCP client. Null if they decline. */
  readonly elicit?: ((question: string, options: readonly string[]) => Promise<string | null>) | undefined;
  /** Receives the command's output as it comes, unredacted. */
  readonly onOutput?: ((chunk: Uint8Array, stream: "stdout" | "stderr") => void) | undefined;
  /** Whether the command reads this process's standard input. */
  readonly inheritsInput?: boolean | undefined;
}

export const Call: Context.Reference<CallOptions> = Context.Reference<CallOptions>("cairnlog/Call", {
  defaultValue: () => ({}),
});

export type Task<Result> = Effect.Effect<Result, CairnError, Session>;
export type Steps<Result> = Effect.fn.Return<Result, CairnError, Session>;

export function attempt<Result>(
  action: (signal: AbortSignal) => Promise<Result>,
): Effect.Effect<Result, CairnError> {
  return Effect.tryPromise({ try: action, catch: toCairnError });
}

export function withJournal<Result>(use: (journal: Journal) => Promise<Result>): Task<Result> {
  return Session.use(({ journal }) => attempt(() => use(journal)));
}

export const workspace: Task<Workspace> = Session.use((session) =>
  Effect.try({ try: session.workspace, catch: toCairnError }),
);

/** The answer is a copy, so that a caller cannot change a projection's live state through it. */
export function query<Of extends Projections, Answer>(
  projections: Of,
  ask: (states: States<Of>) => Answer,
  at?: Point,
): Task<Answer> {
  return withJournal((journal) => journal.query(projections, (states) => structuredClone(ask(states)), at));
}

export function transact<Of extends Projections>(
  projections: Of,
  decide: (states: States<Of>) => readonly Draft[],
): Task<Appended> {
  return withJournal((journal) => journal.transact(projections, decide));
}

/** Appends one event that needs no decision. */
export function record<Type extends string, Data>(
  definition: EventDefinition<Type, Data, Data>,
  data: NoInfer<Data>,
): Task<{ readonly event: RecordedEvent<Type, Data>; readonly redactions: number }> {
  return withJournal(async (journal) => {
    const { events, redactions } = await journal.append([draft(definition, data)]);
    return { event: events[0] as RecordedEvent<Type, Data>, redactions };
  });
}
