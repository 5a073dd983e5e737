/**
 * An event-sourced record of coding agents' work, on a hash-chained log.
 * @packageDocumentation
 */
export type { BuiltInEvent } from "../../projections/catalog.js";
export { builtInEvents } from "../../projections/catalog.js";
export type { Decision, Question } from "../../projections/decisions/state.js";
export type { Receipt } from "../../projections/evidence/state.js";
export { Graph } from "../../projections/graph/graph.js";
export { type Finding, findingsOf, type Rule as GraphRule } from "../../projections/graph/judge.js";
export type { GraphEdge, GraphNode } from "../../projections/graph/model.js";
export type { Decider, Moment } from "../../projections/kernel/decision.js";
export { CairnError, type ErrorCode } from "../../projections/kernel/errors.js";
export type {
  EventDefinition,
  EventOf,
  NewEvent,
  NewEventOf,
  RecordedEvent,
} from "../../projections/kernel/event.js";
export { defineProjection, type Lookup, type Projection } from "../../projections/kernel/projection.js";
export type { Status } from "../../projections/overview/status.js";
export type { Step, Turn } from "../../projections/runtime/records.js";
export type { SessionView } from "../../projections/runtime/views.js";
export { defineEvent } from "../../projections/shared/schema.js";
export type { Message } from "../../projections/team/messages.js";
export type { BoardTask as Task } from "../../projections/team/queue.js";
export type { Phase, Workflow } from "../../projections/workflow/model.js";
export type { Erased, EraseRequest } from "../engine/audit/erase.js";
export type { Appended, Expectation, Transacted } from "../engine/replay/commits.js";
export type { ConsumeOptions } from "../engine/replay/consume.js";
export type { PageOptions as ReadOptions } from "../engine/replay/pages.js";
export type { SubscribeOptions } from "../engine/replay/reading.js";
export type { Store } from "../engine/stores/store.js";
export type { LedgerOptions, UnknownEvent } from "../engine/types.js";
export type { Verification } from "../features/audit/verify.js";
export type { ApprovalAnswer } from "../features/runtime/answers.js";
export type { RetryPolicy, StepOptions } from "../features/runtime/calls.js";
export type { Divergence, Replayed } from "../features/runtime/replay.js";
export type { RunOptions } from "../features/runtime/runs.js";
export type { WaitOptions } from "../features/runtime/waits.js";
export { type Ledger, openLedger } from "./ledger.js";
export type { SessionRun } from "./runs.js";
export type { Replay, StepAttempt, StepMethod, Stepper } from "./steps.js";
