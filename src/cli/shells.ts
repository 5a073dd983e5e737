// The commands that are not operations, since they speak another program's protocol or serve until stopped.
import type { Command } from "commander";
import { addCommonOptions, collect, parseNumber } from "./command.js";
import { withExample } from "./help.js";

export const SHELL_HELP = { setup: ["hook", "mcp"], review: ["view"] };
export const SHELLS: readonly string[] = Object.values(SHELL_HELP).flat();

export type Shell = () => Promise<void>;

export function declareShells(program: Command, run: (shell: Shell) => void): void {
  const hook = withExample(program.command("hook"), "cairn hook claude < payload.json")
    .description("Record what an agent reports on standard input, and answer it. Always exits 0")
    .argument("<agent>", "claude, codex, cursor, gemini, opencode or git")
    .option("--user", "start no ledger outside a git repository")
    .action((agent) => run(async () => (await import("./hook.js")).hook(agent, hook.optsWithGlobals())));
  const mcp = withExample(program.command("mcp"), "cairn mcp --tool message --tool log")
    .description("Serve the ledger to an MCP client, over standard input and output or HTTP")
    .option("--tool <name>", "also offer this operation, this group, or all (repeatable)", collect)
    .option("--http", "serve Streamable HTTP on 127.0.0.1")
    .option("--port <number>", "the port for HTTP (default: 7339; 0 picks a free one)", parseNumber)
    .option("--token <text>", "the bearer token (default: CAIRN_MCP_TOKEN, else a new one)")
    .option("--no-token", "let every program on this machine in")
    .action(() => run(async () => (await import("./mcp.js")).mcp(mcp.optsWithGlobals())));
  const view = withExample(program.command("view"), "cairn view --dir ledger.cairn")
    .description("Serve a live, read-only page of the ledger to this machine's browser")
    .option("--port <number>", "the port on 127.0.0.1 (default: any free one)", parseNumber)
    .action(() => run(async () => (await import("./view.js")).view(view.optsWithGlobals())));
  for (const command of [hook, mcp, view]) addCommonOptions(command);
}
