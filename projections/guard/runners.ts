// Package runners, such as `pnpm exec` and `uv run`, start another program. A policy may name either.

import { shellWords } from "../kernel/text.js";
import { simpleCommands } from "../shared/shell.js";
import { programName } from "./invocation.js";
import { posixLine } from "./windows.js";

/** Each runner, and the subcommands with which it runs the rest of its line. */
const RUNNERS: readonly (readonly [RegExp, RegExp])[] = [
  [/^(?:bunx|pnpx|uvx|corepack|cross-env|dotenv)$/, /^$/],
  [/^(?:npm|pnpm|yarn|bun)$/, /^(?:exec|x|dlx)$/],
  [/^(?:uv|poetry|pipenv|pdm|hatch|pipx|pixi|conda|mamba|micromamba|dotenvx|doppler|op)$/, /^(?:tool )?run$/],
  [/^(?:bundle|composer|mise|asdf)$/, /^exec$/],
  [/^(?:python[\d.]*|py)$/, /^-m$/],
  [/^git$/, /^(?:submodule foreach|bisect run)$/],
];
/** These also run an installed program by its bare name, unless that is one of their own commands. */
const RUNS_BY_NAME = /^(?:pnpm|yarn|bun)$/;
const OWN_COMMAND =
  /^(?:add|install|i|remove|rm|unlink|link|ln|update|up|test|init|create|env|patch|why|list|ls|info|publish)$/;
const VALUED =
  /^(?:-[pCFen]|--(?:package|filter|dir|cwd|prefix|workspace|with|from|python|project|directory|env-file|extra|group|spec|name|config)|workspace)$/;
const MAX_DEPTH = 4;

/** The command, and those that it runs. */
export function commandsRunBy(words: readonly string[], depth = 0): (readonly string[])[] {
  const inner = depth < MAX_DEPTH ? (innerCommands(words) ?? translated(words) ?? runByName(words)) : [];
  return [words, ...inner.flatMap((command) => commandsRunBy(command, depth + 1))];
}

/** What a pattern means: `npx prisma` and `pnpm exec prisma` both mean `prisma`, but `uv run *` means `uv run`. `del` means `rm`. */
export function withoutRunner(words: readonly string[]): readonly string[] {
  const removal = translated(words)?.filter(([program]) => program === "rm");
  const [inner, ...more] = innerCommands(words) ?? removal ?? [];
  return inner === undefined || more.length > 0 || programName(inner).includes("*") ? words : inner;
}

function innerCommands(words: readonly string[]): (readonly string[])[] | null {
  const program = programName(words);
  const [, verbs] = RUNNERS.find(([programs]) => programs.test(program)) ?? [];
  if (verbs === undefined) return null;
  const typed: string[] = [];
  let at = 1;
  while (!verbs.test(typed.join(" "))) {
    at = afterFlags(words, at, program);
    if (at >= words.length || typed.length === 2) return null;
    typed.push(words[at++] as string);
  }
  // Before `--`, mise takes the tools to load.
  const start = afterFlags(words, program === "mise" ? Math.max(at, words.indexOf("--")) : at, program);
  const rest = words.slice(start);
  const isScript = /^(?:-c|--call|--shell-mode)$/.test(words[start - 1] ?? "") || /\s/.test(rest[0] ?? "");
  return commandsIn(isScript ? rest.join(" ") : shellWords(rest));
}

function translated(words: readonly string[]): (readonly string[])[] | null {
  const line = posixLine(words);
  return line === null ? null : commandsIn(line);
}

function runByName(words: readonly string[]): (readonly string[])[] {
  const program = programName(words);
  if (!RUNS_BY_NAME.test(program)) return [];
  const first = afterFlags(words, 1, program);
  const rest = words.slice(words[first] === "run" ? afterFlags(words, first + 1, program) : first);
  return OWN_COMMAND.test(rest[0] ?? "") ? [] : commandsIn(shellWords(rest));
}

function afterFlags(words: readonly string[], start: number, program: string): number {
  let at = start;
  for (let word = words[at]; word !== undefined && word !== "-m"; word = words[at]) {
    if (VALUED.test(word) || (word === "-w" && program === "npm")) at += 2;
    else if (word.startsWith("-")) at++;
    else break;
  }
  return at;
}

function commandsIn(line: string): (readonly string[])[] {
  return simpleCommands(line).flatMap(({ words }) => (words.length === 0 ? [] : [words]));
}
