// The separate things that an action does. A policy may cover any of them.
import { withoutBackslashes } from "../shared/paths.js";
import { programOf, simpleCommands } from "../shared/shell.js";
import { invocationOf, isDryRun, programName } from "./invocation.js";
import { commandsRunBy } from "./runners.js";
import { asOnWindows, posixLine } from "./windows.js";

/** What is about to be done. */
export interface Action {
  /** Files that it changes, relative to the top of the tree. */
  readonly files: readonly string[];
  /** Shell lines. */
  readonly commands: readonly string[];
  /** In a person's or an agent's own words. */
  readonly intent: string | null;
}

export type ActionTarget =
  | { readonly kind: "path"; readonly path: string; readonly isRemoved: boolean }
  | { readonly kind: "command"; readonly words: readonly string[] }
  | { readonly kind: "prose"; readonly words: readonly string[] };

/** Every name that a typed path has in the tree. `folders` are the `cd`s before it; null means the root. */
export type Locate = (path: string, folders: readonly string[] | null) => readonly string[];

const REMOVES = /^(?:rm|rmdir|unlink|shred|mv|git (?:rm|mv))$/;
const WRITES_ALL = /^(?:touch|truncate|tee|chmod|chown|mkdir|git (?:restore|checkout))$/;
const WRITES_LAST = /^(?:cp|mv|ln|install|rsync|git mv)$/;
const MAX_FOLDERS = 32;

export function targetsOf({ files, commands, intent }: Action, locate: Locate): ActionTarget[] {
  const targets = files
    .flatMap((path) => locate(path, null))
    .map((path): ActionTarget => ({ kind: "path", path, isRemoved: false }));
  for (const line of commands) {
    const asTyped = targetsIn(line, locate);
    const forWindows = asOnWindows(line);
    const programs = new Set(asTyped.map((target) => target.kind === "command" && programName(target.words)));
    // The second reading repeats no command, since an allow policy would then cover only the first.
    const more = (forWindows === line ? [] : targetsIn(forWindows, locate)).filter(
      (target) => target.kind === "path" || !programs.has(programName(target.words)),
    );
    for (const target of [...asTyped, ...more]) targets.push(target);
  }
  if (intent === null) return targets;
  const words = withoutBackslashes(intent)
    .split(/[\s`"',;()]+/)
    .map((word) => word.replace(/(?<=\S)[.:!?]$/, ""));
  const paths = words
    .filter((word) => /\/|\.\w/.test(word))
    .flatMap((word) => [...locate(word, []), ...locate(word, null)]);
  return [
    ...targets,
    { kind: "prose", words },
    ...paths.map((path): ActionTarget => ({ kind: "path", path, isRemoved: false })),
  ];
}

function targetsIn(line: string, locate: Locate): ActionTarget[] {
  const [targets, folders]: [ActionTarget[], string[]] = [[], []];
  for (const { words, outputs } of simpleCommands(line)) {
    if (words.length > 0) targets.push({ kind: "command", words });
    const add = (typed: string, isRemoved: boolean): void => {
      for (const path of locate(typed, folders)) targets.push({ kind: "path", path, isRemoved });
    };
    for (const path of outputs) add(path, false);
    for (const command of commandsRunBy(words)) {
      for (const [path, isRemoved] of pathsChangedBy(command)) add(path, isRemoved);
      // `cd /d lib` is followed by its translation, which names the folder.
      const folder = command[0] === "cd" && posixLine(command) === null ? command[1] : undefined;
      if (folder && folders.length < MAX_FOLDERS) folders.push(folder);
    }
  }
  return targets;
}

/** The paths that a command changes, each with whether it is removed with its contents. `cat` has none. */
function pathsChangedBy(words: readonly string[]): (readonly [string, boolean])[] {
  if (isDryRun(invocationOf(words))) return [];
  const operands = words.slice(1).filter((word) => word !== "" && !word.startsWith("-"));
  const name = programName(words) === "git" ? `git ${operands.shift()}` : programName(words);
  const editsInPlace =
    /^(?:sed|perl)$/.test(name) && words.some((word) => /^-(?:[a-z]*i|-in-place)/.test(word));
  const destination = WRITES_LAST.test(name) ? operands.splice(-1) : [];
  // The last operand may be a folder, which then receives the others by name.
  const arrivals = destination.flatMap((last) => operands.map((path) => `${last}/${programOf([path])}`));
  const written = [
    ...destination,
    ...arrivals,
    ...(WRITES_ALL.test(name) ? operands : editsInPlace ? operands.slice(1) : []),
  ];
  return [
    ...written.map((path) => [path, false] as const),
    ...(REMOVES.test(name) ? operands.map((path) => [path, true] as const) : []),
  ];
}
