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
import { requireCallable, wasHandled } from "../../../projections/runtime/steps.js";
import type { Stored } from "../../../projections/runtime/stored.js";
import { decodeValue } from "../../engine/log/values.js";
import { Journal } from "../../engine/replay/journal.js";
import type { LedgerContext } from "../../operation/context.js";
import type { Enclosing, StepCall } from "./calls.js";
import { appendAs, runOf } from "./runs.js";
import { loadJson } from "./values.js";

interface Recorded {
  readonly owner: SessionRecord;
  readonly found: StepRecord | undefined;
  /** Whether the step failed, and the session went on to other steps. */
  readonly isHandled: boolean;
}

export async function stepResult(journal: Journal, { step, result }: StepRecord): Promise<unknown> {
  return decodeValue(await loadJson(journal, result as Stored, `The result of step "${step.key}"`));
}

/** Opens the session if needed. Throws if the record forbids the call. */
export async function recorded(
  context: LedgerContext,
  session: string,
  call: StepCall,
  within: Enclosing,
): Promise<Recorded> {
  const { journal } = context;
  const run = runOf(context);
  const { owner, found, isHandled } = await journal.query({ sessions }, ({ sessions: rows }) => {
    if (run !== undefined) requireHolder(rows, run);
    const record = STEPS.get(rows, [session, call.key]);
    const around = within.map(({ key }) => key);
    const handled = record !== undefined && wasHandled(rows, session, record, call.input, around);
    return { owner: SESSIONS.get(rows, session), found: record, isHandled: handled };
  });
  if (owner === undefined) {
    await journal.transact({ sessions }, (states) =>
      openIfNew(states.sessions, session, () => context.workspace().worktree),
    );
    return recorded(context, session, call, within);
  }
  if (found !== undefined) requireCallable(session, found, call.input, call.idempotent);
  else if (!call.idempotent) await requireNotInSharedFolder(context, session, call);
  return { owner, found, isHandled };
}

/**
 * Appends the events, and returns the first one's id if it took effect. The fold decides a race, not the writer, so
 * steps that begin or end together can share a commit.
 */
export async function appendAndCheck(
  context: LedgerContext,
  session: string,
  key: string,
  drafts: readonly Draft[],
): Promise<string | null> {
  const { journal } = context;
  const own = drafts.map((made) => ({ ...made, event: { ...made.event, session } }));
  const id = (await appendAs(runOf(context), journal, own)).events[0]?.id ?? "";
  const { step } = await journal.query(
    { sessions },
    (states) => STEPS.get(states.sessions, [session, key]) as StepRecord,
  );
  return [step.startedBy, step.endedBy].includes(id) ? id : null;
}

const sharedFolders = new WeakMap<Journal, Journal>();

/** A folder's steps do not say which of the ledgers that used it ran them, so such a step is unknown here. */
async function requireNotInSharedFolder(
  context: LedgerContext,
  session: string,
  { key, input }: StepCall,
): Promise<void> {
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
  await appendAndCheck(context, session, key, [
    draft(StepStarted, { key, input, isNested: there.isNested, attempt: 1 }),
  ]);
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
