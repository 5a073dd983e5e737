import { CairnError, messageOf } from "../../../../projections/kernel/errors.js";
import { catching, errnoOf } from "./errno.js";

export function diskFull(root: string, cause?: unknown): CairnError {
  return new CairnError(
    "DISK_FULL",
    `There is no room to write to the ledger at ${root}. Nothing was recorded.`,
    "Free some space and try again.",
    cause,
  );
}

export function outcomeUnknown(root: string, problem: string, cause?: unknown): CairnError {
  return new CairnError(
    "OUTCOME_UNKNOWN",
    `The write to the ledger at ${root} may or may not have been recorded: ${problem}.`,
    "Check the disk, and look at `cairn log` before you try again.",
    cause,
  );
}

/** Runs file operations, and turns what the system says into what the user can do. */
export function onDisk<Result>(root: string, intent: "read" | "write", action: () => Result): Result {
  return catching(action, (error) => {
    throw explained(error, root, intent);
  });
}

function explained(error: unknown, root: string, intent: "read" | "write"): CairnError {
  if (error instanceof CairnError) return error;
  const errno = errnoOf(error) ?? "";
  if (["ENOSPC", "EDQUOT", "EFBIG"].includes(errno)) return diskFull(root, error);
  if (intent === "write" && ["EROFS", "EACCES", "EPERM"].includes(errno)) {
    return new CairnError(
      "LEDGER_READ_ONLY",
      `The ledger at ${root} is read-only (${errno}). Nothing was recorded.`,
      "If a sandbox protects that folder, add it to the sandbox's writable roots. " +
        "Otherwise fix its permissions, or point CAIRN_DIR at a writable folder for every command.",
      error,
    );
  }
  return new CairnError(
    "LEDGER_UNREACHABLE",
    `Cannot ${intent} the ledger at ${root}: ${messageOf(error)}.`,
    "Check that the path is a folder on a local disk, and that you may use it.",
    error,
  );
}
