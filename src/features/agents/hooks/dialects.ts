import type { JsonRecord } from "../../../../projections/kernel/json.js";
import { claude, opencode } from "./claude.js";
import { codex } from "./codex.js";
import { cursor } from "./cursor.js";
import type { Dialect } from "./dialect.js";
import { gemini } from "./gemini.js";

export const DIALECTS: readonly Dialect[] = [claude, codex, cursor, gemini, opencode];

/** Cursor also runs the hooks that are set up for Claude Code, so the payload is checked too. */
export function dialectOf(agent: string, payload: JsonRecord): Dialect | undefined {
  if (agent === "claude" && "cursor_version" in payload) return cursor;
  return DIALECTS.find((dialect) => dialect.agent === agent);
}
