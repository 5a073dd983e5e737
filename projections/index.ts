/**
 * Cairn's domain as pure functions. It imports nothing from Node, so it runs in a browser.
 * @packageDocumentation
 */
export type { BuiltInEvent } from "./catalog.js";
export { builtInEvents } from "./catalog.js";
export { type Receipt, receipts } from "./evidence/state.js";
export { type Handoff, type Note, type Trail, trails } from "./handoff/state.js";
export { CairnError } from "./kernel/errors.js";
export type { EventDefinition, RecordedEvent } from "./kernel/event.js";
export { defineProjection, fold, type Lookup, type Projection } from "./kernel/projection.js";
export { defineEvent } from "./shared/schema.js";
export type { Phase, Workflow } from "./workflow/model.js";
export type { Plan } from "./workflow/plan/plan.js";
export { readPlan } from "./workflow/plan/read.js";
export { type Roster, roster } from "./workflow/roster.js";
export { workflows } from "./workflow/state.js";
