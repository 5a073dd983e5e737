import * as Effect from "effect/Effect";
import { LOG_NAMES } from "../../../projections/kernel/event.js";
import type { Contribution } from "../../../projections/shared/topics.js";
import type { OpGen } from "../../operation/context.js";
import { attempt, CurrentLedger, op } from "../../operation/context.js";
import type { OverviewRequest } from "../../operation/feature.js";
import { loadAll } from "../../operation/feature.js";

/** Asks each feature that the project uses what it adds to `status` or the brief. */
export const contributions = op(function* (
  request: Omit<OverviewRequest, "hasEvents">,
): OpGen<Contribution[]> {
  const { features, journal } = yield* CurrentLedger;
  const types = (yield* attempt(() => Promise.all(LOG_NAMES.map((log) => journal.types(log))))).flat();
  const hasEvents = (...prefixes: readonly string[]): boolean =>
    types.some((type) => prefixes.some((prefix) => type.startsWith(prefix)));
  const used = features.flatMap(({ status }) =>
    status && (!status.when || hasEvents(...status.when)) ? status.load : [],
  );
  return yield* Effect.forEach(yield* attempt(() => loadAll(used)), (contribute) =>
    contribute({ ...request, hasEvents }),
  );
});
