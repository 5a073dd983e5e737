import { mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { GitCommitted } from "../../../../projections/activity/events.js";
import { parseObject } from "../../../../projections/kernel/json.js";
import { localDisk } from "../../../engine/stores/file/disk.js";
import { runProcess } from "../../../platform/process.js";
import { agentPath } from "./launcher.js";
import { WORKSPACE_FOLDER } from "./targets.js";

export interface Probe {
  /** What a command that passes has done. */
  readonly success: string;
  readonly input: string;
  /** A hook answers when its input ends. A server's input must stay open, or it stops in the middle of a request. */
  readonly isServer?: boolean;
  /** What went wrong, if anything did. */
  judge(answer: { readonly output: string; readonly hasFailed: boolean }, ledger: string): string | null;
}

const TIMEOUT_MS = 20_000;
const MARK = "cairn-doctor-probe";
const TOOL_EVENTS: Readonly<Record<string, string>> = { cursor: "postToolUse", gemini: "AfterTool" };

function hasRecorded(ledger: string, text: string): boolean {
  const folder = join(ledger, "activity");
  return localDisk
    .listFolder(folder)
    .some((chain) => readFileSync(join(folder, chain), "utf8").includes(text));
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
  command: string | readonly string[],
  root: string,
): Promise<string | null> {
  const shell = typeof command === "string";
  const args = shell ? [command] : command.map((arg) => arg.replace(WORKSPACE_FOLDER, () => root));
  const ledger = mkdtempSync(join(tmpdir(), "cairn-doctor-"));
  const env = {
    CLAUDE_PROJECT_DIR: root,
    CURSOR_PROJECT_DIR: root,
    GEMINI_PROJECT_DIR: root,
    CAIRN_DIR: ledger,
    CAIRN_URL: undefined,
    PATH: agentPath().join(delimiter),
  };
  try {
    const request = {
      cwd: root,
      env,
      shell,
      timeout: TIMEOUT_MS,
      input: `${probe.input}\n`,
      awaitsAnswer: probe.isServer,
    };
    const { stdout, stderr, failure } = await runProcess(args, request);
    const problem = probe.judge({ output: stdout.toString(), hasFailed: failure !== null }, ledger);
    const [cause] = (failure ?? stderr).split("\n");
    return problem && `${problem}${cause ? ` (${cause})` : ""}`;
  } finally {
    localDisk.remove(ledger);
  }
}
