// The tests that a source file declares, and the marks that keep them from running.

import { hasTestName, isTestPath, type Language, languageOf } from "./files.js";
import {
  functionEnds,
  inside,
  itemsOf,
  past,
  spelling,
  statementsOf,
  type Tokens,
  textAt,
  tokensOf,
} from "./tokens.js";

export interface DeclaredTest {
  readonly file: string;
  readonly groups: readonly string[];
  readonly title: string;
  readonly body: Tokens;
  /** Its own and those of its groups, such as `skip` or `cfg windows`. */
  readonly marks: readonly string[];
  /** The table of cases, if it is written out beside the test. */
  readonly rows: readonly Tokens[];
}

/** The mark of a test that makes the runner pass over the others. */
export const ONLY = "only";
/** The mark of a test that the runner does not collect. */
export const HIDDEN = "hidden";
/** Begins a mark of the project's own, which counts only if the runner is told to leave it out. */
export const LABEL = "label ";

type Scope = Pick<DeclaredTest, "groups" | "marks">;
type Found = Omit<DeclaredTest, "file">;

const DEEPEST_NESTING = 12;
const LONGEST_TYPE = 40;
const JS_CALL = /^([xf]?)(?:(it|test|specify)|describe|suite|context)$/;
const JS_MODIFIER = /^(?:skip|todo|only|fails|failing|fixme|skipIf|runIf)$/;
const JS_PLAIN = /^(?:each|for|concurrent|sequential|serial|shuffle|describe|test|prop)$/;
const PYTHON_MARK = /\b(?:skip\w*|xfail|importorskip|expectedFailure|SkipTest)\b/;
const READERS: Readonly<
  Record<Exclude<Language, "rust">, (tokens: Tokens, scope: Scope) => Iterable<Found>>
> = {
  js: inJavaScript,
  python: inPython,
  go: inGo,
};

export function testsIn(file: string, source: string): DeclaredTest[] {
  const language = languageOf(file);
  if (language === undefined) return [];
  const tokens = tokensOf(source, language);
  const scope = { groups: [], marks: [] };
  const found =
    language === "rust" ? inRust(tokens, scope, isTestPath(file)) : READERS[language](tokens, scope);
  const tests = [...found].map((test) => ({ ...test, file }));
  const isPlainProgram =
    tests.length === 0 &&
    hasTestName(file) &&
    language !== "go" &&
    tokens.some(({ text }) => text === "assert");
  return isPlainProgram ? [{ file, groups: [], title: file, body: tokens, marks: [], rows: [] }] : tests;
}

export function fullName({ groups, title }: DeclaredTest): string {
  return [...groups, title].join(" > ");
}

