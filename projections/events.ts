// The definitions that users can build their own projections on.
export { ChainRepaired, EventErased } from "./audit/events.js";
export { CheckRan } from "./evidence/events.js";
export { HandoffRecorded, NoteAdded } from "./handoff/events.js";
export {
  PhaseAdded,
  PhaseBlocked,
  PhaseCommitted,
  PhaseReopened,
  PhaseSkipped,
  PhaseStarted,
  WorkflowAbandoned,
  WorkflowFinished,
  WorkflowStarted,
} from "./workflow/events.js";
