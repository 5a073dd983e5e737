import { existsSync, realpathSync, statSync } from "node:fs";
import { userInfo } from "node:os";
import { resolve } from "node:path";
import { CairnError } from "../../projections/kernel/errors.js";
import { locateLedger } from "./locate.js";
import { Journal } from "./replay/journal.js";
import type { IsLocalType } from "./replay/mirror.js";
import { bundleStore } from "./stores/bundle.js";
import { fileStore, type LedgerLocation } from "./stores/file/store.js";
import { overPostgres } from "./stores/postgres/store.js";
import type { Store } from "./stores/store.js";
import { surroundingsOf } from "./surroundings.js";

export interface OpenOptions {
  /** The ledger's folder, or a bundle. Defaults to `CAIRN_DIR`, else `cairn` in git's common directory, else `.cairn`. */
  readonly dir?: string | undefined;
  /** Where the work is. Defaults to the process's working directory. */
  readonly cwd?: string | undefined;
  /** Who is writing. Defaults to `CAIRN_ACTOR`, else the coding agent whose shell this is, else the user's name. */
  readonly actor?: string | undefined;
  /** Defaults to `CAIRN_SESSION`, else that coding agent's session unless `actor` is given. */
  readonly session?: string | undefined;
  /** Keeps the ledger somewhere other than a folder. Defaults to PostgreSQL if `CAIRN_URL` is set. */
  readonly store?: Store | undefined;
  /** @internal Reads this machine's copy of a work log that is in PostgreSQL, and so never waits on a network. */
  readonly isOffline?: boolean | undefined;
}

export interface OpenedJournal {
  readonly journal: Journal;
  readonly cwd: string;
  /** With `CAIRN_URL`: the folder that keeps a copy of the work log for hooks to read. */
  readonly local?: Store;
}

export const DEFAULT_LEDGER = "default";

/** What each coding agent sets in its shell. One that starts another passes these on, and the first match wins. */
const AGENT_SHELLS = [
  { name: "codex", signs: ["CODEX_SANDBOX"], sessions: ["CODEX_SESSION_ID", "CODEX_THREAD_ID"] },
  { name: "gemini", signs: ["GEMINI_CLI"], sessions: [] },
  { name: "opencode", signs: ["OPENCODE"], sessions: ["OPENCODE_SESSION_ID"] },
  { name: "copilot", signs: ["COPILOT_CLI"], sessions: ["COPILOT_AGENT_SESSION_ID"] },
  { name: "claude", signs: ["CLAUDECODE"], sessions: ["CLAUDE_CODE_SESSION_ID"] },
  { name: "cursor", signs: ["CURSOR_AGENT"], sessions: [] },
];

/** Opening writes nothing. The first write creates the ledger. */
export function openJournal(options: OpenOptions, localTypes?: () => Promise<IsLocalType>): OpenedJournal {
  const { env } = process;
  const cwd = realFolder(options.cwd ?? ".");
  const given = options.store ?? localStore(options);
  const url = options.store === undefined && given.isFolder && env.CAIRN_URL;
  const ledger = env.CAIRN_LEDGER || DEFAULT_LEDGER;
  const shared = url
    ? overPostgres(url, { ledger, locate: locator(options), keeps: "copies", localTypes })
    : null;
  const local = shared?.local ?? given;
  const store = shared === null || options.isOffline ? local : shared;
  const agent = options.actor === undefined ? agentOfShell() : undefined;
  const author = {
    actor: options.actor ?? (env.CAIRN_ACTOR || agent?.name || userName()),
    session: options.session ?? (env.CAIRN_SESSION || agent?.session),
    surroundings: surroundingsOf(cwd, (shared ?? store).secrets ?? []),
  };
  const journal = new Journal(store, author, { onClosed: shared?.close });
  return { journal, cwd, ...(store === shared && { local }) };
}

type Place = Pick<OpenOptions, "dir" | "cwd">;

function localStore(place: Place): Store {
  const path = pathOf(place);
  return path === undefined ? fileStore(locator(place)) : storeAt(path);
}

export function locator(place: Place): () => LedgerLocation {
  const [path, cwd] = [pathOf(place), realFolder(place.cwd ?? ".")];
  return () => (path === undefined ? locateLedger(cwd) : { current: path, home: path });
}

function pathOf({ dir: given, cwd = "." }: Place): string | undefined {
  if (given === "")
    throw new CairnError("INVALID_INPUT", "The ledger's folder is empty text.", "Give a path, or none.");
  const dir = given ?? (process.env.CAIRN_DIR || undefined);
  return dir === undefined ? undefined : resolve(realFolder(cwd), dir);
}

/** A folder is a ledger, and a file is a bundle. */
export function storeAt(path: string): Store {
  const isFile = existsSync(path) && statSync(path).isFile();
  return isFile ? bundleStore(path) : fileStore(() => ({ current: path, home: path }));
}

/** The author's session, unless it is only that of the coding agent whose shell this is. */
export function namedSession({ session }: Journal["author"]): string | undefined {
  return session === process.env.CAIRN_SESSION || session !== agentOfShell()?.session ? session : undefined;
}

function agentOfShell(): { readonly name: string; readonly session: string | undefined } | undefined {
  const { env } = process;
  const agent = AGENT_SHELLS.find(({ signs, sessions }) => [...signs, ...sessions].some((name) => env[name]));
  // A session's id cannot be erased, so only a plain one is taken.
  const session = agent?.sessions.map((name) => env[name] ?? "").find((id) => /^[\w.:/-]{1,128}$/.test(id));
  return agent && { name: agent.name, session };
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
