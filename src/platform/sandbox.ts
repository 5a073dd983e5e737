// Codex runs an agent's commands in a sandbox that may write to the ledger. Hooks and MCP servers run outside it.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { CairnError } from "../../projections/kernel/errors.js";
import { errnoOf } from "../engine/stores/file/errno.js";
import { LEDGER_FOLDERS } from "../engine/stores/file/layout.js";

const BASH = "/bin/bash";

/**
 * Node gives a child sockets for its output, and on Linux the sandbox forbids the calls that a Node child needs to
 * use them. So the command is given pipes. It replaces the shell, and keeps its own exit status and signals.
 */
export function withUsablePipes(command: readonly string[]): readonly string[] {
  const isNeeded =
    process.platform === "linux" && process.env.CODEX_SANDBOX_NETWORK_DISABLED && existsSync(BASH);
  const script = 'exec -- "$@" > >(exec cat) 2> >(exec cat >&2)';
  return isNeeded ? [BASH, "--norc", "-p", "-c", script, "cairn", ...command] : command;
}

/** Through a link in the ledger, a process outside the sandbox would write to a file of the agent's choice. */
export function requireNoLinks(root: string, ledger: string): void {
  const link = existsSync(join(root, ".codex")) ? linkIn(ledger, LEDGER_FOLDERS) : undefined;
  if (link === undefined) return;
  throw new CairnError(
    "NOT_ALLOWED",
    `${link} is a symbolic link, in a ledger that Codex's sandbox may write to.`,
    "Cairn makes no links there. Find out what made it, and remove it.",
  );
}

function linkIn(folder: string, names?: readonly string[], isLast = false): string | undefined {
  try {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (names?.includes(entry.name) === false) continue;
      const path = join(folder, entry.name);
      if (entry.isSymbolicLink()) return path;
      // The folders in these two hold many files, which are named by their content and never written in place.
      const holdsHashes = entry.name === "blobs" || entry.name === "objects";
      const link = entry.isDirectory() && !isLast ? linkIn(path, undefined, holdsHashes) : undefined;
      if (link !== undefined) return link;
    }
  } catch (error) {
    if (errnoOf(error) !== "ENOENT" && errnoOf(error) !== "ENOTDIR") throw error;
  }
  return undefined;
}
