import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { environment, installLocally } from "../agents/support.js";
import { Project } from "../support/scratch.js";
import { PROGRAMS } from "./support/agents.js";
import { lacksPrograms } from "./support/site.js";

const NAMES = ["claude", "codex", "cursor", "gemini", "opencode", "vscode", "kimi", "continue"];
const OWN_FILES = {
  "AGENTS.md": "# Rules\n\n- Be brief.\n",
  "CLAUDE.md": "# Claude\n\nBe kind.\n",
  ".mcp.json": '{\n  "mcpServers": {\n    "other": { "command": "other", "args": ["serve"] }\n  }\n}\n',
  ".claude/settings.json": '{\n  "permissions": { "allow": ["Bash(ls)"] }\n}\n',
  ".gemini/settings.json": "{}\n",
  "opencode.json": '{\n  "model": "some/model"\n}\n',
};

test.skipIf(lacksPrograms).each([
  ["globally, in a new project", { hasCairn: true }, {}],
  ["in a project that has settings", { hasCairn: false, isLocal: true }, OWN_FILES],
  ["by its path", { hasCairn: false }, {}],
])("installed %s, it passes Prettier and markdownlint", (_, how, files) => {
  const project = Project.repository({ ".gitignore": "node_modules\n", ...files });
  if (how.isLocal) installLocally(project);
  const env = environment(how);
  expect(project.run(["install", ...NAMES], { env }).status).toBe(0);
  for (const [program, ...args] of [
    ["prettier", "--check", "."],
    ["markdownlint", "AGENTS.md", "CLAUDE.md", "GEMINI.md"],
  ]) {
    const { status, stderr } = spawnSync(join(PROGRAMS, program), args, {
      cwd: project.root,
      env,
      encoding: "utf8",
    });
    expect.soft({ status, stderr }).toEqual({ status: 0, stderr: "" });
  }
  expect(project.run(["install", ...NAMES], { env }).stdout).toContain("Already installed");
});
