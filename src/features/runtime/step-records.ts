// Reads and writes the record of one step.
import { CairnError } from "../../../projections/kernel/errors.js";
import { type Draft, draft } from "../../../projections/kernel/event.js";
import { shellWords } from "../../../projections/kernel/text.js";
import { openIfNew } from "../../../projections/runtime/decide.js";
import { StepStarted } from "../../../projections/runtime/events.js";
import { requireHolder } from "../../../projections/runtime/leases.js";
import {
  SESSIONS,
  type SessionRecord,
  STEPS,
  type StepRecord,
} from "../../../projections/runtime/records.js";
import { sessions } from "../../../projections/runtime/sessions.js";
import { requireCallable, takesEffect, wasHandled } from "../../../projections/runtime/steps.js";
import type { Stored } from "../../../projections/runtime/stored.js";
import type { Index } from "../../../projections/shared/rows.js";
import { decodeValue } from "../../engine/log/values.js";
import { Journal } from "../../engine/replay/journal.js";
import type { LedgerContext } from "../../operation/context.js";
import type { Enclosing, StepCall } from "./calls.js";
import type { Run } from "./runs.js";
import { SessionCache, type Subject } from "./session-cache.js";
import { loadJson } from "./values.js";

/** One call of a step, in the session that it belongs to. */
export interface StepPlace extends Required<Subject> {
  readonly context: LedgerContext;
  readonly run: Run | undefined;
  readonly call: StepCall;
  readonly within: Enclosing;
}

interface Recorded {
  readonly owner: SessionRecord;
  readonly found: StepRecord | undefined;
  /** Whether the step failed, and the session went on to other steps. */
  readonly isHandled: boolean;
}

export async function stepResult(journal: Journal, { step, result }: StepRecord): Promise<unknown> {
  return decodeValue(await loadJson(journal, result as Stored, `The result of step "${step.key}"`));
}

function recordIn(rows: Index, { session, key, run, call, within }: StepPlace): Recorded | undefined {
  if (run !== undefined) requireHolder(rows, run);
  const [owner, found] = [SESSIONS.get(rows, session), STEPS.get(rows, [session, key])];
  const isHandled =
    found !== undefined &&
    wasHandled(
      rows,
      session,
      found,
      call.input,
      within.map((outer) => outer.key),
    );
  return owner && { owner, found, isHandled };
}

/** Like `recorded`, without reading, for a step that is taken to be new. Its first commit finds out if it is not. */
export function presumedNew(place: StepPlace): Recorded | undefined {
  const { journal } = place.context;
  const cache = SessionCache.of(journal);
  const actsFirst = place.call.idempotent || place.call.approval !== undefined;
  if (actsFirst && !cache.isRecent) return undefined;
  if (!place.call.idempotent && journal.store.sharedFolder !== undefined) return undefined;
  return cache.peek(place, (rows) =>
    STEPS.get(rows, [place.session, place.key]) === undefined ? recordIn(rows, place) : undefined,
  );
}

/** Opens the session if needed. Throws if the record forbids the call. */
export async function recorded(place: StepPlace): Promise<Recorded> {
  const { context, session, call } = place;
  const { journal } = context;
  const known = await journal.query({ sessions }, (states) => recordIn(states.sessions, place));
  if (known === undefined) {
    await journal.transact({ sessions }, (states) =>
      openIfNew(states.sessions, session, () => context.workspace().worktree),
    );
    return recorded(place);
  }
  if (known.found !== undefined) requireCallable(session, known.found, call.input, call.idempotent);
  else if (!call.idempotent) await requireNotInSharedFolder(place);
  return known;
}

/** Appends the events of an attempt, and gives the first one's id. Null if another record of the step came first. */
export function appendAttempt(
  place: StepPlace,
  attempt: number,
  drafts: readonly Draft[],
): Promise<string | null> {
  const { context, session, key, run } = place;
  return SessionCache.of(context.journal).append(place, drafts, (rows) => {
    if (run !== undefined) requireHolder(rows, run);
    return takesEffect(STEPS.get(rows, [session, key])?.step, (drafts[0] as Draft).event.type, attempt);
  });
}

const sharedFolders = new WeakMap<Journal, Journal>();

/** A folder's steps do not say which of the ledgers that used it ran them, so such a step is unknown here. */
async function requireNotInSharedFolder(place: StepPlace): Promise<void> {
  const { context, session, key, call } = place;
  const { journal } = context;
  const { sharedFolder } = journal.store;
  if (sharedFolder === undefined) return;
  const folder = sharedFolders.get(journal) ?? new Journal(sharedFolder, journal.author);
  sharedFolders.set(journal, folder);
  const there = await folder.query(
    { sessions },
    (states) => STEPS.get(states.sessions, [session, key])?.step,
  );
  if (there === undefined || there.status === "failed") return;
  const own = { key, input: call.input, isNested: there.isNested, attempt: 1 };
  await appendAttempt(place, 1, [draft(StepStarted, own, { session })]);
  const show = shellWords([
    "cairn",
    "step",
    "show",
    key,
    "--session",
    session,
    "--dir",
    sharedFolder.location,
  ]);
  throw new CairnError(
    "STEP_UNKNOWN",
    `Step "${key}" is recorded in a folder that several ledgers have used, and may be another ledger's.`,
    `Unset CAIRN_URL and run: ${show}. Give its result, or --rerun, to \`cairn step resolve\`.`,
  );
}
