// What each agent needs, and where it keeps it.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { JsonRecord } from "../../../../projections/kernel/json.js";
import { findRepository, locateLedger } from "../../../engine/locate.js";
import { codexSandboxPiece, codexServerPiece } from "./codex-pieces.js";
import { gitHookPieces } from "./git-hooks.js";
import { instructionsPiece } from "./instructions.js";
import { hooksPiece, serverPiece } from "./json-pieces.js";
import { CLAUDE_TOP, directCommand, findLauncher, GIT_TOP, hookCommand, type Launcher } from "./launcher.js";

import { opencodePlugin } from "./opencode-plugin.js";
import type { Piece } from "./piece.js";
import type { InstallSite, InstallTarget } from "./target.js";
import { filePiece } from "./text-pieces.js";

/** Long enough to rebuild a lost cache, which a hook that is killed would never finish. */
const TIMEOUT_SECONDS = 60;
const OPENCODE_SCHEMA = "https://opencode.ai/config.json";
const CHECK_TIMEOUT_MS = 60 * 60 * 1000;
// biome-ignore lint/suspicious/noTemplateCurlyInString: the editor fills it in.
export const WORKSPACE_FOLDER = "${workspaceFolder}";

function hookArgs(agent: string, { root }: InstallSite): string {
  return `hook ${agent}${root === null ? " --user" : ""}`;
}

/** The layout of hooks that Claude Code, Codex and Gemini CLI share. `matchers` are by event, and "" matches all. */
function groupedHooks(
  path: string,
  command: string,
  handler: JsonRecord,
  matchers: Record<string, string>,
): Piece {
  const hooks = [{ type: "command", command, ...handler }];
  const groups = Object.entries(matchers).map(([event, matcher]) => [
    event,
    matcher ? { matcher, hooks } : { hooks },
  ]);
  return hooksPiece(path, command, Object.fromEntries(groups));
}

function mcpServerPiece(
  path: string,
  { launcher }: InstallSite,
  key = "mcpServers",
  top = "",
  more: JsonRecord = {},
): Piece {
  const args = directCommand(launcher, ["mcp"], top);
  return serverPiece(path, key, args, { command: args[0], args: args.slice(1), ...more });
}

