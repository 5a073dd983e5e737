import { statSync } from "node:fs";
import {
  contentOf,
  type JsonRecord,
  objectOf,
  parseObject,
  textOf,
} from "../../../../projections/kernel/json.js";
import { asBuffer } from "../../../engine/log/line.js";
import { localDisk } from "../../../engine/stores/file/disk.js";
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

const TAIL_BYTES = 512 * 1024;
const LINE_FEED = 0x0a;

export const codexDialect: Dialect = { ...claudeLike("codex", resultOf), lateResults };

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
function lateResults({ transcript_path }: JsonRecord, ids: readonly string[]): Map<string, ToolResult> {
  const path = textOf(transcript_path);
  const file = path === null || ids.length === 0 ? undefined : statSync(path, { throwIfNoEntry: false });
  if (path === null || !file?.isFile()) return new Map();
  const tail = asBuffer(localDisk.readRange(path, Math.max(0, file.size - TAIL_BYTES), TAIL_BYTES));
  return new Map(ids.map((id) => [id, resultIn(tail, id)]));
}

function resultIn(tail: Buffer, id: string): ToolResult {
  const quoted = `"${id}"`;
  for (let found = tail.lastIndexOf(quoted); found > 0; ) {
    const start = tail.lastIndexOf(LINE_FEED, found) + 1;
    const line = parseObject(tail.toString("utf8", start, tail.indexOf(LINE_FEED, found)));
    const { item, ...payload } = objectOf(line?.payload);
    const result = "output" in payload ? codexResult(payload.output) : null;
    if (result !== null) return result;
    if (item !== undefined || payload.type === "exec_command_end")
      return codexEnding(objectOf(item ?? payload));
    found = start === 0 ? -1 : tail.lastIndexOf(quoted, start - 1);
  }
  return UNKNOWN_RESULT;
}
