export {
  DecisionRecorded,
  DecisionReviewed,
  QuestionAsked,
  QuestionResolved,
  QuestionWithdrawn,
} from "../../../projections/decisions/events.js";
export type { Finding as GuardFinding } from "../../../projections/decisions/guard.js";
export type { Decision, Policy, Question } from "../../../projections/decisions/state.js";
export { MemoryProposed, MemoryReviewed } from "../../../projections/memory/events.js";
export type { JudgedMemory as Memory } from "../../../projections/memory/trust.js";
export type { Pack } from "../../../projections/packs/state.js";
export type { Hit } from "../../../projections/recall/views.js";
