// How a call ended. Only what the agent itself wrote counts: a command can print "Exit code: 0" too.
import type { CallOutcome } from "../../../projections/activity/events.js";
import {
  contentOf,
  integerOf,
  isObject,
  type JsonRecord,
  objectOf,
  parseObject,
  textOf,
} from "../../../projections/kernel/json.js";

export interface ToolResult {
  readonly outcome: CallOutcome;
  readonly exitCode: number | null;
  /** Only a check's is stored. Of any other failure, a digest is. */
  readonly output: string;
  /** The agent reports a success, but the status may not have been 0, as after `grep` or in a summarised output. */
  readonly mayHideStatus?: boolean;
}

export const SUCCEEDED: ToolResult = { outcome: "ok", exitCode: null, output: "" };
export const UNKNOWN_RESULT: ToolResult = { outcome: "unknown", exitCode: null, output: "" };

export function failure(output: string, exitCode: number | null = null): ToolResult {
  return { outcome: "failed", exitCode, output };
}

/** Null unless the code is a number. */
export function exited(code: unknown, output: unknown): ToolResult | null {
  const exitCode = integerOf(code);
  if (exitCode === null) return null;
  return { outcome: exitCode === 0 ? "ok" : "failed", exitCode, output: contentOf(output) };
}

/** The number that a pattern's first group finds. */
export function numberIn(text: string, pattern: RegExp): number | null {
  return integerOf(Number(pattern.exec(text)?.[1]));
}

export function claudeFailure(error: unknown): ToolResult {
  const text = contentOf(error);
  return failure(text, numberIn(text, /^(?:Error: )?Exit code (\d+)/));
}

/** A response that is not an error may still be of a command that goes on, or was cut short. */
export function claudeSuccess(response: unknown): ToolResult {
  const { backgroundTaskId, interrupted, stdout, stderr, returnCodeInterpretation } = objectOf(response);
  if (textOf(backgroundTaskId) !== null || interrupted === true) return UNKNOWN_RESULT;
  const output = [stdout, stderr].flatMap((stream) => textOf(stream) ?? []).join("\n");
  return { ...SUCCEEDED, output, mayHideStatus: textOf(returnCodeInterpretation) !== null };
}

const CODEX_REFUSAL = /^(?:Script|write_stdin|exec_command|apply_patch verification) failed/;

/** What Codex wrote before the command's own output. */
export function codexHeader(text: string): string {
  const end = text.search(/(?:^|\n)Output:\r?(?:\n|$)/);
  return end === -1 ? text : text.slice(0, end);
}

export function codexOutput(output: unknown): string {
  return contentOf(isObject(output) ? (output.content ?? output.output ?? output) : output);
}

/** Null if the output says nothing of how the call ended. */
export function codexResult(output: unknown): ToolResult | null {
  const text = codexOutput(output);
  const json = isObject(output) && "metadata" in output ? output : parseObject(text);
  const header = codexHeader(text);
  const code = numberIn(header, /^(?:Exit code:|Process exited with code) (-?\d+)\r?$/m);
  return (
    exited(objectOf(json?.metadata).exit_code, json?.output) ??
    exited(code, text.slice(header.length)) ??
    (CODEX_REFUSAL.test(text) ? failure(text) : null)
  );
}

/** The result of a command or a patch, from an event or an item in a Codex transcript. */
export function codexEnding({ exit_code, aggregated_output, status, success }: JsonRecord): ToolResult {
  const byExitCode = exited(exit_code, aggregated_output);
  if (byExitCode !== null) return byExitCode;
  if (success === false || status === "failed" || status === "declined") return failure("");
  return success === true || status === "completed" ? SUCCEEDED : UNKNOWN_RESULT;
}
