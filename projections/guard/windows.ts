// Reads lines for cmd and PowerShell by turning them into lines for `sh`. An agent does not say which shell it uses.

import { shellWords } from "../kernel/text.js";
import { withoutBackslashes } from "../shared/paths.js";
import { simpleCommands } from "../shared/shell.js";
import { programName } from "./invocation.js";

/** The commands and their aliases, and the POSIX program that changes the same paths. */
const EQUIVALENTS: readonly (readonly [RegExp, string])[] = [
  [/^(?:remove-item|ri|del|erase|rd)$/, "rm"],
  [/^(?:move-item|mi|move|rename-item|rni|ren|rename)$/, "mv"],
  [/^(?:copy-item|cpi|copy|xcopy)$/, "cp"],
  [/^(?:(?:set|add|clear)-content|ac|clc|out-file|tee-object|new-item|ni|md)$/, "touch"],
  [/^(?:(?:set|push)-location|sl|chdir|pushd)$/, "cd"],
];
/** These are POSIX programs too, so only their arguments show that cmd or PowerShell is meant. */
const SHARED_NAMES = /^(?:rm|rmdir|mv|cp|cd)$/;
const WINDOWS_ARGUMENT = /^(?:\/[sqd]|-(?:recurse|force|(?:literal)?path|destination|whatif))$/i;
const CMDLET = /\w-(?:item|content)\s/i;
const SHELLS = /^(?:cmd|powershell|pwsh)$/;
/** Git Bash needs the slash doubled. */
const SCRIPT_FLAG = /^(?:\/\/?[ck]|-c|-command)$/i;
const SWITCHES = /^(?:\/[a-z](?::[a-z-]+)?)+$/i;
/** PowerShell takes the start of a parameter's name, so the shorter meaning comes first. */
const PARAMETERS =
  "recurse force path literalpath filepath destination newname name whatif value itemtype type encoding erroraction ea filter include exclude inputobject".split(
    " ",
  );
const FLAGS = /^(?:recurse|force|whatif)$/;

/** The line as a Windows shell would mean it, where a backslash parts folders and escapes nothing. */
export function asOnWindows(line: string): string {
  // These need no space around them: cmd's `@` and first switch, and PowerShell's braces.
  const spaced = line
    .replace(/[`^]\r?\n/g, " ")
    .replace(/(?<![^\s&])@?(del|erase|rd|rmdir)(?=[ /])/gi, "$1 ");
  const parted = CMDLET.test(line) ? spaced.replace(/[{}]/g, ";") : spaced;
  if (!parted.includes("\\")) return parted;
  const isForWindows = simpleCommands(parted).some(({ words }) => posixLine(words) !== null);
  return isForWindows
    ? parted.replace(/(?<=\S)\\|\\(?![\s;()])/g, "/")
    : withoutBackslashes(parted).replace(/(?<=\w)\\(?=[*[])/g, "/");
}

/** What a command of cmd or PowerShell does, as a line for `sh`. Null for any other command. */
export function posixLine(words: readonly string[]): string | null {
  const [name, args] = [programName(words), words.slice(1)];
  if (SHELLS.test(name)) return scriptIn(args);
  if (/^(?:foreach-object|%|try|catch|finally)$/.test(name)) return shellWords(args);
  if (name.startsWith("$") && args[0] === "=") return shellWords(args.slice(1));
  // What is left of cmd's `if exist FILE …` once its keyword is removed.
  const condition = /^(?:not )?exist \S/i.test(words.slice(0, 3).join(" ")) ? (name === "not" ? 3 : 2) : 0;
  if (condition > 0) return shellWords(words.slice(condition));
  const isAlias = SHARED_NAMES.test(name) && args.some((word) => WINDOWS_ARGUMENT.test(word));
  const program = isAlias
    ? name.replace("rmdir", "rm")
    : EQUIVALENTS.find(([names]) => names.test(name))?.[1];
  return program === undefined ? null : shellWords(posixCommand(program, args));
}

/** A script may be one quoted word, or many words of which some were quoted. */
function scriptIn(args: readonly string[]): string {
  const flag = args.findIndex((word) => SCRIPT_FLAG.test(word));
  const script = args.slice(flag === -1 ? args.findIndex((word) => !word.startsWith("-")) : flag + 1);
  return script.map((word) => (script.length > 1 && /\s/.test(word) ? shellWords([word]) : word)).join(" ");
}

function posixCommand(program: string, args: readonly string[]): string[] {
  const named = new Map<string, string>();
  const operands: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const word = args[at] as string;
    const [, typed, attached] = /^-(\w+)(?::(.*))?$/s.exec(word) ?? [];
    const name = typed && PARAMETERS.find((known) => known.startsWith(typed.toLowerCase()));
    if (name) named.set(name, attached ?? (FLAGS.test(name) ? "" : (args[++at] ?? "")));
    else if (SWITCHES.test(word)) {
      if (/\/s/i.test(word)) named.set("recurse", "");
      if (/\/[qf]/i.test(word)) named.set("force", "");
    } else if (typed === undefined && word !== "}") operands.push(word);
  }
  if (named.get("whatif") === "") return [];
  const valuesOf = (...names: string[]): string[] => names.flatMap((name) => named.get(name) ?? []);
  const given = [
    ...valuesOf("path", "literalpath", "filepath"),
    ...operands,
    ...valuesOf("destination", "newname"),
  ];
  // After the path of a command that writes comes its content.
  const paths = program === "touch" ? [[...given.slice(0, 1), ...valuesOf("name")].join("/")] : given;
  const flags = ["recurse", "force"].filter((flag) => named.has(flag)).map((flag) => `-${flag.charAt(0)}`);
  return [program, ...flags, ...paths.flatMap((list) => list.split(",")).filter((path) => path !== "")];
}
