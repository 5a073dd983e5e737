/**
 * Cairn's event store alone: a hash-chained log with projections, and no events of its own.
 * @packageDocumentation
 */

import type { EventDefinition } from "../../projections/kernel/event.js";
import { requireOptions } from "./arguments.js";
import type { Erased, EraseRequest } from "./audit/erase.js";
import type { Integrity, LongCallOptions } from "./audit/integrity.js";
import { Core } from "./core.js";
import { openJournal } from "./open.js";
import { logMethods } from "./promises.js";
import type { LedgerOptions, LogMethods } from "./types.js";

export type { Decider, Moment } from "../../projections/kernel/decision.js";
export { CairnError, type ErrorCode } from "../../projections/kernel/errors.js";
export {
  defineEvent,
  type EventDefinition,
  type EventOf,
  type NewEvent,
  type NewEventOf,
  type RecordedEvent,
} from "../../projections/kernel/event.js";
export { defineProjection, type Lookup, type Projection } from "../../projections/kernel/projection.js";
export type { Erased, EraseRequest } from "./audit/erase.js";
export type { Appended, Expectation, Transacted } from "./replay/commits.js";
export type { ConsumeOptions } from "./replay/consume.js";
export type { PageOptions as ReadOptions } from "./replay/pages.js";
export type { SubscribeOptions } from "./replay/reading.js";
export type { Store } from "./stores/store.js";
export type { LedgerOptions, UnknownEvent } from "./types.js";

export interface CoreLedger<Definition extends EventDefinition = never> extends LogMethods<Definition> {
  /** Removes events' erasable fields for good, and keeps their facts. The chain still verifies. */
  erase(request: EraseRequest): Promise<Erased>;
  /** Checks every seal, and the snapshots of the projections that this process has read. */
  verify(options?: LongCallOptions): Promise<Integrity>;
}

/** Opens a ledger. Nothing is written until the first append, which creates it. */
export async function openLedger<Definition extends EventDefinition = never>(
  options: LedgerOptions<Definition> = {},
): Promise<CoreLedger<Definition>> {
  requireOptions("openLedger", options);
  const { events = [] } = options;
  const { journal } = openJournal(options);
  const audit: Pick<CoreLedger, "erase" | "verify"> = {
    erase: async (request = {}) => {
      requireOptions("erase", request);
      const { blobsByHash } = await import("./audit/erasable.js");
      const { eraseEvents } = await import("./audit/erase.js");
      return eraseEvents(journal, request, await blobsByHash(journal));
    },
    verify: async (call = {}) => {
      requireOptions("verify", call);
      const { everyFold, integrityOf } = await import("./audit/integrity.js");
      return integrityOf(journal, call, everyFold(journal));
    },
  };
  return { ...logMethods(new Core(journal, events, events)), ...audit } as CoreLedger<Definition>;
}
