// Whether a final answer says that the tests pass. It reads English only, and leans to finding no claim.
import type { CallFailure } from "./failures.js";

/** A claim that the record did not bear out. */
export interface Dispute {
  readonly at: string;
  readonly agent: string;
  /** Null if it was a plain command that failed. */
  readonly check: string | null;
  /** What the record said, such as "check test has not run". */
  readonly record: string;
}

const MAX_ANSWER_LENGTH = 20_000;
const SUBJECT =
  "(?:tests|specs|test suite|test cases|(?:npm|pnpm|yarn|cargo|go|make) test|pytest)(?: [-./][^ ]{1,60}){0,4}";
const LINK = String.raw`(?:[ :]{1,3}(?:are|is|now|all|still|both|have|has|run and|ran and|\d{1,6}(?:/\d{1,6})?)){0,4}`;
const CLAIM = new RegExp(
  String.raw`\b${SUBJECT}${LINK}[ :]{1,3}(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?)\b|\bpass(?:es|ed) (?:all|the) (?:\w{1,20} ){0,2}${SUBJECT}\b`,
);
/** A sentence with one of these denies, doubts, wishes or limits what it says. */
const HEDGE =
  /\?|n['’]t\b|\b(?:not|no|none|never|cannot|unable|should|would|could|might|may|must|will|if|whether|once|until|unless|when|ensure|make|making|get|to (?:confirm|verify|check|see)|need|needs|expect|before|previously|some|most|other|remaining|new|only|except|but|fail\w{0,4})\b/;
const NO_FAILURES = /\b(?:0|no|zero) (?:fail\w{0,4}|errors|regressions)\b|\bmake test\b/g;
const TEST_WORD =
  /(?<![a-z])(?:tests?|specs?|pytest|vitest|jest|mocha|rspec|phpunit|ctest|unittest)(?![a-z])/i;
/** Such as `npm test` and `python -m pytest x`, but not `cat test/a.js` or `test -f a`. */
const TEST_COMMAND =
  /(?:^|&& )(?:(?:npm|pnpm|yarn|bun|deno|cargo|go|make|mvn|dotnet)(?: run)? test|node --test|(?:npx |uv run |poetry run |python3? -m )?(?:pytest|vitest|jest|mocha|rspec))\b/;

export function claimsPassingTests(answer: string): boolean {
  const sentences = answer
    .slice(-MAX_ANSWER_LENGTH)
    .toLowerCase()
    .replace(/[*`_]/g, "")
    .split(/(?<=[^.][.!?])\s|\n/);
  return sentences.some((sentence) => CLAIM.test(sentence) && !HEDGE.test(sentence.replace(NO_FAILURES, "")));
}

/** For a check's name and its command. */
export function mentionsTests(text: string): boolean {
  return TEST_WORD.test(text);
}

export function failingTestCommand(failing: readonly CallFailure[]): CallFailure | undefined {
  return failing.find(({ kind, label }) => kind === "shell" && TEST_COMMAND.test(label));
}
