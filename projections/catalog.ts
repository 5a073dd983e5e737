import { CheckRan } from "./evidence/events.js";
import { HandoffRecorded, NoteAdded } from "./handoff/events.js";
import type { EventOf } from "./kernel/event.js";
import { WORKFLOW_EVENTS } from "./workflow/events.js";

export const BUILT_IN_EVENTS = [...WORKFLOW_EVENTS, CheckRan, NoteAdded, HandoffRecorded] as const;

/** The rest are written only by their operations: an appended receipt or phase commit would bypass the gates. */
export const APPENDABLE_EVENTS = [NoteAdded] as const;

export type BuiltInEvent = EventOf<(typeof BUILT_IN_EVENTS)[number]>;
