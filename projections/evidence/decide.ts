// The gate: whether each required check has passed on the content that is there now.
import { CairnError } from "../kernel/errors.js";
import { shellWords } from "../kernel/text.js";
import { isSameCommand, type NamedCheck, requireCheckName, requiredNames } from "./checks.js";
import type { CheckState, Claim } from "./events.js";
import type { Receipt } from "./state.js";
import { describeCheck } from "./views.js";

/** All that a gate looks at. */
export interface Evidence {
  /** Newest first. */
  readonly receipts: readonly Receipt[];
  /** With their commands redacted, as those of receipts are. */
  readonly named: readonly NamedCheck[];
  /** Of the working tree. Null if it could not be read, and then nothing is fresh. */
  readonly fingerprint: string | null;
}

export interface CheckStatus {
  readonly name: string;
  readonly standing: CheckState;
  /** The receipt that the status is based on. */
  readonly receipt: Receipt | null;
  /** The command line that runs the check. */
  readonly run: string;
}

const ROOT_FOLDER = ".";

/** A named check is met only by its own command, run from the top of the tree. */
export function countsFor(
  named: NamedCheck | undefined,
  { command, folder }: Pick<Receipt, "command" | "folder">,
): boolean {
  return named === undefined || (folder === ROOT_FOLDER && isSameCommand(named.command, command));
}

export function judgeCheck(name: string, { receipts, named, fingerprint }: Evidence): CheckStatus {
  const setting = named.find((check) => check.name === name);
  // With its command erased, a receipt may have been for the check. It can then fail the check, but not meet it.
  const counts = (receipt: Receipt): boolean =>
    countsFor(setting, receipt) || (receipt.erased === true && receipt.outcome !== "passed");
  const candidates = receipts.filter((receipt) => receipt.name === name && counts(receipt));
  // The newest run on this content decides, so undoing an edit makes its receipt fresh again.
  const receipt = candidates.find(({ before }) => before === fingerprint) ?? candidates[0] ?? null;
  const run = setting === undefined ? adHocRun(name, receipt) : `cairn check ${name}`;
  return { name, standing: checkState(receipt, fingerprint), receipt, run };
}

function checkState(receipt: Receipt | null, fingerprint: string | null): CheckState {
  if (receipt === null) return "missing";
  if (receipt.outcome !== "passed") return "failed";
  // If the tree changed during the run, nobody knows which content was tested.
  return receipt.before === fingerprint && receipt.after === fingerprint ? "fresh" : "stale";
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
