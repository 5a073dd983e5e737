// Reads a shell line well enough to tell which programs it runs and which files it writes. Nothing is run.
import { shellWords } from "../kernel/text.js";

export interface SimpleCommand {
  /** The program, without wrappers such as `sudo`, and its arguments. */
  readonly words: readonly string[];
  /** Where its output is redirected to. */
  readonly outputs: readonly string[];
}

const TOKEN =
  /[ \t\r]+|\\\n|#[^\n]*|(?<heredoc><<-?(?!<))|(?<redirect>\d*(?:&?>>?[|&]?|<<<|<&?))|(?<operator>\$\(|[\n;&|()`])|(?<word>(?:'[^']*'?|"(?:[^"\\]+|\\.)*"?|\\.?|\$(?!\()|[^\s;&|()`<>'"\\$]+)+)|./gs;
const QUOTING = /'([^']*)'?|"((?:[^"\\]+|\\.)*)"?|\\(.)/gs;
const SUBSTITUTION = /\$\(([^()]*)\)|`([^`]*)`/g;
const SHELLS = /^(?:ba|z|da|k|fi)?sh$/;
const KEYWORDS = /^(?:if|then|elif|else|while|until|do|done|fi|[!{}]|\w+=.*)$/s;
/** Programs that run the rest of their line, each with its flags that take a value. */
const WRAPPERS = new Map(
  Object.entries({
    sudo: "ugChp",
    doas: "u",
    env: "uC",
    command: "",
    exec: "a",
    time: "",
    nohup: "",
    nice: "n",
    timeout: "sk",
    xargs: "InPLd",
    npx: "p",
  }),
);
const DEEPEST_NESTING = 8;

export function programOf([program = ""]: readonly string[]): string {
  return program.slice(program.lastIndexOf("/") + 1);
}

export function simpleCommands(line: string, depth = 0): SimpleCommand[] {
  const found: SimpleCommand[] = [];
  const nested = (script: string): void => {
    if (depth < DEEPEST_NESTING) for (const inner of simpleCommands(script, depth + 1)) found.push(inner);
  };
  let words: string[] = [];
  let outputs: string[] = [];
  let pending: string | undefined;
  let heredocs: { readonly end: string; readonly isScript: boolean }[] = [];
  const finish = (): void => {
    const own = unwrapped(words);
    if (own.length + outputs.length > 0) found.push({ words: own, outputs });
    nested(scriptIn(own));
    [words, outputs] = [[], []];
  };

  const tokens = new RegExp(TOKEN);
  for (let match = tokens.exec(line); match !== null; match = tokens.exec(line)) {
    const { heredoc, redirect, operator, word } = match.groups as Record<string, string | undefined>;
    if (word !== undefined) {
      const text = unquoted(word, nested);
      if (pending === undefined) words.push(text);
      else if (/^<<-?$/.test(pending))
        heredocs.push({ end: text, isScript: SHELLS.test(programOf(unwrapped(words))) });
      else if (pending.includes(">") && !(pending.endsWith("&") && /^[\d-]+$/.test(text))) outputs.push(text);
    }
    if (word !== undefined || operator !== undefined) pending = undefined;
    pending = heredoc ?? redirect ?? pending;
    if (operator !== undefined) finish();
    if (operator !== "\n") continue;
    for (const { end, isScript } of heredocs) {
      const body = heredocAt(line, tokens.lastIndex, end);
      if (isScript) nested(body.text);
      tokens.lastIndex = body.next;
    }
    heredocs = [];
  }
  finish();
  return found;
}

function heredocAt(line: string, start: number, end: string): { text: string; next: number } {
  for (let at = start; at < line.length; ) {
    const next = line.indexOf("\n", at) + 1 || line.length;
    if (line.slice(at, next).trim() === end) return { text: line.slice(start, at), next };
    at = next;
  }
  // With no end it may be no here-document at all, as in `$((1 << 2))`, so the lines are still read.
  return { text: "", next: start };
}

function unquoted(word: string, nested: (script: string) => void): string {
  return word.replace(QUOTING, (_, single?: string, double?: string, escaped?: string) => {
    if (double === undefined) return single ?? (escaped === "\n" ? "" : (escaped as string));
    for (const [, one, other] of double.replace(/\\./gs, "").matchAll(SUBSTITUTION))
      nested(one ?? other ?? "");
    return double.replace(/\\(["\\$`])/g, "$1");
  });
}

function unwrapped(words: readonly string[]): readonly string[] {
  let start = 0;
  for (let valued: string | undefined; start < words.length; start++) {
    const word = words[start] as string;
    const wrapper = WRAPPERS.get(programOf([word]));
    const isWrappers = valued !== undefined && /^(?:-|[\d.]+[smhd]?$)/.test(word);
    if (wrapper === undefined && !isWrappers && !KEYWORDS.test(word)) break;
    if (isWrappers && /^-\w$/.test(word) && valued?.includes(word.charAt(1))) start++;
    valued = wrapper ?? valued;
  }
  return words.slice(start);
}

/** The line that a command hands on to be run. */
function scriptIn(words: readonly string[]): string {
  const program = programOf(words);
  if (program === "eval") return words.slice(1).join(" ");
  const flag = SHELLS.test(program) ? words.findIndex((word) => /^-[a-z]*c[a-z]*$/.test(word)) : -1;
  if (flag !== -1) return words[flag + 1] ?? "";
  const dashes = program === "cairn" && words.includes("check") ? words.indexOf("--") : -1;
  return dashes === -1 ? "" : shellWords(words.slice(dashes + 1));
}
