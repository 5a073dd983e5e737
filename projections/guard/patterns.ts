import type { Policy } from "../decisions/state.js";
import { fitsWildcard, likeGitignore, withoutBackslashes } from "../shared/paths.js";
import { simpleCommands } from "../shared/shell.js";
import { type Invocation, invocationOf, isDryRun, type Operand, programName } from "./invocation.js";
import { commandsRunBy, withoutRunner } from "./runners.js";
import type { ActionTarget } from "./targets.js";

const OUTSIDE = /^(?:[/~]|[a-z]:\/)/i;
const MAX_PATH_LENGTH = 4096;

/** The targets that a policy covers. */
export function covered(
  { effect, paths, commands }: Policy,
  targets: readonly ActionTarget[],
): ActionTarget[] {
  // An allow policy covers exactly what it names. A restriction also covers the command with more arguments.
  const isAllow = effect === "allow";
  const isRun = (pattern: readonly string[], target: ActionTarget): boolean => {
    if (target.kind === "path") return false;
    if (isAllow) return target.kind === "command" && isExactly(pattern, target.words);
    if (pattern.length === 0) return false;
    const meant = withoutRunner(pattern);
    if (target.kind === "prose") return isNamedIn(meant, target.words);
    return commandsRunBy(target.words).some((words) => isInstance(meant, words, false));
  };
  const run = commands.flatMap((line) => {
    // A pattern such as `curl * | sh` covers its parts only when they are all there.
    const parts = simpleCommands(line).map(({ words }) => targets.filter((target) => isRun(words, target)));
    return parts.every((matches) => matches.length > 0) ? parts.flat() : [];
  });
  const patterns = paths.map((path) => withoutBackslashes(path).replace(/^\.\//, "/"));
  // Only a pattern that starts with `/`, `~` or a drive can cover a path outside the tree.
  const inside = pathMatcher(patterns);
  const outside = pathMatcher(patterns.filter((path) => OUTSIDE.test(path)));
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
  const stepsOf = (path: string): string[] => path.normalize().toLowerCase().split("/");
  const steps = stepsOf(rule.replace(/^\//, ""));
  if (rule.startsWith("!")) return false;
  return (
    folder === "." ||
    stepsOf(folder).every((step, index) => fitsWildcard(step, steps[index]?.replaceAll("\\[", "[") ?? "/"))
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

/** The same program and subcommand, with the pattern's flags anywhere and its other words in order. */
function isInstance(pattern: readonly string[], args: readonly string[], isProse: boolean): boolean {
  if (!fitsWildcard(programName(pattern), programName(args))) return false;
  const [wanted, given] = [invocationOf(pattern), invocationOf(args)];
  if (isDryRun(given) && !isDryRun(wanted)) return false;
  const levels = isProse ? 0 : (wanted.syntax.levels ?? 0);
  return (
    wanted.flags.every((flag) => hasFlag(given, flag)) && hasOperands(given.operands, wanted.operands, levels)
  );
}

/** The first `levels` words of the pattern are subcommands, so no other operand may come before them. */
function hasOperands(given: readonly Operand[], wanted: readonly Operand[], levels: number): boolean {
  let [next, levelsLeft] = [0, levels];
  for (const { names, role } of wanted) {
    const [name = ""] = names;
    if (name === "*") levelsLeft = 0;
    if (name === "*" || role === "value") continue;
    const isSubcommand = levelsLeft > 0;
    const fits = (operand: Operand): boolean =>
      !(isSubcommand && operand.role === "value") && operand.names.some((other) => fitsWildcard(name, other));
    for (; next < given.length && !fits(given[next] as Operand); next++)
      if (isSubcommand && given[next]?.role === "operand") return false;
    if (next++ >= given.length) return false;
    // A word after a flag is the subcommand if the command has it as one.
    if (role === "operand" || given[next - 1]?.role === "operand") levelsLeft--;
  }
  return true;
}

function hasFlag({ flags, implied, syntax }: Invocation, wanted: string): boolean {
  const isShortened = (flag: string): boolean =>
    syntax.isGetopt === true &&
    /^--.{3}/.test(flag) &&
    wanted.startsWith(flag) &&
    wanted.charAt(flag.length) !== "-";
  const fits = (flag: string): boolean => fitsWildcard(wanted, flag) || flag.startsWith(`${wanted}=`);
  return flags.some((flag) => fits(flag) || isShortened(flag)) || implied.some(fits);
}

/** Prose names a command if the program is followed closely by the rest of it. */
function isNamedIn(pattern: readonly string[], args: readonly string[]): boolean {
  return args.some((_, start) => isInstance(pattern, args.slice(start, start + pattern.length + 3), true));
}
