import { CairnError, messageOf, uncertainOutcome } from "../../../projections/kernel/errors.js";
import { draft, LOG_NAMES, type RecordedEvent } from "../../../projections/kernel/event.js";
import { ERASED } from "../../../projections/kernel/text.js";
import { engineEvent } from "../events.js";
import type { Erasure } from "../log/corrections.js";
import { durableChains } from "../replay/durable.js";
import type { Journal } from "../replay/journal.js";
import { scrub } from "../replay/scrub.js";
import type { BlobsOf, Erasable, ErasureMatch } from "./erasable.js";
import { erasableById, erasableBySession, erasableByText, storedForm } from "./erasable.js";
import { eventIdOf } from "./event-id.js";
import { requireNothingRestored, skippedAfter } from "./skipped.js";

export interface Erased {
  /** Whether this only shows what would be erased. */
  readonly isPreview: boolean;
  /** The events whose erasable fields are removed. */
  readonly events: readonly ErasureMatch[];
  /** How many stored outputs and other blobs are removed with them. */
  readonly blobs: number;
  /** For a text: the events whose facts hold it. For an id: the events that cite it or share its output. */
  readonly remaining: readonly ErasureMatch[];
  /** Those of your own events that no longer fit their schema once erased, if any. Projections then skip them. */
  readonly skipped?: readonly ErasureMatch[];
}

export interface EraseRequest {
  /** An event's id. */
  readonly id?: string | undefined;
  /** Every event that holds this exact text. It is a preview unless `yes` is given. */
  readonly text?: string | undefined;
  /** All that this session stored. */
  readonly session?: string | undefined;
  /** Erase even if a projection would return to an earlier state. */
  readonly force?: boolean | undefined;
  readonly reason?: string | undefined;
  readonly yes?: boolean | undefined;
  readonly dryRun?: boolean | undefined;
}

const ERASURES_PER_COMMIT = 5000;

const ERASURE = engineEvent<Erasure & { readonly reason: string }>("event.erased", [
  "event",
  "digest",
  "chain",
  "offset",
  "bytes",
  "blobs",
]);

export async function eraseEvents(
  journal: Journal,
  { id, text, session, reason, yes, dryRun, force }: EraseRequest,
  blobsOf: BlobsOf,
  isRelated: (event: RecordedEvent) => boolean = () => false,
): Promise<Erased> {
  const isPreview = dryRun === true || (text !== undefined && !yes);
  if ([id, text, session].filter((given) => given !== undefined).length !== 1)
    throw new CairnError(
      "INVALID_INPUT",
      "There must be one thing to erase.",
      "Give an event's id, --text TEXT or --session NAME.",
    );
  if (!isPreview && reason === undefined)
    throw new CairnError("INVALID_INPUT", "An erasure needs a reason.", 'Add --reason "…".');
  let found: Erasable;
  if (session !== undefined) found = await erasableBySession(journal, session, blobsOf, isRelated);
  else if (text !== undefined) found = await erasableByText(journal, text, blobsOf);
  else found = await erasableById(journal, eventIdOf(id as string), blobsOf);
  const { targets, blobs, remaining } = found;
  const skipped = await skippedAfter(journal, targets);
  if (!isPreview && !force) await requireNothingRestored(journal, targets, skipped);
  if (!isPreview) await carryOut(journal, found, reason as string, text);
  const events = targets.map(({ match }) => match);
  return { isPreview, events, blobs: blobs.length, remaining, ...(skipped.length > 0 && { skipped }) };
}

/** Records the erasures, then overwrites. With no target, it still finishes what an earlier erasure left. */
async function carryOut(
  journal: Journal,
  { targets, blobs }: Erasable,
  why: string,
  text?: string,
): Promise<void> {
  const reason = text === undefined ? why : why.replaceAll(text, ERASED);
  for (const log of LOG_NAMES) {
    const own = targets.filter((target) => target.log === log);
    const isElsewhere = own.length === 0 && targets.length > 0 && text === undefined;
    // Sync the targets first, so that a power cut cannot keep an erasure and lose its target.
    if (isElsewhere || (await durableChains(journal.corrected, [log])).length === 0) continue;
    const drafts = own.map(({ erasure }) => draft(ERASURE, { ...erasure, reason }));
    for (let start = 0; start < drafts.length; start += ERASURES_PER_COMMIT)
      await journal.correct(log, drafts.slice(start, start + ERASURES_PER_COMMIT));
    await scrub(journal.corrected, log, text === undefined ? undefined : storedForm(text)).catch(unfinished);
  }
  for (const hash of blobs) await journal.store.removeBlob(hash).catch(unfinished);
}

function unfinished(cause: unknown): never {
  const problem = `The erasure is recorded, but the words may still be on disk. ${messageOf(cause)}`;
  throw uncertainOutcome(problem, "Put that right, and run the same command again.", cause);
}