export const TARGETS: readonly InstallTarget[] = [
  {
    name: "claude",
    folder: ".claude",
    home: () => process.env.CLAUDE_CONFIG_DIR,
    signs: ["CLAUDE.md"],
    afterwards: "Claude Code asks once whether to use the MCP server.",
    pieces: (site, own) => {
      const { root, launcher } = site;
      const command = hookCommand(launcher, hookArgs("claude", site), CLAUDE_TOP);
      const memory = [...(root === null ? [] : [root]), own].map((folder) => join(folder, "CLAUDE.md"));
      const matchers = {
        SessionStart: "",
        UserPromptSubmit: "",
        PreToolUse: "Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit",
        PostToolUse: "",
        PostToolUseFailure: "",
        Stop: "",
      };
      return [
        groupedHooks(join(own, "settings.json"), command, { timeout: TIMEOUT_SECONDS }, matchers),
        mcpServerPiece(
          root ? join(root, ".mcp.json") : join(process.env.CLAUDE_CONFIG_DIR || homedir(), ".claude.json"),
          site,
        ),
        instructionsPiece(memory, memory[0] as string, root !== null),
      ];
    },
  },
  {
    name: "codex",
    folder: ".codex",
    home: () => process.env.CODEX_HOME,
    afterwards: "Codex runs no hook until you trust the project, and the hooks with /hooks.",
    caution: (site) => {
      if (site.root === null)
        return "For Codex's sandbox to write to a project's ledger, run there: cairn install codex";
      return outsideSandbox(site).is === "local"
        ? "Codex runs hooks outside its sandbox, and the agent can edit this project's copy of Cairn. To close that way out, install cairnlog globally and run: cairn install codex --repair"
        : null;
    },
    pieces: (site, own) => {
      const { root } = site;
      const launcher = outsideSandbox(site);
      const command = hookCommand(launcher, hookArgs("codex", site), GIT_TOP);
      const config = join(own, "config.toml");
      const files = ["AGENTS.override.md", "AGENTS.md"].map((name) => join(root ?? own, name));
      const matchers = {
        SessionStart: "",
        UserPromptSubmit: "",
        PreToolUse: "Bash|apply_patch",
        PostToolUse: "",
        Stop: "",
      };
      return [
        groupedHooks(join(own, "hooks.json"), command, { timeout: TIMEOUT_SECONDS }, matchers),
        codexServerPiece(config, directCommand(launcher, ["mcp"], GIT_TOP)),
        ...(root !== null && findRepository(root)
          ? [codexSandboxPiece(config, locateLedger(root).home)]
          : []),
        instructionsPiece(files, files[1] as string),
      ];
    },
  },
  {
    name: "cursor",
    folder: ".cursor",
    signs: [".cursorrules"],
    afterwards: "Cursor runs a project's hooks only in a trusted workspace.",
    pieces: (site, own) => {
      const command = (fallback?: string): string =>
        hookCommand(site.launcher, hookArgs("cursor", site), "", fallback);
      const events =
        "sessionStart beforeSubmitPrompt postToolUse postToolUseFailure afterAgentResponse preCompact stop";
      const entries = Object.fromEntries<JsonRecord>(
        events.split(" ").map((event) => [event, { command: command(), timeout: TIMEOUT_SECONDS }]),
      );
      entries.preToolUse = {
        command: command('{"permission":"allow"}'),
        timeout: TIMEOUT_SECONDS,
        matcher: "Shell|Write|Delete",
      };
      // Cursor does not say which folder it starts a server in.
      const env = { CAIRN_PROJECT_DIR: WORKSPACE_FOLDER };
      return [
        hooksPiece(join(own, "hooks.json"), command(), entries, 1),
        mcpServerPiece(join(own, "mcp.json"), site, "mcpServers", `${WORKSPACE_FOLDER}/`, { env }),
        ...(site.root === null ? [] : [sharedInstructions(site.root)]),
      ];
    },
  },
  {
    name: "gemini",
    folder: ".gemini",
    signs: ["GEMINI.md"],
    afterwards: "Gemini CLI runs a project's hooks only in a trusted folder.",
    pieces: (site, own) => {
      // Gemini CLI expands variables in its settings before a shell sees them, so the command has none.
      const command = hookCommand(site.launcher, hookArgs("gemini", site), "");
      const [settings, memory] = [join(own, "settings.json"), join(site.root ?? own, "GEMINI.md")];
      const matchers = {
        SessionStart: "",
        BeforeAgent: "",
        BeforeTool: "run_shell_command|write_file|replace",
        AfterTool: ".*",
        AfterAgent: "",
        PreCompress: "manual",
      };
      return [
        groupedHooks(settings, command, { name: "cairn", timeout: TIMEOUT_SECONDS * 1000 }, matchers),
        mcpServerPiece(settings, site),
        instructionsPiece([memory], memory),
      ];
    },
  },
  {
    name: "opencode",
    folder: ".opencode",
    home: () => join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode"),
    signs: ["opencode.json", "opencode.jsonc"],
    pieces: (site, own) => {
      const { root, launcher } = site;
      const hook = directCommand(launcher, hookArgs("opencode", site).split(" "), GIT_TOP);
      const command = directCommand(launcher, ["mcp"], GIT_TOP);
      const config = join(root ?? own, "opencode.json");
      return [
        filePiece(join(own, "plugins/cairn.js"), hook, opencodePlugin(hook)),
        serverPiece(
          existsSync(`${config}c`) ? `${config}c` : config,
          "mcp",
          command,
          {
            type: "local",
            command,
          },
          OPENCODE_SCHEMA,
        ),
        sharedInstructions(root ?? own),
      ];
    },
  },
  {
    name: "vscode",
    folder: ".vscode",
    home: () => process.env.COPILOT_HOME || join(homedir(), ".copilot"),
    pieces: (site, own) => [
      site.root === null
        ? mcpServerPiece(join(own, "mcp-config.json"), site)
        : mcpServerPiece(join(own, "mcp.json"), site, "servers", `${WORKSPACE_FOLDER}/`, { type: "stdio" }),
    ],
  },
  {
    name: "kimi",
    folder: ".kimi-code",
    home: () => process.env.KIMI_CODE_HOME,
    // It asks for no progress, and would end a check after a minute.
    pieces: (site, own) => [
      mcpServerPiece(join(own, "mcp.json"), site, "mcpServers", "", { toolTimeoutMs: CHECK_TIMEOUT_MS }),
    ],
  },
  {
    name: "continue",
    folder: ".continue",
    pieces: (site, own) => [mcpServerPiece(join(own, "mcpServers/cairn.json"), site)],
  },
  {
    name: "git",
    folder: ".git",
    afterwards: "Git now stops a push until its checks have passed on that content, with: cairn check",
    pieces: ({ gitHooks, launcher }) => (gitHooks ? gitHookPieces(gitHooks, launcher) : []),
  },
];

/** A global copy is preferred to the project's, which the sandbox may write to. */
function outsideSandbox({ root, launcher }: InstallSite): Launcher {
  const isGlobalToo = launcher.is === "local" && findLauncher(root ?? ".", null).is === "global";
  return isGlobalToo ? { ...launcher, is: "global" } : launcher;
}

/** A new AGENTS.md would hide a CLAUDE.md from OpenCode. */
function sharedInstructions(folder: string): Piece {
  const files = ["AGENTS.md", "CLAUDE.md"].map((name) => join(folder, name));
  return instructionsPiece(files, files[0] as string);
}
