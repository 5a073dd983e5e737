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
    npx: "pw",
  }),
);
const LONG_VALUE_FLAG = /^--(?:user|group|unset|chdir|signal|kill-after|max-args|package|workspace|prefix)$/;
const MAX_NESTING = 8;

export function programOf([program = ""]: readonly string[]): string {
  return program.slice(program.lastIndexOf("/") + 1);
}

export function simpleCommands(script: string, depth = 0): SimpleCommand[] {
  const line = withoutQuotedDocuments(script);
  const bodyAt = heredocsIn(line);
  const found: SimpleCommand[] = [];
  const nested = (inner: string): void => {
    if (depth < MAX_NESTING && inner !== "")
      for (const command of simpleCommands(inner, depth + 1)) found.push(command);
  };
  let [words, outputs, ends]: [string[], string[], string[]] = [[], [], []];
  let pending: string | undefined;
  let heredocs: { readonly end: string; readonly isScript: boolean }[] = [];
  const finish = (): void => {
    const own = unwrapped(words);
    if (own.length + outputs.length > 0) found.push({ words: own, outputs });
    for (const end of ends) heredocs.push({ end, isScript: SHELLS.test(programOf(own)) });
    nested(scriptIn(own));
    [words, outputs, ends] = [[], [], []];
  };

  const tokens = new RegExp(TOKEN);
  for (let match = tokens.exec(line); match !== null; match = tokens.exec(line)) {
    const { heredoc, redirect, operator, word } = match.groups as Record<string, string | undefined>;
    if (word !== undefined) {
      const text = unquoted(word, nested);
      if (pending === undefined) words.push(text);
      else if (/^<<-?$/.test(pending)) ends.push(text);
      else if (pending.includes(">") && !(pending.endsWith("&") && /^[\d-]+$/.test(text))) outputs.push(text);
    }
    if (word !== undefined || operator !== undefined) pending = undefined;
    pending = heredoc ?? redirect ?? pending;
    if (operator !== undefined) finish();
    if (operator !== "\n") continue;
    for (const { end, isScript } of heredocs) {
      const body = bodyAt(tokens.lastIndex, end);
      if (isScript) nested(body.text);
      tokens.lastIndex = body.next;
    }
    heredocs = [];
  }
  finish();
  return found;
}

/** Finds the here-document at an offset. It is empty if it has no end, since `<<` may be a shift: `$((1 << 2))`. */
function heredocsIn(line: string): (start: number, end: string) => { text: string; next: number } {
  let lastStarts: Map<string, number> | undefined;
  return (start, end) => {
    lastStarts ??= new Map([...line.matchAll(/[^\n]+/g)].map(({ 0: text, index }) => [text.trim(), index]));
    for (let at = start; at <= (lastStarts.get(end) ?? -1); ) {
      const next = line.indexOf("\n", at) + 1 || line.length;
      if (line.slice(at, next).trim() === end) return { text: line.slice(start, at), next };
      at = next;
    }
    return { text: "", next: start };
  };
}

/** Agents pass a commit's message as `"$(cat <<'EOF' … EOF)"`. It is text, whatever quotes and commands it holds. */
function withoutQuotedDocuments(line: string): string {
  const bodyAt = heredocsIn(line);
  let [kept, copied] = ["", 0];
  for (const { 0: opening, 1: end = "", index } of line.matchAll(/\$\(cat <<-? ?['"]?(\w+)['"]?\r?\n/g)) {
    if (index < copied) continue;
    kept += `${line.slice(copied, index)}$(cat `;
    copied = bodyAt(index + opening.length, end).next;
  }
  return kept + line.slice(copied);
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
  for (let valueFlags: string | undefined; start < words.length; start++) {
    const word = words[start] as string;
    const wrapper = WRAPPERS.get(programOf([word]));
    const isWrapperArgument = valueFlags !== undefined && /^(?:-|[\d.]+[smhd]?$)/.test(word);
    if (wrapper === undefined && !isWrapperArgument && !KEYWORDS.test(word)) break;
    const isShortValueFlag = /^-\w$/.test(word) && valueFlags?.includes(word.charAt(1));
    if (isWrapperArgument && (isShortValueFlag || LONG_VALUE_FLAG.test(word))) start++;
    valueFlags = wrapper ?? valueFlags;
  }
  return words.slice(start);
}

/** The script that a command such as `sh -c` or `find -exec` runs. */
function scriptIn(words: readonly string[]): string {
  const program = programOf(words);
  // What is left of `npx -c "…"` once its wrapper is removed.
  if (words.length === 1 && /^[\w@.-]+ /.test(words[0] as string)) return words[0] as string;
  if (program === "eval") return words.slice(1).join(" ");
  const flag = SHELLS.test(program) ? words.findIndex((word) => /^-[a-z]*c[a-z]*$/.test(word)) : -1;
  if (flag !== -1) return words[flag + 1] ?? "";
  const marker =
    program === "find" ? /^-exec(?:dir)?$/ : program === "cairn" && words.includes("check") ? /^--$/ : null;
  const start = words.findIndex((word) => marker?.test(word));
  return start === -1 ? "" : shellWords(words.slice(start + 1));
}
