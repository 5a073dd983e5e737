// Calls a hook or a server as its agent would, against a ledger that is thrown away.
import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, join } from "node:path";
import { parseObject } from "../loose.js";
import { WORKSPACE_FOLDER } from "./targets.js";

const TIMEOUT_MS = 20_000;
const MARK = "cairn-doctor-probe";
const TOOL_EVENTS: Readonly<Record<string, string>> = { cursor: "postToolUse", gemini: "AfterTool" };

/** What went wrong, or null if the hook recorded the call and gave an answer that the agent can read. */
export function probeHook(agent: string, command: readonly string[], root: string): Promise<string | null> {
  const call = { tool_name: "Read", tool_use_id: MARK, tool_input: { file_path: MARK } };
  const payload = {
    hook_event_name: TOOL_EVENTS[agent] ?? "PostToolUse",
    session_id: MARK,
    cwd: root,
    ...call,
  };
  return probe(command, root, payload, (output, ledger) => {
    const folder = join(ledger, "activity");
    const chains = existsSync(folder) ? readdirSync(folder) : [];
    if (!chains.some((chain) => readFileSync(join(folder, chain), "utf8").includes(MARK)))
      return "recorded nothing";
    return parseObject(output) === null ? "did not answer with a JSON object" : null;
  });
}

export function probeServer(command: readonly string[], root: string): Promise<string | null> {
  const params = {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: MARK, version: "1" },
  };
  const request = { jsonrpc: "2.0", id: 1, method: "initialize", params };
  return probe(command, root, request, (output) =>
    output.includes('"serverInfo"') ? null : "did not answer",
  );
}

async function probe(
  command: readonly string[],
  root: string,
  input: object,
  judge: (output: string, ledger: string) => string | null,
): Promise<string | null> {
  const [program = "", ...args] = command.map((word) => word.replace(WORKSPACE_FOLDER, () => root));
  const ledger = mkdtempSync(join(tmpdir(), "cairn-doctor-"));
  // An agent does not have the folders that npm and npx put on the path.
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => basename(folder) !== ".bin");
  const projects = { CLAUDE_PROJECT_DIR: root, CURSOR_PROJECT_DIR: root, GEMINI_PROJECT_DIR: root };
  const env = { ...process.env, ...projects, CAIRN_DIR: ledger, PATH: folders.join(delimiter) };
  try {
    return await new Promise((resolve) => {
      const child = execFile(
        program,
        args,
        { cwd: root, env, timeout: TIMEOUT_MS },
        (error, output, complaint) => {
          const problem = judge(output, ledger);
          const cause = complaint.trim().split("\n")[0] || error?.message;
          resolve(problem && `${problem}${cause ? ` (${cause})` : ""}`);
        },
      );
      child.stdin?.on("error", () => {}).write(`${JSON.stringify(input)}\n`);
      // A hook answers once its input ends. A server takes the end as a sign to stop, even in the middle of a request.
      if ("jsonrpc" in input) child.stdout?.once("data", () => child.stdin?.end());
      else child.stdin?.end();
    });
  } finally {
    rmSync(ledger, { recursive: true, force: true });
  }
}
