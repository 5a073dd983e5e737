import type { JsonRecord } from "../../../../projections/kernel/json.js";
import { claudeDialect, opencode } from "./claude.js";
import { codexDialect } from "./codex.js";
import { copilot, isFromCopilot } from "./copilot.js";
import { cursor } from "./cursor.js";
import type { Dialect } from "./dialect.js";
import { gemini } from "./gemini.js";

export const DIALECTS: readonly Dialect[] = [claudeDialect, codexDialect, cursor, gemini, opencode];

/** Cursor and Copilot CLI also run the hooks that are set up for Claude Code, so the payload is checked too. */
export function dialectOf(agent: string, payload: JsonRecord): Dialect | undefined {
  if (agent === "claude" && "cursor_version" in payload) return cursor;
  if (agent === "claude" && isFromCopilot(payload)) return copilot;
  return DIALECTS.find((dialect) => dialect.agent === agent);
}