function* inJavaScript(tokens: Tokens, scope: Scope): Iterable<Found> {
  if (scope.groups.length > DEEPEST_NESTING) return;
  const marks = new Set(scope.marks);
  const ends = functionEnds(tokens);
  // A way out affects only the tests that follow it in the same function.
  let exitReach = 0;
  let guardReach = 0;
  for (let at = 0; at < tokens.length; at++) {
    const [text, next, previous] = [textAt(tokens, at), textAt(tokens, at + 1), textAt(tokens, at - 1)];
    if (text === "this" && textAt(tokens, at + 2) === "skip") marks.add("skip in a hook");
    const isExit =
      text === "return"
        ? /^(?:;|it|test|describe)$/.test(next)
        : text === "process" && textAt(tokens, at + 2) === "exit";
    if (isExit) exitReach = Math.max(exitReach, ends[at] ?? 0);
    if (text === "if" && /^(?:false|0)\)$/.test(textAt(tokens, at + 2) + textAt(tokens, at + 3)))
      marks.add("if false");
    if (text === "if" && /^!?process\.env/.test(spelling(tokens.slice(at + 2, at + 6)).replaceAll(" ", "")))
      guardReach = Math.max(guardReach, past(tokens, past(tokens, at + 1)));
    const [isCall, prefix, isTest] = JS_CALL.exec(text) ?? [];
    if (!isCall || (previous === "." && textAt(tokens, at - 2) !== "t") || previous === "function") continue;
    const own = prefix ? [prefix === "x" ? "skip" : ONLY] : [];
    let [end, isGroup, rows]: [number, boolean, Tokens[]] = [at + 1, !isTest, []];
    for (let word = textAt(tokens, end + 1); textAt(tokens, end) === "."; word = textAt(tokens, end + 1)) {
      if (!JS_MODIFIER.test(word) && !JS_PLAIN.test(word)) break;
      end += 2;
      const hasArgument = /^(?:each|for|prop|skipIf|runIf)$/.test(word);
      // Type arguments may come first.
      for (let left = LONGEST_TYPE; hasArgument && left > 0 && !/^["(]/.test(textAt(tokens, end)); left--)
        end = past(tokens, end);
      const argument = hasArgument ? inside(tokens, end) : [];
      if (JS_MODIFIER.test(word)) own.push(`${word} ${spelling(argument)}`.trim());
      else if (textAt(argument, 0) === "[") rows = itemsOf(inside(argument, 0));
      isGroup ||= word === "describe";
      if (hasArgument) end = past(tokens, end);
    }
    const [name, ...others] = textAt(tokens, end) === "(" ? itemsOf(inside(tokens, end)) : [];
    if (name === undefined || (others.length === 0 && !name[0]?.text.startsWith('"'))) continue;
    const options = others.filter((item) => textAt(item, 0) === "{");
    for (const option of options.flatMap((item) => itemsOf(inside(item, 0))))
      if (JS_MODIFIER.test(textAt(option, 0)) && textAt(option, 2) !== "false")
        own.push(spelling(option).replace(/ : (?:true|".*)$/s, ""));
    if (others.length === 0) own.push("todo");
    if (at < exitReach) own.push("exit");
    if (at < guardReach) own.push("if a variable");
    const title = name.map((token) => token.text.replace(/^"/, "")).join("");
    const body = others.filter((item) => !options.includes(item)).flat();
    const inner = { groups: [...scope.groups, title], marks: [...marks, ...own] };
    if (!isGroup) yield { groups: scope.groups, title, body, marks: inner.marks, rows };
    for (const test of inJavaScript(body, inner)) if (isGroup || test.body.length > 0) yield test;
    at = past(tokens, end) - 1;
  }
}

function* inPython(tokens: Tokens, scope: Scope): Iterable<Found> {
  if (scope.groups.length > DEEPEST_NESTING) return;
  const statements = statementsOf(tokens);
  const markOf = (statement: Tokens): string[] => {
    const text = spelling(statement.filter((_, at) => textAt(statement, at - 2) !== "reason"));
    if (/^__test__ = False/.test(text)) return [HIDDEN];
    const isMark = statement.some((token) => !token.text.startsWith('"') && PYTHON_MARK.test(token.text));
    if (/^@ (?:pytest \. )?fixture/.test(text)) return [HIDDEN];
    const [, label] = /^(?:@|pytestmark =) (?:pytest \. )?mark \. (\w+)$/.exec(text) ?? [];
    if (label !== undefined && !isMark) return [`${LABEL}${label}`];
    return isMark ? [text.replace(/^(?:@|pytestmark =) (?:\w+ \. )*| reason =/g, "")] : [];
  };
  const shared = statements
    .filter((statement) => /^(?:pytestmark|pytest|__test__|raise|if)$/.test(textAt(statement, 0)))
    .flatMap(markOf);
  // A later definition replaces an earlier one of the same name.
  const byName = new Map<string, Found[]>();
  let decorators: Tokens[] = [];
  for (const statement of statements) {
    if (textAt(statement, 0) === "@") {
      decorators.push(statement);
      continue;
    }
    const start = textAt(statement, 0) === "async" ? 1 : 0;
    const [keyword, title] = [textAt(statement, start), textAt(statement, start + 1)];
    let colon = start;
    while (colon < statement.length && textAt(statement, colon) !== ":") colon = past(statement, colon);
    const body = statement.slice(colon + 1);
    const marks = [...scope.marks, ...shared, ...decorators.flatMap(markOf)];
    if (keyword === "class") {
      const isCollected = /^Test|Test(?:Case|s)?\b/.test(
        spelling(statement.slice(colon > 4 ? 1 : colon, colon)),
      );
      if (!isCollected && !title.startsWith("Test")) marks.push(HIDDEN);
      byName.set(title, [...inPython(body, { groups: [...scope.groups, title], marks })]);
    } else if (keyword === "def" && title.startsWith("test")) {
      const rows = decorators.flatMap((decorator) => {
        const call = decorator.findIndex(({ text }) => text === "parametrize") + 1;
        const table = (call > 0 && itemsOf(inside(decorator, call))[1]) || [];
        return past(table, 0) === table.length ? itemsOf(inside(table, 0)) : [];
      });
      // A mark on one case must not read as a change whenever another case is added.
      const own = marks.filter((mark) => !mark.startsWith("parametrize"));
      byName.set(title, [
        { groups: scope.groups, title, body, marks: [...own, ...rows.flatMap(markOf)], rows },
      ]);
    }
    decorators = [];
  }
  for (const tests of byName.values()) yield* tests;
}

function* inGo(tokens: Tokens, scope: Scope): Iterable<Found> {
  if (scope.groups.length > DEEPEST_NESTING) return;
  for (let at = 0; at < tokens.length; at++) {
    const name = textAt(tokens, at);
    const isSubtest = scope.groups.length > 0 && name === "Run" && textAt(tokens, at + 2).startsWith('"');
    const isDeclared = scope.groups.length === 0 && /^(?:func|\))$/.test(textAt(tokens, at - 1));
    const isTest = isDeclared && /^(?:Test|Fuzz|Example)(?!\p{Ll}|Main$)/u.test(name);
    if (textAt(tokens, at + 1) !== "(" || !(isSubtest || isTest)) continue;
    const block = isSubtest ? at + 1 : past(tokens, at + 1);
    const body = inside(tokens, block).slice(isSubtest ? 2 : 0);
    const title = isSubtest ? textAt(tokens, at + 2).slice(1) : name;
    const rows = body.flatMap(({ text }, place) => {
      const table = past(body, place + 1);
      return text === "struct" && textAt(body, table) === "{" ? itemsOf(inside(body, table)) : [];
    });
    yield { ...scope, title, body, rows };
    yield* inGo(body, { ...scope, groups: [...scope.groups, title] });
    at = past(tokens, block) - 1;
  }
}

function* inRust(tokens: Tokens, scope: Scope, isAmongTests: boolean): Iterable<Found> {
  if (scope.groups.length > DEEPEST_NESTING) return;
  const shared = [...scope.marks];
  const marksOf = (attributes: readonly string[]): string[] =>
    attributes
      .filter((text) => /^(?:ignore|should_panic|cfg (?!test$)|cfg_attr .*\bignore\b)/s.test(text))
      .map((text) => text.replace(/^(ignore|should_panic) .*/s, "$1"));
  let attributes: string[] = [];
  for (let at = 0; at < tokens.length; at = past(tokens, at)) {
    const [text, next] = [textAt(tokens, at), textAt(tokens, at + 1)];
    if (text === "#" && next === "[") attributes.push(spelling(inside(tokens, at + 1)));
    if (text === "#" && next === "!") shared.push(...marksOf([spelling(inside(tokens, at + 2))]));
    const isMacro = next === "!" && (tokens[at + 2]?.span ?? 0) > 0;
    if (text === ";" || text === "{") attributes = [];
    if (text !== "fn" && text !== "mod" && !isMacro) continue;
    let block = at + 2;
    while (!isMacro && block < tokens.length && !/^[{;]$/.test(textAt(tokens, block)))
      block = past(tokens, block);
    const [body, marks] = [inside(tokens, block), [...shared, ...marksOf(attributes)]];
    const isTest = attributes.some((each) => /^(?:\w+ : : )*(?:\w*test|test_case|quickcheck)\b/.test(each));
    // Among tests, a macro usually declares one from `name, …`, or many from `name: …, name: …`.
    const form =
      isMacro && isAmongTests && /^\w+$/.test(textAt(body, 0)) && textAt(body, 2) !== ":"
        ? textAt(body, 1)
        : "";
    const cases = form === ":" ? itemsOf(body) : form === "," ? [body] : [];
    if (text === "mod")
      yield* inRust(body, { groups: [...scope.groups, next], marks }, isAmongTests || next.includes("test"));
    else if (cases.length > 0)
      for (const each of cases)
        yield { groups: scope.groups, title: textAt(each, 0), body: each.slice(2), marks, rows: [] };
    else if (isMacro) yield* inRust(body, { groups: [...scope.groups, text], marks }, isAmongTests);
    else if (isTest) yield { groups: scope.groups, title: next, body, marks, rows: [] };
    [at, attributes] = [block, []];
  }
}
