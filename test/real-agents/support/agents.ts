// How each agent is started against the scripted model, and how its model calls its tools.
import { join } from "node:path";
import type { Step } from "./model.js";

export const PORT = 8400;
export const PROGRAMS = join(import.meta.dirname, "../node_modules/.bin");
const MODEL = `http://127.0.0.1:${PORT}`;
const FULL = 990_000;
const KEY = "made-up";

export interface Agent {
  readonly name: string;
  /** The name for `cairn install`, if that is another. */
  readonly target?: string;
  readonly env: Record<string, string>;
  /** The user's settings, by their paths in the home folder. */
  home(trusted: readonly string[]): Record<string, unknown>;
  args(prompt: string, resumes: boolean): string[];
  shell(command: string): Step;
  write(path: string, content: string): Step;
  /** One finished to-do, and one in progress. */
  todos(done: string, active: string): Step[];
  /** Has a sub-agent take a step, and waits for it. */
  delegate(prompt: string, step: Step): Step[];
  /** The steps after which the agent has compacted its context. */
  readonly compaction: Step[];
}

const listOf = (field, done, active, more = {}) => [
  { [field]: done, status: "completed", ...more },
  { [field]: active, status: "in_progress", ...more },
];

const delegation = (tool, input, delegates, step): Step[] => [
  { tool, input, delegates },
  { ...step, isSubagent: true },
  { text: "The helper is done.", isSubagent: true },
];

export const claude: Agent = {
  name: "claude",
  env: {
    ANTHROPIC_API_KEY: KEY,
    ANTHROPIC_BASE_URL: MODEL,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_ENABLE_TASKS: "1",
    CLAUDE_CODE_ENABLE_TODO_TOOLS: "1",
    DISABLE_AUTOUPDATER: "1",
    ENABLE_TOOL_SEARCH: "false",
  },
  home: () => ({}),
  args: (prompt, resumes) => [
    "-p",
    prompt,
    ...(resumes ? ["--continue"] : []),
    "--allowedTools",
    "Bash,Write,mcp__cairn",
  ],
  shell: (command) => ({ tool: "/Bash", input: { command } }),
  write: (file_path, content) => ({ tool: "/Write", input: { file_path, content } }),
  todos: (done, active) => [
    ...[done, active].map((subject) => ({ tool: "/TaskCreate", input: { subject, description: subject } })),
    { tool: "/TaskUpdate", input: { taskId: "1", status: "completed" } },
    { tool: "/TaskUpdate", input: { taskId: "2", status: "in_progress" } },
  ],
  delegate: (prompt, step) =>
    delegation(
      "/Agent",
      { description: "Help", prompt, subagent_type: "general-purpose", run_in_background: false },
      prompt,
      step,
    ),
  compaction: [
    { tool: "/Bash", input: { command: "true" }, tokens: FULL },
    { text: "<summary>The work goes on.</summary>" },
  ],
};

export const codex: Agent = {
  name: "codex",
  env: {},
  home: (trusted) => ({
    ".codex/config.toml": [
      'model = "scripted"',
      'model_provider = "scripted"',
      "model_auto_compact_token_limit = 150000",
      "check_for_update_on_startup = false",
      "analytics.enabled = false",
      "features = { plugins = false, apps = false }",
      "tools.update_plan.enabled = true",
      `model_providers.scripted = { name = "scripted", base_url = "${MODEL}/v1", wire_api = "responses" }`,
      ...trusted.map((folder) => `projects."${folder}".trust_level = "trusted"`),
    ].join("\n"),
  }),
  // The second flag stands for the user's `/hooks`. The sandbox stays on.
  args: (prompt, resumes) => [
    ...["exec", "--sandbox", "workspace-write", "--dangerously-bypass-hook-trust"],
    ...(resumes ? ["resume", "--last"] : []),
    prompt,
  ],
  shell: (cmd) => ({ tool: "/exec_command", input: { cmd, yield_time_ms: 30_000 } }),
  write: (path, content) =>
    codex.shell(
      `apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${path}\n${content.trimEnd().replace(/^/gm, "+")}\n*** End Patch\nEND`,
    ),
  todos: (done, active) => [{ tool: "/update_plan", input: { plan: listOf("step", done, active) } }],
  delegate: (message, step) => [
    ...delegation("/spawn_agent", { message }, message, step),
    {
      tool: "/wait_agent",
      input: { targets: ["$text"], timeout_ms: 120_000 },
      finds: '"agent_id":"([^"]+)"',
    },
  ],
  compaction: [{ tool: "/exec_command", input: { cmd: "true" }, tokens: FULL }],
};

