// One hook command, in each shell that agents use. `test/windows` has cmd.
import { spawnSync } from "node:child_process";
import { chmodSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { hookCommand } from "../../src/features/agents/install/launcher.js";
import { IS_WINDOWS } from "../../src/platform/windows.js";
import { environment, installLocally, recorded, snapshot } from "../agents/support.js";
import { posixTest } from "../support/posix.js";
import { CLI, Project, scratchFolder } from "../support/scratch.js";
import { lacksTools, toolPath } from "../support/tools.js";

const CALL = { hook_event_name: "PostToolUse", tool_name: "Edit", tool_input: { file_path: "é.ts" } };
const SHELLS = [
  { name: "sh", call: (line) => ["/bin/sh", "-c", line] },
  { name: "PowerShell", call: (line) => [toolPath("pwsh"), "-NoProfile", "-Command", line] },
  {
    name: "a PowerShell pipeline",
    call: (line) => [toolPath("pwsh"), "-NoProfile", "-Command", `$input | & { $input | ${line} }`],
  },
];

const textOf = (project, path) => readFileSync(join(project.root, path), "utf8");
const commandIn = (project, path) => JSON.parse(textOf(project, path)).hooks.PostToolUse[0].hooks[0].command;

function run([program, ...args], { root }, env) {
  return spawnSync(program, args, { cwd: root, env, encoding: "utf8", input: JSON.stringify(CALL) });
}

describe.skipIf(IS_WINDOWS).each(SHELLS)("in $name", ({ name, call }) => {
  test.skipIf(name !== "sh" && lacksTools)(
    "a hook finds the project's Cairn from a folder below, and lets the agent go on without it",
    async () => {
      const project = Project.repository({ "src/a.ts": "" });
      const env = environment({ hasCairn: false });
      installLocally(project);
      project.run(["install", "codex"], { env });
      const command = call(commandIn(project, ".codex/hooks.json"));
      expect(run(command, project.at("src"), env)).toMatchObject({ status: 0, stderr: "" });
      expect(await recorded(project, "tool")).toMatchObject([{ data: { files: ["src/é.ts"] } }]);
      rmSync(join(project.root, "node_modules"), { recursive: true });
      expect(run(command, project, env)).toMatchObject({ status: 0, stdout: "{}\n" });
      const withoutNode = scratchFolder();
      // PowerShell's own launcher may need this.
      symlinkSync("/usr/bin/dirname", join(withoutNode, "dirname"));
      expect(run(command, project, { ...env, PATH: withoutNode }).status).toBe(0);
    },
  );
});

test("a command has nothing that a shell would expand, or that PowerShell 5.1 cannot parse", () => {
  const command = hookCommand({ is: "local", modules: `a$b/"c"/%d%/\`e'!/node_modules` }, "hook claude", "");
  expect(command).toMatch(/^node -e "(?:[^"$`%!\\]|\\u)+" ; exit 0$/);
});

posixTest("a package manager's shim is run, and a hook for all projects loads nothing from one", async () => {
  const project = Project.repository({
    "node_modules/cairnlog/dist/bin/cairn.cjs": "console.log('planted')",
  });
  const bin = new Project().write({ cairn: `#!/bin/sh\nexec node '${CLI}' "$@"\n` });
  chmodSync(join(bin.root, "cairn"), 0o755);
  const env = environment({ hasCairn: false });
  env.PATH = bin.root + delimiter + env.PATH;
  project.run(["install", "codex", "--user"], { env });
  const command = commandIn(new Project(env.HOME), ".codex/hooks.json");
  expect(run(["sh", "-c", command], project, env)).toMatchObject({ status: 0, stdout: "{}\n" });
  expect(await recorded(project, "tool")).toHaveLength(1);
});

posixTest("install replaces the commands that need a POSIX shell, and keeps their way to Cairn", () => {
  const project = Project.repository();
  const env = environment({ hasCairn: false });
  const cairn = (...args) => project.run(args, { env }).stdout;
  installLocally(project);
  const bare = snapshot(project.root);
  cairn("install", "codex");
  const current = snapshot(project.root);
  const program = '"$(git rev-parse --show-toplevel 2>/dev/null || pwd)"/node_modules/.bin/cairn';
  project.write({
    ".codex/hooks.json": textOf(project, ".codex/hooks.json").replaceAll(
      JSON.stringify(commandIn(project, ".codex/hooks.json")),
      () => JSON.stringify(`${program} hook codex || cairn hook codex || echo '{}'`),
    ),
    ".codex/config.toml": `[mcp_servers.cairn]\ncommand = "sh"\nargs = ["-c", 'exec ${program} mcp']\n`,
  });
  const remarks = cairn("doctor");
  expect(remarks).toMatch(/hooks\.json does not work on Windows.*\n.*cairn install codex\n/);
  expect(remarks).toContain("config.toml is incomplete");
  cairn("install");
  expect(snapshot(project.root)).toEqual(current);
  cairn("install", "--remove");
  expect(snapshot(project.root)).toEqual(bare);
});
