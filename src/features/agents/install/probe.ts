// Calls a hook or a server as its agent would, against a ledger that is thrown away.
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { GitCommitted } from "../../../../projections/activity/events.js";
import { parseObject } from "../../../../projections/shared/json.js";
import { listFolder } from "../../../engine/stores/file/disk.js";
import { lastingPath } from "./launcher.js";
import { WORKSPACE_FOLDER } from "./targets.js";

export interface Probe {
  /** What a command that passes has done. */
  readonly success: string;
  readonly input: string;
  /** A hook answers once its input ends. A server takes the end as a sign to stop, even in the middle of a request. */
  readonly isServer?: boolean;
  /** What went wrong, if anything did. */
  judge(answer: { readonly output: string; readonly hasFailed: boolean }, ledger: string): string | null;
}

const TIMEOUT_MS = 20_000;
const MARK = "cairn-doctor-probe";
const TOOL_EVENTS: Readonly<Record<string, string>> = { cursor: "postToolUse", gemini: "AfterTool" };

function hasRecorded(ledger: string, text: string): boolean {
  const folder = join(ledger, "activity");
  return listFolder(folder).some((chain) => readFileSync(join(folder, chain), "utf8").includes(text));
}

export function hookProbe(agent: string, root: string): Probe {
  const event = { hook_event_name: TOOL_EVENTS[agent] ?? "PostToolUse", session_id: MARK, cwd: root };
  const call = { tool_name: "Read", tool_use_id: MARK, tool_input: { file_path: MARK } };
  return {
    success: "recorded a test call",
    input: JSON.stringify({ ...event, ...call }),
    judge: ({ output }, ledger) => {
      if (!hasRecorded(ledger, MARK)) return "recorded nothing";
      return parseObject(output) === null ? "did not answer with a JSON object" : null;
    },
  };
}

export const SERVER_PROBE: Probe = {
  success: "answered",
  input: JSON.stringify({
    jsonrpc: "2.0",
    id: 1,
    method: "initialize",
    params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: MARK, version: "1" } },
  }),
  isServer: true,
  judge: ({ output }) => (output.includes('"serverInfo"') ? null : "did not answer"),
};

export const COMMIT_PROBE: Probe = {
  success: "recorded the last commit as a test",
  input: "",
  judge: (_, ledger) => (hasRecorded(ledger, GitCommitted.type) ? null : "recorded nothing"),
};

/** The gate refuses an empty ledger, and names it, before it looks at the commit or runs a check. */
export const PUSH_PROBE: Probe = {
  success: "stopped a test push",
  input: `refs/heads/${MARK} ${"1".repeat(40)} refs/heads/${MARK} ${"0".repeat(40)}`,
  judge: ({ output, hasFailed }, ledger) =>
    hasFailed && output.includes(ledger) ? null : "did not reach the gate",
};

/** What went wrong, or null if the command passed. */
export async function runProbe(
  probe: Probe,
  command: readonly string[],
  root: string,
): Promise<string | null> {
  const [program = "", ...args] = command.map((word) => word.replace(WORKSPACE_FOLDER, () => root));
  const ledger = mkdtempSync(join(tmpdir(), "cairn-doctor-"));
  const env = {
    ...process.env,
    CLAUDE_PROJECT_DIR: root,
    CURSOR_PROJECT_DIR: root,
    GEMINI_PROJECT_DIR: root,
    CAIRN_DIR: ledger,
    CAIRN_URL: undefined,
    PATH: lastingPath().join(delimiter),
  };
  try {
    return await new Promise((resolve) => {
      const options = { cwd: root, env, timeout: TIMEOUT_MS };
      const child = execFile(program, args, options, (error, output, complaint) => {
        const problem = probe.judge({ output, hasFailed: error !== null }, ledger);
        const cause = complaint.trim().split("\n")[0] || error?.message;
        resolve(problem && `${problem}${cause ? ` (${cause})` : ""}`);
      });
      child.stdin?.on("error", () => {}).write(`${probe.input}\n`);
      if (probe.isServer) child.stdout?.once("data", () => child.stdin?.end());
      else child.stdin?.end();
    });
  } finally {
    rmSync(ledger, { recursive: true, force: true });
  }
}
