/**
 * An event-sourced record of coding agents' work, on a hash-chained log.
 * @packageDocumentation
 */
export type { BuiltInEvent } from "../../projections/catalog.js";
export * from "../../projections/events.js";
export type { Receipt } from "../../projections/evidence/state.js";
export type { Handoff, Note } from "../../projections/handoff/state.js";
export { CairnError, type ErrorCode } from "../../projections/kernel/errors.js";
export {
  defineEvent,
  type EventDefinition,
  type EventOf,
  type LogName,
  type NewEvent,
  type RecordedEvent,
} from "../../projections/kernel/event.js";
export { defineProjection, type Lookup, type Projection } from "../../projections/kernel/projection.js";
export type { Report } from "../../projections/overview/report.js";
export type { Status } from "../../projections/overview/status.js";
export type { Phase, Workflow } from "../../projections/workflow/state.js";
export type { Verification } from "../operations/audit/verify.js";
export type { Appended } from "../replay/commits.js";
export type { EventFilter } from "../replay/filter.js";
export type { Store } from "../stores/store.js";
export * from "./exports/agents.js";
export * from "./exports/context.js";
export * from "./exports/graph.js";
export * from "./exports/memory.js";
export * from "./exports/runtime.js";
export { type Ledger, openLedger } from "./ledger.js";
export type { LedgerOptions, UnknownEvent } from "./types.js";
