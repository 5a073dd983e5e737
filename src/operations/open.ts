import { existsSync, realpathSync, statSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { resolve } from "node:path";
import { CairnError } from "../../projections/kernel/errors.js";
import { secretsIn } from "../../projections/redaction/redact.js";
import { Journal } from "../replay/journal.js";
import { bundleStore } from "../stores/bundle.js";
import { fileStore } from "../stores/file/store.js";
import type { Store } from "../stores/store.js";
import { locateLedger } from "../workspace/locate.js";
import { Workspace } from "../workspace/workspace.js";
import type { SessionParts } from "./session.js";

export interface SessionOptions {
  /** The ledger's folder, or a bundle. Defaults to `CAIRN_DIR`, else `cairn` in git's common directory, else `.cairn`. */
  readonly dir?: string | undefined;
  /** Where the work is. Defaults to the process's working directory. */
  readonly cwd?: string | undefined;
  /** Who is writing. Defaults to `CAIRN_ACTOR`, else the user's name. */
  readonly actor?: string | undefined;
  /** Defaults to `CAIRN_SESSION`. */
  readonly session?: string | undefined;
  /** Keeps the ledger somewhere other than a folder. */
  readonly store?: Store | undefined;
}

/** Opening writes nothing. The first write creates the ledger. */
export function openSession(options: SessionOptions): SessionParts {
  const { env } = process;
  const cwd = realFolder(options.cwd ?? ".");
  if (options.dir === "")
    throw new CairnError("INVALID_INPUT", "The ledger's folder is empty text.", "Give a path, or none.");
  const dir = options.dir ?? (env.CAIRN_DIR || undefined);
  const chosen = dir === undefined ? null : resolve(cwd, dir);
  const store = options.store ?? (chosen === null ? fileStore(() => locateLedger(cwd)) : storeAt(chosen));
  const journal = new Journal(store, {
    actor: options.actor ?? (env.CAIRN_ACTOR || userName()),
    session: options.session ?? (env.CAIRN_SESSION || undefined),
    surroundings: { home: homedir(), secrets: secretsIn(env) },
  });
  return { journal, workspace: () => new Workspace(cwd, store.location) };
}

/** A folder is a ledger, and a file is a bundle. */
export function storeAt(path: string): Store {
  const isFile = existsSync(path) && statSync(path).isFile();
  return isFile ? bundleStore(path) : fileStore(() => ({ current: path, home: path }));
}

function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run as an id that has no account.
    return "unknown";
  }
}

function realFolder(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (cause) {
    throw new CairnError(
      "INVALID_INPUT",
      `The working directory ${path} does not exist.`,
      "Run from one that does.",
      cause,
    );
  }
}
