import { type Node, type ParseError, parse, parseTree, printParseErrorCode, visit } from "jsonc-parser";
import { CairnError, type ErrorCode } from "../kernel/errors.js";
import { clip } from "../kernel/text.js";

const LENIENT = { allowTrailingComma: true };

/** Hints for mistakes in pasted text, matched against the token where the parser stops. */
const COMMON_MISTAKES: readonly (readonly [RegExp, string])[] = [
  [/^`/, "Remove the code fence."],
  [/^['‘’“”„]/, 'Use straight double quotes: ".'],
  [/^#/, "Begin a comment with //."],
  [/^[\p{Zs}\p{Cf}]/u, "Remove the invisible character there, such as a no-break space."],
  [/^"(?:[^\\]|\\.)*\\(?![\\"/bfnrt]|u[\da-fA-F]{4})/, "Write each backslash twice."],
];

/** Parses JSON as people write it, with comments and trailing commas. An error names the line and column. */
export function parseJsonText(text: string, code: ErrorCode, subject: string): unknown {
  const value = checked(parse, text, code, subject);
  // The later of two equal keys would hide the first, and with it perhaps a required check.
  const open: Set<string>[] = [];
  visit(text, {
    onObjectBegin: () => void open.push(new Set()),
    onObjectEnd: () => void open.pop(),
    onObjectProperty: (key, offset) => {
      const keys = open.at(-1) as Set<string>;
      if (keys.has(key)) {
        const problem = `${subject} has the key "${clip(key, 80)}" twice, at ${placeOf(text, offset)}.`;
        throw new CairnError(code, problem, "Make the two into one.");
      }
      keys.add(key);
    },
  });
  return value;
}

/** For editing the text. It allows duplicate keys, since an edit may not touch them. */
export function parseJsonTree(text: string, code: ErrorCode, subject: string): Node {
  return checked(parseTree, text, code, subject) as Node;
}

function checked(parser: typeof parse, text: string, code: ErrorCode, subject: string): unknown {
  if (text.trim() === "")
    throw new CairnError(code, `${subject} is not valid JSON: it is empty.`, "Fill it in, or remove it.");
  const errors: ParseError[] = [];
  let value: unknown;
  try {
    value = parser(text, errors, LENIENT);
  } catch (cause) {
    throw new CairnError(code, `${subject} is nested too deeply.`, "Flatten it.", cause);
  }
  if (errors[0] === undefined) return value;
  const { error, offset, length } = errors[0];
  const problem = printParseErrorCode(error)
    .replace(/\B[A-Z]/g, " $&")
    .toLowerCase();
  const token = text.slice(offset, offset + Math.min(length, 1000));
  const hint = COMMON_MISTAKES.find(([mistake]) => mistake.test(token))?.[1] ?? "Correct it there.";
  throw new CairnError(code, `${subject} is not valid JSON at ${placeOf(text, offset)}: ${problem}.`, hint);
}

function placeOf(text: string, offset: number): string {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return `line ${lines.length}, column ${(lines.at(-1) as string).length + 1}`;
}
