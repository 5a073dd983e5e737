// How the generated commands reach Cairn. None uses `npx`, which is slow and could download unknown code.
import { existsSync } from "node:fs";
import { basename, delimiter, dirname, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { shellWords } from "../../../../projections/kernel/text.js";

/** `modules` is relative to the top of the tree. A script's absolute path is the last resort. */
export type Launcher =
  | { readonly is: "global" }
  | { readonly is: "local"; readonly modules: string }
  | { readonly is: "script"; readonly script: string };

/** The forms that work on any machine, and so may have been committed by someone else. */
export const PORTABLE: readonly Launcher[] = [{ is: "global" }, { is: "local", modules: "node_modules" }];

const SCRIPT = "dist/bin/cairn.cjs";
/** For an agent that runs its commands in whatever folder the session began in. */
export const GIT_TOP = '"$(git rev-parse --show-toplevel 2>/dev/null || pwd)"/';

/** `root` is null if the commands must work in every project. */
export function findLauncher(cwd: string, root: string | null): Launcher {
  const modules = root === null ? null : nearest(cwd, "node_modules/.bin/cairn");
  if (root !== null && modules !== null)
    return { is: "local", modules: relative(root, join(modules, "node_modules")).replaceAll(sep, "/") };
  if (agentPath().some((folder) => folder !== "" && existsSync(join(folder, "cairn"))))
    return { is: "global" };
  const own = nearest(dirname(fileURLToPath(import.meta.url)), SCRIPT);
  return own === null ? { is: "global" } : { is: "script", script: join(own, SCRIPT) };
}

/** The path as an agent has it, without the folders that npm and npx add for one command. */
export function agentPath(): string[] {
  return (process.env.PATH ?? "").split(delimiter).filter((folder) => basename(folder) !== ".bin");
}

function nearest(folder: string, path: string): string | null {
  if (existsSync(join(folder, path))) return folder;
  return dirname(folder) === folder ? null : nearest(dirname(folder), path);
}

/** The programs to try, as shell words. `top` leads from where the shell is to the top of the tree. */
export function programsOf(launcher: Launcher, top = ""): string[] {
  if (launcher.is === "global") return ["cairn"];
  if (launcher.is === "script") return [shellWords(["node", launcher.script])];
  return [top + shellWords([`${launcher.modules}/.bin/cairn`]), "cairn"];
}

/** A hook always exits 0, so each `||` is reached only if Cairn is gone. The agent then gets a plain "go on". */
export function hookCommand(launcher: Launcher, args: string, top: string, fallback = "{}"): string {
  const calls = programsOf(launcher, top).map((program) => `${program} ${args}`);
  return [...calls, `echo '${fallback}'`].join(" || ");
}

/** As an argument list. `top` is the agent's own name for the top of the tree, or `GIT_TOP`. */
export function directCommand(launcher: Launcher, args: readonly string[], top = ""): string[] {
  if (launcher.is === "global") return ["cairn", ...args];
  if (launcher.is === "script") return ["node", launcher.script, ...args];
  if (top === GIT_TOP) return ["sh", "-c", `exec ${programsOf(launcher, top)[0]} ${shellWords(args)}`];
  return ["node", `${top}${launcher.modules}/cairnlog/${SCRIPT}`, ...args];
}
