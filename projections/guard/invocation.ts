// Reads a command's arguments as its program would.

import { programOf } from "../shared/shell.js";
import { isKnown, type Syntax, subcommandOf, syntaxOf } from "./programs.js";

export interface Operand {
  /** As typed, and then anything else that it means. */
  readonly names: readonly string[];
  /** A `value` belongs to the flag before it. After a flag that is not known, a word may be `either`. */
  readonly role: "operand" | "value" | "either";
}

export interface Invocation {
  readonly program: string;
  readonly syntax: Syntax;
  /** Each in its long spelling, with `=value` if it has one. */
  readonly flags: readonly string[];
  /** What else the arguments amount to, such as `--force` for `+main`. A pattern does not demand these. */
  readonly implied: readonly string[];
  readonly operands: readonly Operand[];
}

/** Without its folder, a package's version or the ending that Windows adds. Windows and macOS ignore its case. */
export function programName(words: readonly string[]): string {
  return programOf(words)
    .toLowerCase()
    .replace(/(?<=.)(?:@[^@]*|\.(?:exe|cmd|bat|ps1))$/, "");
}

export function invocationOf(words: readonly string[]): Invocation {
  const program = programName(words);
  const [flags, implied, operands]: [string[], string[], Operand[]] = [[], [], []];
  let syntax = syntaxOf(program);
  let subcommand: string | undefined;
  let [hasFlagsLeft, openFlag]: [boolean, string | undefined] = [true, undefined];
  for (let index = 1; index < words.length; index++) {
    const word = words[index] as string;
    const before = openFlag;
    openFlag = undefined;
    if (hasFlagsLeft && word === "--") {
      // Other programs pass the rest on to a script, whose flags a policy may name.
      hasFlagsLeft = syntax.isGetopt !== true;
      flags.push(word);
    } else if (hasFlagsLeft && (/^-./.test(word) || (subcommand === undefined && isValued(syntax, word)))) {
      const { names, attached, takesValue } = flagsIn(word, syntax);
      const value = attached ?? (takesValue ? words[++index] : undefined);
      const last = names.at(-1) as string;
      for (const name of names) flags.push(name === last && value !== undefined ? `${name}=${value}` : name);
      implied.push(word, ...names.flatMap((name) => syntax.implied?.[name] ?? []));
      if (value === undefined) openFlag = last;
      else operands.push({ names: [value], role: "value" });
    } else {
      if (before !== undefined) implied.push(`${before}=${word}`);
      const isFirst = subcommand === undefined && syntax.levels !== undefined;
      // Every flag of git's own that takes a value is known.
      const isUnsure = before !== undefined && program !== "git";
      const isGroup = isFirst && (syntax.groups?.test(word) === true || word.startsWith("+"));
      const name = isFirst ? subcommandOf(program, word) : word;
      const isRefspec = program === "git" && subcommand === "push";
      if (isRefspec && /^[+:]./.test(word)) implied.push(word.startsWith("+") ? "--force" : "--delete");
      const names = isRefspec ? [word, word.replace(/^\+?(?:[^:]*:)?(?:refs\/heads\/)?/, "")] : [name, word];
      operands.push({ names, role: isUnsure || isGroup ? "either" : "operand" });
      if (isFirst && (!isGroup || isKnown(program, name))) {
        syntax = syntaxOf(program, name);
        if (!isUnsure) subcommand = name;
      }
    }
  }
  return { program, syntax, flags, implied, operands: withDestroy(program, flags, operands) };
}

/** Whether the command only says what it would do. */
export function isDryRun({ syntax, flags, implied }: Invocation): boolean {
  const own = flags.includes("--") ? flags.slice(0, flags.indexOf("--")) : flags;
  const last = own.findLast((flag) => /^--(?:no-dr|dry-run)/.test(flag)) ?? "";
  if (implied.includes("--dry-run=false")) return false;
  return syntax.hasDryRun === true && /^--dry-run(?:=(?:true|client|server))?$/.test(last);
}

function isValued({ valued = "" }: Syntax, flag: string): boolean {
  return flag !== "" && valued.split(" ").includes(flag);
}

/** The flags in one word: `-rf` has two, and `-mtext` has one with its value. */
function flagsIn(
  word: string,
  syntax: Syntax,
): { names: string[]; attached?: string | undefined; takesValue: boolean } {
  const spelled = (flag: string): string[] => (syntax.spellings?.[flag] ?? flag).split(" ");
  if (syntax.hasWordFlags || !/^-[A-Za-z][^*]*$/.test(word) || (/^-\w\w+-/.test(word) && !syntax.isGetopt)) {
    const [, typed = word, attached] = /^([^=]+)=(.*)$/s.exec(word) ?? [];
    const flag = syntax.hasWordFlags ? typed.replace(/^-(?!-)/, "--") : typed;
    return { names: spelled(flag), attached, takesValue: isValued(syntax, flag) };
  }
  const names = new Set<string>();
  for (let at = 1; at < word.length; at++) {
    const flag = `-${word.charAt(at)}`;
    if (!/[A-Za-z]/.test(flag))
      return { names: [...names], attached: word.slice(at).replace(/^=/, ""), takesValue: false };
    for (const name of spelled(flag)) names.add(name);
    if (isValued(syntax, flag))
      return {
        names: [...names],
        attached: word.slice(at + 1).replace(/^=/, "") || undefined,
        takesValue: true,
      };
  }
  return { names: [...names], takesValue: false };
}

/** `terraform apply -destroy` is `terraform destroy`. */
function withDestroy(program: string, flags: readonly string[], operands: Operand[]): Operand[] {
  if (!/^(?:terraform|tofu)$/.test(program) || !flags.includes("--destroy")) return operands;
  return operands.map((operand) =>
    operand.names[0] === "apply" ? { ...operand, names: ["apply", "destroy"] } : operand,
  );
}
