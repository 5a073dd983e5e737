// Every event of every feature. The build finds them, so that no list has to be kept.

import { EVENTS } from "../generated/events.js";
import type { EventOf } from "./kernel/event.js";
import type { BuiltInDefinition } from "./shared/built-in.js";

type Definition = (typeof EVENTS)[number];

export const BUILT_IN_EVENTS: readonly Definition[] = EVENTS;
export type BuiltInEvent = EventOf<Definition>;
export type BuiltInEvents = { readonly [One in Definition as One["type"]]: One };

/** The definitions of Cairn's own events, by type, for projections of your own: `builtInEvents["check.ran"]`. */
export const builtInEvents = Object.fromEntries(EVENTS.map((event) => [event.type, event])) as BuiltInEvents;

/** @internal */
export function builtInNamed(type: string): BuiltInDefinition | undefined {
  return Object.hasOwn(builtInEvents, type)
    ? (builtInEvents[type as Definition["type"]] as never)
    : undefined;
}
