// Notices from other features. Each is loaded only if the work log holds that feature's events.

import { toCairnError } from "../../../../projections/kernel/errors.js";
import type { Journal } from "../../../engine/replay/journal.js";
import type { Workspace } from "../../../platform/workspace.js";
import { enforce } from "../../guard/enforce.js";
import type { HookReply, HookReport } from "./dialect.js";

interface PlannedCall {
  readonly session: string;
  /** The files that are about to change, relative to the top of the tree. */
  readonly files: readonly string[];
  readonly command: string | null;
}

/** The guard's verdict on a call that is about to run. If there can be none, the call goes on with a warning. */
export async function verdictOn(
  journal: Journal,
  here: Workspace,
  intent: PlannedCall,
  onFailure: (error: unknown) => void,
): Promise<HookReply> {
  try {
    const { block, review, warnings } = await enforce(journal, here, intent);
    return {
      objection: block ?? review ?? undefined,
      mayBeApproved: block === null,
      context: warnings.join("\n"),
    };
  } catch (error) {
    onFailure(error);
    const alert = `Cairn cannot enforce this project's policies (${toCairnError(error).code}), so this call is unchecked. For the cause, run: cairn doctor`;
    return { alert, context: alert };
  }
}

/** For a hook that failed before it could look at the call, as when its ledger cannot be opened. */
export function failedStart(error: unknown, report: HookReport | undefined): HookReply {
  const alert = `Cairn's hook could not start (${toCairnError(error).code}), so it records nothing and enforces no policy. For the cause, run: cairn doctor`;
  const takesContext = report?.happening && report.takesContext;
  return { alert, context: takesContext ? alert : undefined };
}

/** Other agents' claims on the files, and their recent edits. Ask before this edit is recorded. */
export async function conflictWarnings(
  journal: Journal,
  { worktree }: Workspace,
  { session, files }: PlannedCall,
): Promise<string[]> {
  if (files.length === 0) return [];
  const { claimWarnings, editWarnings } = await import("../../team/notices.js");
  const editor = { actor: journal.author.actor, session, worktree };
  const hasClaims = (await journal.types("work")).some(
    (type) => type === "file.claimed" || type === "task.claimed",
  );
  return [
    ...(hasClaims ? await claimWarnings(journal, editor, files) : []),
    ...(await editWarnings(journal, editor, files)),
  ];
}

/** Delivering marks them as read, which a hook cannot do in a work log that is in PostgreSQL. */
export async function mentions(journal: Journal): Promise<string[]> {
  if (process.env.CAIRN_URL || !(await journal.types("work")).includes("message.sent")) return [];
  return (await import("../../team/notices.js")).deliverMentions(journal, journal.author.actor);
}
