export type { Goal, Prompt, Step, Turn } from "../../../projections/runtime/records.js";
export type { SessionView } from "../../../projections/runtime/views.js";
export {
  MessageSent,
  TaskAdded,
  TaskCancelled,
  TaskClaimed,
  TaskCompleted,
  TaskEdited,
  TaskReleased,
  TaskRenewed,
  TaskReopened,
} from "../../../projections/team/events.js";
export type { FileClaim } from "../../../projections/team/files.js";
export type { Message } from "../../../projections/team/messages.js";
export type { BoardTask as Task } from "../../../projections/team/queue.js";
export type { StepOptions } from "../../operations/runtime/calls.js";
export type { Divergence, Replayed } from "../../operations/runtime/replay.js";
export type { Replay, Stepper } from "../steps.js";