export const gemini: Agent = {
  name: "gemini",
  env: { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: MODEL, GEMINI_CLI_NO_RELAUNCH: "true" },
  home: (trusted) => ({
    ".gemini/settings.json": {
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      security: { auth: { selectedType: "gemini-api-key" } },
    },
    ".gemini/trustedFolders.json": Object.fromEntries(trusted.map((folder) => [folder, "TRUST_FOLDER"])),
  }),
  args: (prompt, resumes) => [
    "-p",
    prompt,
    "--yolo",
    "-m",
    "gemini-2.5-pro",
    ...(resumes ? ["--resume", "latest"] : []),
  ],
  shell: (command) => ({ tool: "/run_shell_command", input: { command } }),
  write: (file_path, content) => ({ tool: "/write_file", input: { file_path, content } }),
  todos: (done, active) => [{ tool: "/write_todos", input: { todos: listOf("description", done, active) } }],
  delegate: (prompt, step) => delegation("/invoke_agent", { agent_name: "generalist", prompt }, prompt, step),
  // It does not say when it compacts.
  compaction: [],
};

export const opencode: Agent = {
  name: "opencode",
  env: {
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
  },
  home: () => ({
    ".config/opencode/opencode.json": {
      autoupdate: false,
      share: "disabled",
      model: "anthropic/claude-sonnet-4-5",
      provider: { anthropic: { options: { apiKey: KEY, baseURL: `${MODEL}/v1` } } },
    },
  }),
  args: (prompt, resumes) => ["run", ...(resumes ? ["--continue"] : []), prompt],
  shell: (command) => ({ tool: "/bash", input: { command, description: "Run it" } }),
  write: (filePath, content) => ({ tool: "/write", input: { filePath, content } }),
  todos: (done, active) => [
    { tool: "/todowrite", input: { todos: listOf("content", done, active, { priority: "high" }) } },
  ],
  delegate: (prompt, step) =>
    delegation("/task", { description: "Help", prompt, subagent_type: "general" }, prompt, step),
  compaction: [{ tool: "/bash", input: { command: "true", description: "Run it" }, tokens: FULL }],
};

export const copilot: Agent = {
  name: "copilot",
  target: "claude",
  env: {
    COPILOT_AUTO_UPDATE: "false",
    COPILOT_MODEL: "claude-sonnet-4.5",
    COPILOT_OFFLINE: "true",
    COPILOT_PROVIDER_API_KEY: KEY,
    COPILOT_PROVIDER_BASE_URL: MODEL,
    COPILOT_PROVIDER_TYPE: "anthropic",
  },
  home: (trusted) => ({ ".copilot/config.json": { trustedFolders: trusted } }),
  args: (prompt, resumes) => ["-p", prompt, "--allow-all-tools", ...(resumes ? ["--continue"] : [])],
  shell: (command) => ({ tool: "/bash", input: { command, description: "Run it" } }),
  write: (path, file_text) => ({ tool: "/create", input: { path, file_text } }),
  // Its to-dos are rows in a database, and it gives no brief after a compaction.
  todos: () => [],
  compaction: [],
  delegate: (prompt, step) =>
    delegation(
      "/task",
      { name: "helper", description: "Help", prompt, agent_type: "general-purpose", mode: "sync" },
      prompt,
      step,
    ),
};

export const AGENTS: readonly Agent[] = [claude, codex, gemini, opencode, copilot];

/** A call of one of Cairn's MCP tools. */
export const mcp = (name: string, input: object): Step => ({ tool: `cairn[_/-]+${name}`, input });
