import { EventErased } from "../../../projections/audit/events.js";
import { cameTooLate, messageOf } from "../../../projections/kernel/errors.js";
import { draft, LOG_NAMES } from "../../../projections/kernel/event.js";
import { ERASED } from "../../../projections/shared/built-in.js";
import { durableChains } from "../replay/durable.js";
import type { Journal } from "../replay/journal.js";
import { scrub } from "../replay/scrub.js";
import { type Erasable, storedForm } from "./erasable.js";

const ERASURES_PER_COMMIT = 5000;

/** Records the erasures, then overwrites. With no target, it still finishes what an earlier erasure left. */
export async function carryOut(
  journal: Journal,
  { targets, blobs }: Erasable,
  why: string,
  text?: string,
): Promise<void> {
  const reason = text === undefined ? why : why.replaceAll(text, ERASED);
  for (const log of LOG_NAMES) {
    const own = targets.filter((target) => target.log === log);
    const isElsewhere = own.length === 0 && targets.length > 0 && text === undefined;
    // An erasure must not outlive a power cut that its target does not.
    if (isElsewhere || (await durableChains(journal.mended, [log])).length === 0) continue;
    const drafts = own.map(({ erasure }) => draft(EventErased, { ...erasure, reason }));
    for (let start = 0; start < drafts.length; start += ERASURES_PER_COMMIT)
      await journal.mend(log, drafts.slice(start, start + ERASURES_PER_COMMIT));
    await scrub(journal.mended, log, text === undefined ? undefined : storedForm(text)).catch(unfinished);
  }
  for (const hash of blobs) await journal.store.removeBlob(hash).catch(unfinished);
}

function unfinished(cause: unknown): never {
  const problem = `The erasure is recorded, but the words may still be on disk. ${messageOf(cause)}`;
  throw cameTooLate(problem, "Put that right, and run the same command again.", cause);
}
