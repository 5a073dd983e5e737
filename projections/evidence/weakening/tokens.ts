// A tolerant scanner that knows strings, comments and brackets. It accepts any text.

import type { Language } from "./files.js";

export interface Token {
  /** A string is `"` and its content, whichever quotes it had. */
  readonly text: string;
  /** The column of the first token of a line, and -1 for the others. */
  readonly indent: number;
  /** For an opening bracket, how many tokens further on it closes. Otherwise 0. */
  span: number;
}

export type Tokens = readonly Token[];

const WORD = String.raw`[\p{L}\p{N}_$]+|=>|[=!]==?|\S`;
const SLASHES = String.raw`(?<comment>//.*|/\*[^]*?(?:\*/|$))`;
const quoted = (mark: string, stop = ""): string =>
  String.raw`${mark}[^${mark}\\${stop}]*(?:\\[^][^${mark}\\${stop}]*)*${mark}?`;
const ONE_LINE = `${quoted('"', "\\n")}|${quoted("'", "\\n")}`;
const PATTERNS: Readonly<Record<Language, string>> = {
  // An apostrophe after a letter is text in JSX.
  js: String.raw`${SLASHES}|(?<=\p{L})'(?=\p{L}{1,2}[ <])|(?<string>${ONE_LINE})|${WORD}`,
  python: String.raw`(?<comment>#.*|\\\n)|[rbfuRBFU]{0,2}(?<string>(?<mark>"""|''')(?:[^\\]|\\[^])*?(?:\k<mark>|\\?$)|${ONE_LINE})|${WORD}`,
  go: `${SLASHES}|(?<string>${ONE_LINE}|\`[^\`]*\`?)|${WORD}`,
  rust: String.raw`${SLASHES}|b?r(?<mark>#{0,9})(?<string>"[^]*?(?:"|$))\k<mark>|(?<plain>${quoted('"')}|'(?:[^'\\]|\\.[^'\n]{0,8})')|${WORD}`,
};
const REGULAR_EXPRESSION = /\/(?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,200}\]){1,500}\//y;
const BEFORE_A_VALUE = /^(?:[(,=:[!&|?{;]|=>|[=!]==?|return)$/;
const OPENERS = new Map(Object.entries({ ")": "(", "]": "[", "}": "{" }));

export function tokensOf(source: string, language: Language): Token[] {
  const tokens: Token[] = [];
  const open: number[] = [];
  const pattern = new RegExp(PATTERNS[language], "gu");
  let end = 0;
  let indent = 0;
  for (let match = pattern.exec(source); match !== null; match = pattern.exec(source)) {
    const gap = source.slice(end, match.index);
    if (gap.includes("\n")) indent = gap.length - gap.lastIndexOf("\n") - 1;
    const { comment, mark, plain, string = plain } = match.groups as Record<string, string | undefined>;
    const quotes = language === "python" ? (mark?.length ?? 1) : 1;
    let text =
      string === undefined ? match[0] : `"${string.slice(quotes, -quotes).replace(/\\(["'])/g, "$1")}`;
    const literalEnd = language === "js" ? endOfLiteral(source, match.index, text, tokens.at(-1)) : 0;
    if (literalEnd > 0) {
      text = `"${source.slice(match.index + 1, literalEnd - 1)}`;
      pattern.lastIndex = literalEnd;
    }
    end = pattern.lastIndex;
    if (comment !== undefined) continue;
    const opener = tokens[open.at(-1) ?? -1];
    if (opener !== undefined && opener.text === OPENERS.get(text))
      opener.span = tokens.length - (open.pop() as number);
    else if (/^[([{]$/.test(text)) open.push(tokens.length);
    tokens.push({ text, indent, span: 0 });
    indent = -1;
  }
  return tokens;
}

/** Where the template or regular expression that starts here ends, or 0 if none does. */
function endOfLiteral(source: string, start: number, text: string, previous: Token | undefined): number {
  if (text === "/" && BEFORE_A_VALUE.test(previous?.text ?? "(")) {
    REGULAR_EXPRESSION.lastIndex = start;
    return REGULAR_EXPRESSION.test(source) ? REGULAR_EXPRESSION.lastIndex : 0;
  }
  if (text !== "`") return 0;
  const closers = ["`"];
  let at = start + 1;
  for (; at < source.length && closers.length > 0; at++) {
    const [character, closer] = [source[at], closers.at(-1)];
    if (character === "\\") at++;
    else if (character === closer) closers.pop();
    else if (character === "{" && (closer === "}" || source[at - 1] === "$")) closers.push("}");
    else if (character === "`") closers.push("`");
  }
  return at;
}

export function textAt(tokens: Tokens, at: number): string {
  return tokens[at]?.text ?? "";
}

/** The place after a token, or after its closing bracket. */
export function past(tokens: Tokens, at: number): number {
  return at + (tokens[at]?.span ?? 0) + 1;
}

export function inside(tokens: Tokens, at: number): Tokens {
  return tokens.slice(at + 1, past(tokens, at) - 1);
}

/** For each token, where the innermost function in braces around it ends. */
export function functionEnds(tokens: Tokens): number[] {
  const ends: number[] = [];
  let isAwaited = false;
  return tokens.map(({ text }, at) => {
    while ((ends.at(-1) ?? tokens.length) <= at) ends.pop();
    if (text === "{" && (isAwaited || textAt(tokens, at - 1) === "=>")) ends.push(past(tokens, at));
    isAwaited = text === "function" || text === "func" || (isAwaited && text !== "{");
    return ends.at(-1) ?? tokens.length;
  });
}

/** Cuts before each token outside brackets that starts a piece. */
export function piecesOf(tokens: Tokens, isStart: (token: Token) => boolean): Tokens[] {
  const starts: number[] = [];
  for (let at = 0; at < tokens.length; at = past(tokens, at))
    if (at === 0 || isStart(tokens[at] as Token)) starts.push(at);
  return starts.map((start, index) => tokens.slice(start, starts[index + 1]));
}

/** What stands between the commas. */
export function itemsOf(tokens: Tokens): Tokens[] {
  return piecesOf(tokens, ({ text }) => text === ",")
    .map((item) => (textAt(item, 0) === "," ? item.slice(1) : item))
    .filter((item) => item.length > 0);
}

/** Python's statements, each with the block under it. */
export function statementsOf(tokens: Tokens): Tokens[] {
  const margin = tokens[0]?.indent ?? 0;
  return piecesOf(tokens, ({ indent }) => indent !== -1 && indent <= margin);
}

/** The tokens without those that a formatter adds and removes. */
export function wordsOf(tokens: Tokens): string[] {
  return tokens.map(({ text }) => text).filter((text) => !/^[,;()]$/.test(text));
}

export function spelling(tokens: Tokens): string {
  return wordsOf(tokens).join(" ");
}
