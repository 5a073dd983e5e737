// The gate: whether each required check has passed on the content that is there now.

import { CairnError } from "../kernel/errors.js";
import { shellWords } from "../kernel/text.js";
import { isSameCommand, type NamedCheck, requireCheckName, requiredNames } from "./checks.js";
import type { CheckState, Claim } from "./events.js";
import type { Receipt } from "./state.js";
import { describeCheck, isSteady } from "./views.js";

/** The part of a tree that a check depends on. */
export interface Scope {
  readonly paths: readonly string[] | undefined;
  /** A file that is left out. */
  readonly plan: string | null;
}

/** The content that receipts are held against. */
export interface Content {
  /** Null if the tree could not be read, and then nothing is fresh. */
  readonly fingerprint: string | null;
  /** Absent if only the fingerprint is known. */
  readonly fingerprintOf?: (scope: Scope) => string;
  /** By a receipt's id, the files that differ from those that its check saw, where that is known. */
  readonly differences?: ReadonlyMap<string, readonly string[]>;
  /** It is the last content that the log has seen, and not the working tree. */
  readonly isLastKnown?: boolean;
}

/** All that a gate looks at. */
export interface Evidence extends Content {
  /** Newest first. */
  readonly receipts: readonly Receipt[];
  /** With their commands redacted, as those of receipts are. */
  readonly named: readonly NamedCheck[];
}

export interface CheckStatus {
  readonly name: string;
  readonly standing: CheckState;
  /** The receipt that the status is based on. */
  readonly receipt: Receipt | null;
  /** What the receipt is for: the content that is here, the last known content, or other content. */
  readonly content: "this" | "last known" | "other";
  /** The first few files that differ from those that the check saw, or that changed while it ran. */
  readonly changed: readonly string[];
  /** The command line that runs the check. */
  readonly run: string;
}

export const ROOT_FOLDER = ".";
export const MAX_NAMED_FILES = 20;

/** A named check is met only by its own command, run from the top of the tree. */
export function countsFor(
  named: NamedCheck | undefined,
  { command, folder }: Pick<Receipt, "command" | "folder">,
): boolean {
  return named === undefined || (folder === ROOT_FOLDER && isSameCommand(named.command, command));
}

export function scopeOf({ name, details }: Receipt, named: readonly NamedCheck[]): Scope {
  return { paths: named.find((check) => check.name === name)?.paths, plan: details?.plan ?? null };
}

/** Whether git sees no difference in the files that the check depends on. */
export function isOnContent(receipt: Receipt, evidence: Evidence): boolean {
  return receipt.before === evidence.fingerprint || isOnScope(receipt, evidence);
}

export function isOnScope(receipt: Receipt, { named, fingerprintOf }: Evidence): boolean {
  return receipt.details !== undefined && receipt.details.scope === fingerprintOf?.(scopeOf(receipt, named));
}

export function judgeCheck(name: string, evidence: Evidence): CheckStatus {
  const setting = evidence.named.find((check) => check.name === name);
  // With its command erased, a receipt may have been for the check. It can then fail the check, but not meet it.
  const counts = (receipt: Receipt): boolean =>
    countsFor(setting, receipt) || (receipt.erased === true && receipt.outcome !== "passed");
  const candidates = evidence.receipts.filter((receipt) => receipt.name === name && counts(receipt));
  // The newest run on this content decides, so undoing an edit makes its receipt fresh again.
  const receipt = candidates.find((candidate) => isOnContent(candidate, evidence)) ?? candidates[0] ?? null;
  const run = setting === undefined ? adHocRun(name, receipt) : `cairn check ${name}`;
  if (receipt === null) return { name, standing: "missing", receipt, content: "other", changed: [], run };

  const differences = evidence.differences?.get(receipt.id) ?? [];
  const isCurrent = isOnContent(receipt, evidence) && differences.length === 0;
  // If the files changed during the run, nobody knows which content was tested.
  const wasSteady = isSteady(receipt) && (receipt.before === receipt.after || isOnScope(receipt, evidence));
  return {
    name,
    standing: receipt.outcome !== "passed" ? "failed" : isCurrent && wasSteady ? "fresh" : "stale",
    receipt,
    content: !isCurrent ? "other" : evidence.isLastKnown ? "last known" : "this",
    changed: (isSteady(receipt) ? differences : (receipt.details?.unsteady ?? [])).slice(0, MAX_NAMED_FILES),
    run,
  };
}

function adHocRun(name: string, receipt: Receipt | null): string {
  const start = `cairn check --name ${shellWords([name])} --`;
  if (receipt === null || receipt.erased) return `${start} COMMAND`;
  const line = `${start} ${shellWords(receipt.command)}`;
  return receipt.folder === ROOT_FOLDER ? line : `(cd ${shellWords([receipt.folder])} && ${line})`;
}

/** Judges the given checks, and those that `cairn.json` requires everywhere. */
export function judgeRequired(names: readonly string[], evidence: Evidence): CheckStatus[] {
  return requiredNames(evidence.named, names).map((name) => judgeCheck(name, evidence));
}

export function unproven(status: CheckStatus): CairnError {
  return new CairnError(
    "GATE_REFUSED",
    `Check ${status.name} ${describeCheck(status)}.`,
    `Run: ${status.run}`,
  );
}

/** The id of the check's receipt. Throws unless it passed on this content. */
export function freshReceipt(name: string, evidence: Evidence): string {
  const status = judgeCheck(requireCheckName(name), evidence);
  if (status.standing !== "fresh" || status.receipt === null) throw unproven(status);
  return status.receipt.id;
}

/** Reads `status:text`. Text with no known status is kept whole, as unknown. */
export function parseClaim(claim: string): Claim {
  const [, label = "", text = ""] = /^\s*([a-z_ -]{1,12}):\s*(\S.*)$/is.exec(claim) ?? [];
  if (/^(?:passed|pass|ok|success)$/i.test(label)) return { status: "passed", text };
  if (/^(?:failed|fail|error)$/i.test(label)) return { status: "failed", text };
  if (/^(?:skipped|not[-_ ]?run)$/i.test(label)) return { status: "not_run", text };
  return { status: "unknown", text: /^unknown$/i.test(label) ? text : claim };
}
