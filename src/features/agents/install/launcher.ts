// How the generated commands reach Cairn. None uses `npx`, which is slow and could download unknown code.
import { existsSync } from "node:fs";
import { basename, delimiter, dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { shellWords } from "../../../../projections/kernel/text.js";
import { withSlashes } from "../../../platform/paths.js";

/** `modules` is relative to the top of the tree. A script's absolute path is the last resort. */
export type Launcher = (
  | { readonly is: "global" }
  | { readonly is: "local"; readonly modules: string }
  | { readonly is: "script"; readonly script: string }
) & {
  /** The commands in a form that only a POSIX shell runs. `install` recognises it, and replaces it. */
  readonly isPosixOnly?: boolean;
};

/** The forms that work on any machine, and so may have been committed by someone else. */
export const PORTABLE: readonly Launcher[] = [{ is: "global" }, { is: "local", modules: "node_modules" }];

const SCRIPT = "dist/bin/cairn.cjs";
/** For an agent that runs its commands in whatever folder the session began in. */
export const GIT_TOP = "git";
export const CLAUDE_TOP = "claude";
const TOP_IN_SHELL: Readonly<Record<string, string>> = {
  [GIT_TOP]: '"$(git rev-parse --show-toplevel 2>/dev/null || pwd)"/',
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the shell fills it in.
  [CLAUDE_TOP]: '"${CLAUDE_PROJECT_DIR:-.}"/',
};

/** `root` is null if the commands must work in every project. */
export function findLauncher(cwd: string, root: string | null): Launcher {
  const modules = root === null ? null : nearest(cwd, "node_modules/.bin/cairn");
  if (root !== null && modules !== null)
    return { is: "local", modules: withSlashes(relative(root, join(modules, "node_modules"))) };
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

/** The programs to try, as words for a POSIX shell. */
export function programsOf(launcher: Launcher, top = ""): string[] {
  if (launcher.is === "global") return ["cairn"];
  if (launcher.is === "script") return [shellWords(["node", launcher.script])];
  return [(TOP_IN_SHELL[top] ?? top) + shellWords([`${launcher.modules}/.bin/cairn`]), "cairn"];
}

/**
 * One line for `sh`, cmd and PowerShell. They share no way to try a second program, so Node does that. If Cairn is
 * gone the agent gets a plain "go on", which is `fallback` for one that needs a verdict.
 */
export function hookCommand(launcher: Launcher, args: string, top: string, fallback = "{}"): string {
  if (launcher.isPosixOnly)
    return [...programsOf(launcher, top).map((program) => `${program} ${args}`), `echo '${fallback}'`].join(
      " || ",
    );
  const line = `node -e "${loader(launcher, args, top, fallback)}"`;
  // Without Node there is no verdict, and only a failure tells the agent so. To cmd, these are unused arguments.
  return fallback === "{}" ? `${line} ; exit 0` : line;
}

/** As an argument list. `top` is the agent's own name for the top of the tree, or `GIT_TOP`. */
export function directCommand(launcher: Launcher, args: readonly string[], top = ""): string[] {
  if (launcher.is === "script") return ["node", launcher.script, ...args];
  // Agents know how to start a server from `cairn.cmd`, but the plugin that calls a hook does not.
  const needsLoader = launcher.is === "local" ? top === GIT_TOP : args[0] === "hook";
  if (needsLoader && !launcher.isPosixOnly)
    return ["node", "-e", loader(launcher, args.join(" "), top, "{}")];
  if (launcher.is === "global") return ["cairn", ...args];
  if (top === GIT_TOP) return ["sh", "-c", `exec ${programsOf(launcher, top)[0]} ${shellWords(args)}`];
  return ["node", `${top}${launcher.modules}/cairnlog/${SCRIPT}`, ...args];
}

/**
 * A script that loads Cairn into its own process, since a second one would double a hook's time. It looks where npm
 * installs on Windows and elsewhere, and leaves other package managers' shims to the shell. It holds no character that
 * any shell reads between double quotes.
 */
function loader(launcher: Launcher, args: string, top: string, fallback: string): string {
  const inPackage = (modules: string): string => literal(`/${modules}/cairnlog/${SCRIPT}`);
  const places = [
    ...(launcher.is === "local" ? [inProject(inPackage(launcher.modules), top)] : []),
    ...(launcher.is === "script" ? [literal(withSlashes(launcher.script))] : []),
    `...process.env.PATH.split(path.delimiter).flatMap(d=>[d+${inPackage("node_modules")},d+'/cairn'])`,
  ];
  const answer = `JSON.stringify(${fallback.replaceAll('"', "'")})`;
  return (
    `const c='cairn ${args}';process.argv=['node',...c.split(' ')];try{require([${places}].find(fs.existsSync))}` +
    `catch{if(child_process.spawnSync(c,{shell:true,stdio:'inherit'}).status)console.log(${answer})}`
  );
}

function inProject(path: string, top: string): string {
  if (top === GIT_TOP) return `...module.paths.map(d=>path.dirname(d)+${path})`;
  return `${top === CLAUDE_TOP ? "(process.env.CLAUDE_PROJECT_DIR||'.')" : "'.'"}+${path}`;
}

function literal(text: string): string {
  const escaped = (character: string): string =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `'${text.replace(/[^\w ./:@-]/g, escaped)}'`;
}
