// Gathers what redaction must know of this machine: the home folder, and the values that are secret here.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, sep } from "node:path";
import { parseEnv } from "node:util";
import { secretsIn, secretsInDotenv } from "../../projections/kernel/redaction/known.js";
import type { Surroundings } from "../../projections/kernel/redaction/redact.js";
import { SYSTEM_HOST } from "./host.js";
import { findPlainRoot, findRepository, type Repository } from "./locate.js";

const DOTENV = /^(?:\.env(?:\..+)?|.+\.env|\.envrc|\.dev\.vars(?:\..+)?)$/;
const TEMPLATE = /example|sample|template|\.dist$/i;
/** In a monorepo, each project under these has files of its own. */
const WORKSPACES = /^(?:apps|packages|services)$/;
const SKIPPED = /^(?:\.|node_modules$)/;
const MAX_FOLDERS = 200;
const MAX_FILE_BYTES = 256 * 1024;
const FRESH_MS = 1000;

/** The files are read at the first redaction, and again once that reading is a second old. */
export function surroundingsOf(cwd: string, given: readonly string[]): Surroundings {
  const fixed = [...given, ...secretsIn(process.env)];
  const files = new DotenvFiles(cwd);
  let [secrets, readAt] = [fixed, Number.NEGATIVE_INFINITY];
  return {
    home: homedir(),
    get secrets(): readonly string[] {
      if (SYSTEM_HOST.steadyNow() - readAt < FRESH_MS) return secrets;
      [secrets, readAt] = [[...new Set([...fixed, ...files.secrets()])], SYSTEM_HOST.steadyNow()];
      return secrets;
    },
  };
}

class DotenvFiles {
  readonly #cwd: string;
  readonly #tracked = new Map<string, boolean>();

  constructor(cwd: string) {
    this.#cwd = cwd;
  }

  secrets(): string[] {
    const repository = orElse(null, () => findRepository(this.#cwd));
    const root = repository?.root ?? orElse(this.#cwd, () => findPlainRoot(this.#cwd));
    return dotenvFiles(root, this.#cwd).flatMap((path) => {
      const secrets = orElse([], () => secretsInFile(path));
      // What is committed is public already, and treating it as secret would stop pushes.
      return secrets.length > 0 && repository !== null && this.#isTracked(repository, path) ? [] : secrets;
    });
  }

  #isTracked(repository: Repository, path: string): boolean {
    const isTracked = this.#tracked.get(path) ?? orElse(false, () => isInIndex(repository, path));
    this.#tracked.set(path, isTracked);
    return isTracked;
  }
}

/** At the root, in the folders just below it, in a monorepo's projects, and on the way to `cwd`. */
function dotenvFiles(root: string, cwd: string): string[] {
  const folders = new Set([root]);
  for (let folder = cwd; folder.length > root.length; folder = dirname(folder)) folders.add(folder);
  const files: string[] = [];
  for (const folder of folders) {
    const isSearchedBelow = folder === root || WORKSPACES.test(relative(root, folder));
    for (const entry of orElse([], () => readdirSync(folder, { withFileTypes: true }))) {
      const { name } = entry;
      if (!entry.isDirectory()) {
        if (DOTENV.test(name) && !TEMPLATE.test(name)) files.push(join(folder, name));
      } else if (isSearchedBelow && !SKIPPED.test(name) && folders.size < MAX_FOLDERS)
        folders.add(join(folder, name));
    }
  }
  return files;
}

function secretsInFile(path: string): string[] {
  const stats = statSync(path);
  // A password manager may put a pipe there, and reading that would wait.
  if (!stats.isFile() || stats.size > MAX_FILE_BYTES) return [];
  // The `dotenv` package ends a line at a lone carriage return too, and Node's parser does not.
  const text = new TextDecoder().decode(readFileSync(path)).replace(/\r\n?/g, "\n");
  return secretsInDotenv(parseEnv(text) as Record<string, string>);
}

/** Asking git would cost every hook a process. Its index holds each path after its length, or else this says no. */
function isInIndex({ root, gitDir }: Repository, path: string): boolean {
  const name = Buffer.from(relative(root, path).replaceAll(sep, "/"));
  const entry = Buffer.concat([Buffer.of(name.length >> 8, name.length & 0xff), name, Buffer.of(0)]);
  return readFileSync(join(gitDir, "index")).includes(entry);
}

/** A folder or file that cannot be read must not stop a write. */
function orElse<Value>(fallback: Value, read: () => Value): Value {
  try {
    return read();
  } catch {
    return fallback;
  }
}
