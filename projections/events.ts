import { BUILT_IN_EVENTS } from "./catalog.js";

export type BuiltInEvents = {
  readonly [Definition in (typeof BUILT_IN_EVENTS)[number] as Definition["type"]]: Definition;
};

/** The definitions of Cairn's own events, by type, for projections of your own: `builtInEvents["check.ran"]`. */
export const builtInEvents = Object.fromEntries(
  BUILT_IN_EVENTS.map((definition) => [definition.type, definition]),
) as BuiltInEvents;
