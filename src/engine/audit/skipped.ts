// Projections skip an erased event that no longer fits its schema, which changes what they derive.

import { CairnError } from "../../../projections/kernel/errors.js";
import { Catalog } from "../replay/catalog.js";
import { decoded } from "../replay/decode.js";
import type { Journal } from "../replay/journal.js";
import type { ErasureMatch, Target } from "./erasable.js";

export async function skippedAfter(
  { definitions }: Journal,
  targets: readonly Target[],
): Promise<ErasureMatch[]> {
  const skipped: ErasureMatch[] = [];
  for (const { match, left } of targets) {
    const definition = definitions.get(match.type);
    if (definition !== undefined && (await decoded(definition, left)) === null) skipped.push(match);
  }
  return skipped;
}

/** Refuses to skip an event that overrode one of another type, as a revocation does a grant, if that one stays. */
export async function requireNothingRestored(
  journal: Journal,
  targets: readonly Target[],
  skipped: readonly ErasureMatch[],
): Promise<void> {
  const erased = new Set(targets.map(({ match }) => match.id));
  const lost = new Set(skipped.map(({ id }) => id));
  for (const projection of journal.projections.values()) {
    const { name, events } = projection;
    if (!skipped.some(({ type }) => events.has(type))) continue;
    const lastStaying = new Map<string, string>();
    const reading = journal.reading(new Catalog(events.values()));
    for await (const batch of reading.batches({ types: [...events.keys()] })) {
      for (const event of batch.filter(({ undecoded }) => !undecoded)) {
        for (const key of [projection.key(event)].flat()) {
          const earlier = lastStaying.get(key) ?? event.type;
          if (lost.has(event.id) && earlier !== event.type)
            throw new CairnError(
              "CONFLICT",
              `Once erased, event ${event.id} (${event.type}) would no longer count in projection "${name}", and an earlier ${earlier} would count again. Nothing was erased.`,
              "Give its definition `erased` stand-ins, or pass `force` and then record its effect again.",
            );
          if (!lost.has(event.id) && !erased.has(event.id)) lastStaying.set(key, event.type);
        }
      }
    }
  }
}
