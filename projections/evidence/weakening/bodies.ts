// What the body of a test still checks.

import type { DeclaredTest } from "./declared.js";
import { languageOf } from "./files.js";
import { functionEnds, inside, past, spelling, type Tokens, textAt } from "./tokens.js";

const ASSERTION = /^(?:_?(?:debug_)?assert\w*|expect(?!ed)\w*|should|raises|warns|panic|throw|raise)$/;
const LITERAL = /^(?:["\d].*|[Tt]rue|[Ff]alse|null|None|t|\W+)$/s;
const SKIP_CALL = /^(?:skip|skipTest|SkipTest|Skip|Skipf|SkipNow|todo|xfail|importorskip)$/;
const HARMLESS_CALL =
  /^(?:function|async|func|if|for|catch|log|warn|error|print|println|Logf?|Println|done|suppress|Ok|to[A-Z]\w*)$/;

export function isAssertionWord(text: string): boolean {
  return ASSERTION.test(text) || /^(?:expected\w*|to[A-Z]\w*|\w*[eE]qual|Errorf?|Fatalf?)$/.test(text);
}

/** The place after the block or statement that starts here. */
function endOfBlock(body: Tokens, at: number, isPython: boolean): number {
  if (!isPython) return past(body, textAt(body, at + 1) === "(" ? past(body, at + 1) : at + 1);
  const margin = body[at]?.indent ?? 0;
  let end = at + 1;
  while (end < body.length && (body[end]?.indent === -1 || (body[end]?.indent ?? 0) > Math.max(margin, 0)))
    end = past(body, end);
  return end;
}

/** Where the assertions are that can fail the test: not those on constants, in dead code or caught. */
function assertionsIn({ body, file }: DeclaredTest): number[] {
  const isPython = languageOf(file) === "python";
  const places: number[] = [];
  for (let at = 0; at < body.length; at++) {
    const text = textAt(body, at);
    if (
      text === "with" &&
      /suppress (?:AssertionError|(?:Base)?Exception)/.test(spelling(body.slice(at, at + 6)))
    )
      at = endOfBlock(body, at, isPython) - 1;
    if (text === "try" || text === "if") {
      const condition = textAt(body, at + 1) === "(" ? at + 2 : at + 1;
      const isDead = /^(?:[Ff]alse|0)[):{]$/.test(textAt(body, condition) + textAt(body, condition + 1));
      const block = isPython || condition > at + 1 ? at : at + 1;
      if (isDead) at = endOfBlock(body, block, isPython) - 1;
      else if (text === "try" && isSwallowed(body, endOfBlock(body, at, isPython), isPython))
        at = endOfBlock(body, at, isPython) - 1;
      continue;
    }
    const isMethod = /^(?:t|require)\.$/.test(text + textAt(body, at + 1));
    if (
      !ASSERTION.test(text) &&
      !(isMethod && !/^(?:Log|Skip|Run|Par|Help|pass|log)/.test(textAt(body, at + 2)))
    )
      continue;
    let call = at + 1;
    while (/^[.!]$/.test(textAt(body, call))) call += textAt(body, call) === "." ? 2 : 1;
    const isStatement = isPython && text === "assert";
    const subject = isStatement ? body.slice(call, endOfBlock(body, at, true)) : inside(body, call);
    const isConstant =
      (subject.length > 0 && subject.every((token) => LITERAL.test(token.text))) ||
      (isStatement && spelling(subject.slice(-2)) === "or True");
    if (!isConstant || /^(?:Error|Fatal|[fF]ail)|^panic/.test(textAt(body, call - 1)) || text === "panic")
      places.push(at);
    at = isStatement ? call + subject.length - 1 : past(body, call) - 1;
  }
  return places;
}

function isSwallowed(body: Tokens, at: number, isPython: boolean): boolean {
  if (!/^(?:catch|except)$/.test(textAt(body, at))) return false;
  if (isPython && !/^(?::|AssertionError|Exception|BaseException)$/.test(textAt(body, at + 1))) return false;
  const handler = body.slice(at, endOfBlock(body, at, isPython));
  return !handler.some(({ text }) => ASSERTION.test(text) || /^(?:t|fail|done|reject)$/.test(text));
}

function callsIn({ body }: DeclaredTest): string[] {
  return body
    .filter(
      ({ text }, at) => /^\w/.test(text) && /^(?:\(|!\()/.test(textAt(body, at + 1) + textAt(body, at + 2)),
    )
    .map(({ text }) => text)
    .filter((text) => !HARMLESS_CALL.test(text) && !isAssertionWord(text) && !/^(?:ok|pass|is)$/.test(text));
}

/** A call that is new may be a helper that the assertions moved into. */
export function isEmptied(before: DeclaredTest, after: DeclaredTest): boolean {
  if (assertionsIn(after).length > 0) return false;
  const [known, calls] = [new Set(callsIn(before)), callsIn(after)];
  if (assertionsIn(before).length === 0) return known.size > 0 && calls.length === 0;
  return calls.every((call) => known.has(call));
}

export function skipCalls({ body }: DeclaredTest): number {
  // A callback may give the runner's context any name.
  const context = body.slice(0, 4).find(({ text }) => !/^(?:async|function|\()$/.test(text))?.text;
  const isOnRunner = (at: number): boolean =>
    textAt(body, at - 1) !== "." ||
    textAt(body, at - 2) === context ||
    /^(?:[tbf]|this|self|ctx|context|test|pytest|unittest)$/.test(textAt(body, at - 2));
  return body.filter(({ text }, at) => SKIP_CALL.test(text) && textAt(body, at + 1) === "(" && isOnRunner(at))
    .length;
}

/** The ways out of a test that come before its first assertion, or without a condition before its last. */
export function earlyExits(test: DeclaredTest): number {
  const { body } = test;
  const assertions = assertionsIn(test);
  const [first = body.length, last = body.length - 3] = [assertions[0], assertions.at(-1)];
  const ends = functionEnds(body);
  const margin = body.find(({ indent }) => indent !== -1)?.indent;
  return body.filter(({ text, indent }, at) => {
    if ((text !== "return" && text !== "continue") || at >= last) return false;
    if (indent !== -1 && indent === margin && textAt(body, at - 1) !== ")")
      return at + 1 !== last || body[last]?.indent !== -1;
    const isBare = /^(?:[;}]|done|Ok)$/.test(textAt(body, at + 1)) || body[at + 1]?.indent !== -1;
    // A return from a callback, such as a mock server's, does not end the test.
    return isBare && at < first && (ends[at] ?? 0) >= first;
  }).length;
}
