import { contentOf, type JsonRecord, objectOf, textOf } from "../../../../projections/kernel/json.js";
import {
  codexEnding,
  codexResult,
  exited,
  failure,
  SUCCEEDED,
  type ToolResult,
  UNKNOWN_RESULT,
} from "../results.js";
import type { ToolUse } from "../tools.js";
import { claudeLike } from "./claude.js";
import type { Dialect } from "./dialect.js";
import { lastIn, transcriptTail } from "./transcript-tail.js";

const APPROVAL = "Implement the plan.";
const PLAN_START = "<proposed_plan>";
const PLAN_END = "</proposed_plan>";

export const codexDialect: Dialect = {
  ...claudeLike("codex", resultOf),
  lateResults,
  approvedPlan,
  // A payload's folder is the model's choice, and git would run what the settings of a repository there name.
  project: () => process.cwd(),
};

function resultOf(response: unknown, { kind, tool }: ToolUse): ToolResult {
  const { exit_code, output, isError, content } = objectOf(response);
  // A shell's response is the command's own output, with no header that could be trusted.
  if (kind === "shell" || tool === "Bash") return exited(exit_code, output) ?? UNKNOWN_RESULT;
  if (kind === "edit") return codexResult(response) ?? UNKNOWN_RESULT;
  return isError === true ? failure(contentOf(content)) : SUCCEEDED;
}

/**
 * Codex writes a command's exit code to its transcript at about the time of the hook. The next hook is sure to
 * find it.
 */
function lateResults(payload: JsonRecord, ids: readonly string[]): Map<string, ToolResult> {
  if (ids.length === 0) return new Map();
  const tail = transcriptTail(payload);
  return new Map(ids.map((id) => [id, lastIn(tail, `"${id}"`, resultIn) ?? UNKNOWN_RESULT]));
}

function resultIn(line: JsonRecord): ToolResult | null {
  const { item, ...payload } = objectOf(line.payload);
  if ("output" in payload) return codexResult(payload.output);
  return item !== undefined || payload.type === "exec_command_end"
    ? codexEnding(objectOf(item ?? payload))
    : null;
}

/** The model proposes a plan between tags, and approving it sends a fixed prompt. */
function approvedPlan(payload: JsonRecord): string | null {
  if (payload.prompt !== APPROVAL) return null;
  return lastIn(transcriptTail(payload), PLAN_END, (line) => {
    const { role, content } = objectOf(line.payload);
    const text = role === "assistant" ? contentOf(content) : "";
    const start = text.lastIndexOf(PLAN_START);
    return start === -1 ? null : textOf(text.slice(start + PLAN_START.length, text.lastIndexOf(PLAN_END)));
  });
}
