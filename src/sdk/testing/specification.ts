import { type AssertPredicate, deepStrictEqual, rejects } from "node:assert";
import type { Decider } from "../../../projections/kernel/decision.js";
import type { EventDefinition, NewEvent } from "../../../projections/kernel/event.js";
import type { Projection, StateOf } from "../../../projections/kernel/projection.js";
import type { Core } from "../../engine/core.js";
import { Catalog } from "../../engine/replay/catalog.js";
import { memoryStore } from "../../engine/stores/memory.js";
import type { Projected } from "../../engine/types.js";
import { openCore } from "../open.js";

export interface When<Of extends Projection> {
  /** The decision's events, by type and data. */
  thenEvents(expected: readonly Pick<NewEvent, "type" | "data">[]): Promise<void>;
  /** The state after them. */
  thenState(expected: Projected<Of>): Promise<void>;
  /** Takes what `assert.rejects` does: a pattern, a class, or fields to match. */
  thenThrows(expected: RegExp | object): Promise<void>;
}

export interface Given<Of extends Projection> {
  when(decide: Decider<StateOf<Of>, unknown, NewEvent>): When<Of>;
  thenState(expected: Projected<Of>): Promise<void>;
}

interface Outcome {
  readonly events: readonly Pick<NewEvent, "type" | "data">[];
  readonly state: unknown;
}

/**
 * Tests a projection and a decider on a real ledger in memory, so the events are validated as they would be.
 * `events` names any that the decider returns and the projection does not.
 */
export function given<Of extends Projection>(
  projection: Of,
  past: readonly NewEvent[],
  { events = [] }: { readonly events?: readonly EventDefinition[] } = {},
): Given<Of> {
  const definitions = [...projection.events.values(), ...events];

  async function after<Result>(use: (core: Core) => Promise<Result>): Promise<Result> {
    const { core } = openCore({ store: memoryStore(), actor: "test", events: definitions });
    try {
      // The past may hold Cairn's own events, which only their operations could append.
      await core.journal.append(new Catalog(definitions).draftsOf(past));
      return await use(core);
    } finally {
      await core.journal.close();
    }
  }

  const when: Given<Of>["when"] = (decide) => {
    const outcomeOf = async (core: Core): Promise<Outcome> => {
      const { events: recorded } = await core.transact(projection, decide);
      return {
        events: recorded.map(({ type, data }) => ({ type, data })),
        state: await core.project(projection),
      };
    };
    return {
      thenEvents: async (expected) => deepStrictEqual((await after(outcomeOf)).events, expected),
      thenState: async (expected) => deepStrictEqual((await after(outcomeOf)).state, expected),
      thenThrows: (expected) => after((core) => rejects(outcomeOf(core), expected as AssertPredicate)),
    };
  };
  return { when, thenState: when(() => []).thenState };
}
