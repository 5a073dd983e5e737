import type { Policy } from "../decisions/state.js";
import { fitsWildcard, likeGitignore } from "../shared/paths.js";
import { programOf, simpleCommands } from "../shared/shell.js";
import type { ActionTarget } from "./targets.js";

const OUTSIDE = /^[/~]/;
const MAX_PATH_LENGTH = 4096;

/** The targets that a policy covers. */
export function covered(
  { effect, paths, commands }: Policy,
  targets: readonly ActionTarget[],
): ActionTarget[] {
  // An allow policy covers exactly what it names. A restriction also covers the command with more arguments.
  const isAllow = effect === "allow";
  const isRun = (pattern: readonly string[], target: ActionTarget): boolean => {
    if (target.kind === "command") return (isAllow ? isExactly : isInstance)(pattern, target.words);
    return target.kind === "prose" && !isAllow && isNamedIn(pattern, target.words);
  };
  const run = commands.flatMap((line) => {
    // A pattern such as `curl * | sh` covers its parts only when they are all there.
    const parts = simpleCommands(line).map(({ words }) => targets.filter((target) => isRun(words, target)));
    return parts.every((matches) => matches.length > 0) ? parts.flat() : [];
  });
  // Only a pattern that starts with `/` or `~` can cover a path outside the tree.
  const inside = pathMatcher(paths);
  const outside = pathMatcher(paths.filter((path) => OUTSIDE.test(path)));
  const changed = targets.filter(
    (target) =>
      target.kind === "path" &&
      (OUTSIDE.test(target.path) ? outside : inside)(target.path, target.isRemoved && !isAllow),
  );
  return [...run, ...changed];
}

function pathMatcher(patterns: readonly string[]): (path: string, withContents: boolean) => boolean {
  const isCovered = likeGitignore(patterns);
  return (typed, withContents) => {
    const path = typed.replace(/^\/|\/$/g, "").slice(0, MAX_PATH_LENGTH) || ".";
    if (isCovered(path)) return true;
    return withContents && (isCovered(`${path}/`) || patterns.some((pattern) => liesUnder(pattern, path)));
  };
}

/** Whether removing a folder, or what a wildcard matches, would take something that the rule names. */
function liesUnder(rule: string, folder: string): boolean {
  const steps = rule.replace(/^\//, "").split("/");
  if (rule.startsWith("!")) return false;
  return (
    folder === "." ||
    folder.split("/").every((step, index) => fitsWildcard(step, steps[index]?.replaceAll("\\[", "[") ?? "/"))
  );
}

function isExactly(pattern: readonly string[], args: readonly string[]): boolean {
  const isOpenEnded = pattern.at(-1) === "*";
  const fixed = isOpenEnded ? pattern.slice(0, -1) : pattern;
  return (
    (isOpenEnded ? args.length >= fixed.length : args.length === fixed.length) &&
    fixed.every((word, index) => fitsWildcard(word, args[index] as string))
  );
}

/** The same program, with the pattern's flags anywhere and its other words in order. */
function isInstance(pattern: readonly string[], args: readonly string[]): boolean {
  if (pattern.length === 0 || !fitsWildcard(programOf(pattern), programOf(args))) return false;
  const given = args.slice(1);
  let next = 0;
  return pattern.slice(1).every((wanted) => {
    if (wanted === "*") return true;
    if (wanted.startsWith("-")) return hasFlag(given, wanted);
    next = given.findIndex((word, index) => index >= next && fitsWildcard(wanted, word)) + 1;
    return next > 0;
  });
}

/** `-rf` is also `-fr` and `-r -f`, and `--force` is also `--force=yes` and `-f`. */
function hasFlag(given: readonly string[], flag: string): boolean {
  const hasLetter = (letter: string): boolean =>
    given.some((word) => (/^-[A-Za-z]+$/.test(word) && word.includes(letter)) || word === LONG_FLAGS[letter]);
  if (given.some((word) => fitsWildcard(flag, word) || word.startsWith(`${flag}=`))) return true;
  if (/^-[A-Za-z]+$/.test(flag)) return [...flag.slice(1)].every(hasLetter);
  return LONG_FLAGS[flag.charAt(2)] === flag && hasLetter(flag.charAt(2));
}

/** The two flags that nearly every program spells both ways. */
const LONG_FLAGS: Readonly<Record<string, string>> = { f: "--force", r: "--recursive" };

/** Prose names a command if the program is followed closely by the rest of it. */
function isNamedIn(pattern: readonly string[], args: readonly string[]): boolean {
  return args.some((_, start) => isInstance(pattern, args.slice(start, start + pattern.length + 3)));
}
