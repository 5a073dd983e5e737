// Setup that the Promise API and the Effect API share.
import * as Effect from "effect/Effect";
import { BUILT_IN_EVENTS, builtInNamed } from "../../projections/catalog.js";
import { NoteAdded } from "../../projections/handoff/events.js";
import type { EventDefinition } from "../../projections/kernel/event.js";
import { requireOptions } from "../engine/arguments.js";
import { Core } from "../engine/core.js";
import type { LedgerOptions } from "../engine/types.js";
import { FEATURES } from "../features.js";
import { type CallOptions, type LedgerContext, openContext } from "../operation/context.js";
import { commandsOf, type Feature, type Lazy } from "../operation/feature.js";
import { invoke, type Operation } from "../operation/operation.js";
import { OF_LEDGER } from "./features.js";
import type { InputArgument, Operations } from "./types.js";

export function openCore(options: LedgerOptions<EventDefinition>): { core: Core; context: LedgerContext } {
  requireOptions("openLedger", options);
  const { events = [] } = options;
  const context = openContext(options, FEATURES);
  const own = events.filter((event) => builtInNamed(event.type) !== event);
  // Cairn's other events are written only by their operations: an appended receipt would bypass the gates.
  return { core: new Core(context.journal, [...BUILT_IN_EVENTS, ...events], [NoteAdded, ...own]), context };
}

/** A method for every operation. Each loads its code at its first call. */
export function methodsFor(
  toMethod: (load: Lazy<Operation>) => unknown,
  features: readonly Feature[] = OF_LEDGER,
): Record<keyof Operations, object> {
  const methods: Record<string, unknown> = {};
  for (const [path, load] of commandsOf(features)) {
    const [first = "", verb] = path.split(".");
    methods[first] =
      verb === undefined ? toMethod(load) : { ...(methods[first] as object), [verb]: toMethod(load) };
  }
  return methods as Record<keyof Operations, object>;
}

export type Methods<Tree> = {
  readonly [Name in keyof Tree]: Tree[Name] extends Lazy<Operation<infer Input, infer Output>>
    ? (...args: [...InputArgument<Input>, options?: CallOptions]) => Promise<Output>
    : Methods<Tree[Name]>;
};

export function promiseMethods(context: LedgerContext, features?: readonly Feature[]): Methods<Operations> {
  return methodsFor(
    (load) => async (input: unknown, call?: CallOptions) =>
      Effect.runPromise(invoke(await load(), context, input, call)),
    features,
  ) as Methods<Operations>;
}
