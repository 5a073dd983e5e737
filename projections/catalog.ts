import * as activity from "./activity/catalog.js";
import * as audit from "./audit/catalog.js";
import * as context from "./context/catalog.js";
import * as decisions from "./decisions/catalog.js";
import * as delegation from "./delegation/catalog.js";
import * as evidence from "./evidence/catalog.js";
import * as graph from "./graph/catalog.js";
import * as handoff from "./handoff/catalog.js";
import { NoteAdded } from "./handoff/events.js";
import type { EventDefinition, EventOf } from "./kernel/event.js";
import type { Projection } from "./kernel/projection.js";
import * as memory from "./memory/catalog.js";
import * as peers from "./peers/catalog.js";
import * as runtime from "./runtime/catalog.js";
import type { BuiltInDefinition } from "./shared/built-in.js";
import * as team from "./team/catalog.js";
import * as workflow from "./workflow/catalog.js";

const AREAS = [
  workflow,
  evidence,
  handoff,
  audit,
  activity,
  decisions,
  memory,
  graph,
  runtime,
  team,
  context,
  delegation,
  peers,
] as const;

type Definition = (typeof AREAS)[number]["EVENTS"][number];

export const BUILT_IN_EVENTS: readonly Definition[] = AREAS.flatMap<Definition>(({ EVENTS }) => EVENTS);

export const BUILT_IN_PROJECTIONS: readonly Projection[] = AREAS.flatMap<Projection>(
  ({ PROJECTIONS }) => PROJECTIONS,
);

/** The rest are written only by their operations: an appended receipt or phase commit would bypass the gates. */
export const APPENDABLE_EVENTS = [NoteAdded] as const;

export type BuiltInEvent = EventOf<Definition>;

const BY_TYPE = new Map<string, EventDefinition>(BUILT_IN_EVENTS.map((event) => [event.type, event]));

/** @internal */
export function builtInNamed(type: string): BuiltInDefinition | undefined {
  return BY_TYPE.get(type) as BuiltInDefinition | undefined;
}
