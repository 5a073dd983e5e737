import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { CairnError, type ErrorCode } from "./errors.js";

/** Parses JSON as people write it, with comments and trailing commas. An error names the line and column. */
export function parseJsonText(text: string, code: ErrorCode, subject: string): unknown {
  const errors: ParseError[] = [];
  let value: unknown;
  try {
    value = parse(text, errors, { allowTrailingComma: true });
  } catch (cause) {
    throw new CairnError(code, `${subject} is nested too deeply.`, "Flatten it.", cause);
  }
  const [error] = errors;
  if (error === undefined) return value;
  const lines = text.slice(0, error.offset).split("\n");
  const problem = printParseErrorCode(error.error)
    .replace(/\B[A-Z]/g, " $&")
    .toLowerCase();
  const place = `line ${lines.length}, column ${(lines.at(-1) as string).length + 1}`;
  throw new CairnError(code, `${subject} is not valid JSON at ${place}: ${problem}.`, "Correct it there.");
}
