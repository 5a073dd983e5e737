import { spawnSync } from "node:child_process";
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { expect, test } from "vitest";
import { chainFile, Project, SWITCHABLE_CHECK, scratchFolder } from "../support/scratch.js";
import { environment, installLocally, recorded, snapshot } from "./support.js";

const AGENTS = ["claude", "codex", "cursor", "gemini", "opencode", "vscode", "kimi", "continue"];

function site(files = {}, { hasCairn = true } = {}) {
  const project = new Project(join(scratchFolder(), "my project")).write({ "src/a.c": "", ...files });
  project.git("init", "-qb", "main");
  const env = environment({ hasCairn });
  const run = (...args) => project.run(args, { env });
  const json = (...args) => JSON.parse(run(...args, "--json").stdout);
  return { project, env, run, json, read: (path) => readFileSync(join(project.root, path), "utf8") };
}

const USERS_FILES = {
  ".claude/settings.json":
    '\ufeff{\r\n\t// mine\r\n\t"hooks": {\r\n\t\t"Stop": [{ "hooks": [{ "type": "command", "command": "say done" }] }], // loud\r\n\t\t"PreToolUse": [ ]\r\n\t},\r\n}',
  ".mcp.json": '{"mcpServers":{"other":{"command":"x"}}}',
  ".codex/config.toml": '# mine\nmodel = "m"\n\n[mcp_servers.other]\ncommand = "x"',
  ".cursor/hooks.json": '{ "version": 1 }\n',
  ".gemini/settings.json": "{}",
  ".vscode/mcp.json": "",
  "opencode.jsonc": '{\n    "theme": "dark" /* mine */\n}\n',
  "AGENTS.md": "# Rules\r\nBe brief.",
  "GEMINI.md": "\n",
};

test.each([
  ["no files", {}],
  ["the user's files", USERS_FILES],
])("among %s, installing twice changes nothing more, and removing restores every byte", (_, files) => {
  const { project, env, run, json, read } = site(files);
  mkdirSync(join(project.root, ".kimi-code"));
  const before = snapshot(project.root);
  expect(run("install", ...AGENTS, "--dry-run").stdout).toMatch(/^\+.*cairn hook claude/m);
  expect(snapshot(project.root)).toEqual(before);

  const states = json("install", ...AGENTS).agents.flatMap(({ parts }) => parts.map(({ state }) => state));
  expect(states).toEqual(Array(19).fill("installed"));
  expect(parseJsonc(read(".mcp.json")).mcpServers.cairn).toEqual({ command: "cairn", args: ["mcp"] });
  expect(parseToml(read(".codex/config.toml")).mcp_servers.cairn).toMatchObject({
    command: "cairn",
    args: ["mcp"],
  });
  expect(read("CLAUDE.md")).toContain("\n@AGENTS.md\n");
  expect(json("install", ...AGENTS).changes).toEqual([]);

  expect(json("install", "codex", "--remove").changes.map(({ path }) => path)).not.toContain("AGENTS.md");
  run("install", "--remove");
  expect(snapshot(project.root)).toEqual(before);
  expect(snapshot(env.HOME)).toEqual({});
});

test("outside git, and in the user's settings, removing leaves the empty folders that it began with", () => {
  const [project, env] = [new Project(), environment({ hasCairn: true })];
  mkdirSync(join(project.root, ".cursor"));
  for (const scope of [[], ["--user"]])
    for (const verb of [[], ["--remove"]])
      expect(project.run(["install", "cursor", ...scope, ...verb], { env }).status).toBe(0);
  expect([snapshot(project.root), snapshot(env.HOME)]).toEqual([{ ".cursor": null }, {}]);
});

test("what the user adds afterwards survives removal", () => {
  const { project, run, read } = site();
  run("install", "claude", "codex");
  const settings = JSON.parse(read(".claude/settings.json"));
  settings.hooks.Stop[0].hooks.push({ type: "command", command: "say done" });
  project.write({
    ".claude/settings.json": JSON.stringify({ ...settings, model: "m" }, null, 2),
    ".codex/config.toml": `${read(".codex/config.toml")}\n[mcp_servers.cairn.env]\nA = "1"\n\n# mine\n[tui]\nx = 1\n`,
    "AGENTS.md": `${read("AGENTS.md")}Mine.\n`,
  });
  run("install", "--remove");
  expect(JSON.parse(read(".claude/settings.json"))).toEqual({
    hooks: { Stop: [{ hooks: [{ type: "command", command: "say done" }] }] },
    model: "m",
  });
  expect([read(".codex/config.toml").trim(), read("AGENTS.md")]).toEqual(["# mine\n[tui]\nx = 1", "Mine.\n"]);
});

test.each([
  [".mcp.json", '{\n"a": }', "line 2"],
  [".mcp.json", '{"mcpServers": []}', "not an object"],
  [".mcp.json", '{"mcpServers": {"cairn": {"command": "other"}}}', "another server"],
  [".claude/settings.json", '{"hooks": {}, "hooks": {}}', "twice"],
  [".codex/config.toml", "a = \n", "line 1"],
  [".codex/config.toml", "mcp_servers = { a = {} }\n", "mcp_servers.cairn"],
  ["AGENTS.md", "<!-- cairn:begin -->\nMine.\n", "cairn:end"],
  ["AGENTS.md", Buffer.from("\ufeffMine", "utf16le"), "UTF-8"],
])("%s holding %j is refused, and no file is changed", (path, content, cause) => {
  const { project, run } = site({ [path]: content });
  const before = snapshot(project.root);
  expect(run("install", "claude", "codex")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(cause),
  });
  expect(snapshot(project.root)).toEqual(before);
});

test("a formatter changes nothing that counts, and another agent's unreadable file is no obstacle", () => {
  const unreadable = { ".vscode/mcp.json": Buffer.from("\ufeff{}", "utf16le"), ".codex": "" };
  const { project, json, read } = site(unreadable);
  const before = snapshot(project.root);
  json("install", "claude");
  const formatted = read("CLAUDE.md")
    .replace("-->\n", "--> \n\n")
    .replaceAll("\n- ", "\n* ")
    .replace(". ", ".\n");
  project.write({ "CLAUDE.md": formatted });
  expect(json("install", "claude", "--repair").changes).toEqual([]);
  json("install", "--remove");
  expect(snapshot(project.root)).toEqual(before);
});

test("a link stays a link, and a file keeps its permissions", () => {
  const { project, run, read } = site({ "AGENTS.md": "Mine.\n", ".mcp.json": "{}" });
  symlinkSync("AGENTS.md", join(project.root, "CLAUDE.md"));
  chmodSync(join(project.root, ".mcp.json"), 0o600);
  run("install", "claude", "codex");
  expect(lstatSync(join(project.root, "CLAUDE.md")).isSymbolicLink()).toBe(true);
  expect(read("AGENTS.md").match(/cairn:begin|@AGENTS/g)).toEqual(["cairn:begin"]);
  expect(statSync(join(project.root, ".mcp.json")).mode & 0o777).toBe(0o600);
});

test("it finds the agents in use, and changes the user's own settings only if asked", () => {
  const { project, env, json } = site();
  expect(json("install").error.code).toBe("NOT_FOUND");
  project.write({ "GEMINI.md": "" });
  mkdirSync(join(env.HOME, ".codex"));
  expect(json("install").agents.map(({ agent }) => agent)).toEqual(["codex", "gemini"]);
  expect(snapshot(env.HOME)).toEqual({ ".codex": null });
  json("install", "Claude Code", "--user");
  expect(snapshot(env.HOME)[".claude/settings.json"]).toContain("cairn hook claude --user");
});

test("a changed entry is kept until it is repaired, and doctor does not run it", () => {
  const { project, run, json, read } = site();
  run("install", "cursor");
  const installed = read(".cursor/hooks.json");
  project.write({ ".cursor/hooks.json": installed.replaceAll('"node -e', '"touch ran; node -e') });
  expect(run("install", "cursor").stdout).toContain("cairn install --repair");
  expect(run("install", "--status").stdout).toMatch(/cursor +hooks +changed/);
  expect(json("doctor").findings).toContainEqual(
    expect.objectContaining({ level: "problem", fix: "cairn install cursor --repair" }),
  );
  expect(snapshot(project.root).ran).toBeUndefined();
  run("install", "--repair");
  expect(read(".cursor/hooks.json")).toBe(installed);
});

test.each(["global", "local", "by path"])(
  "installed %s, the commands work, and fail open once Cairn is gone",
  async (kind) => {
    const { project, env, run, json, read } = site({}, { hasCairn: kind === "global" });
    if (kind === "local") installLocally(project);
    run("install", "claude", "codex", "cursor", "opencode");
    const { ok, findings } = json("doctor");
    expect([
      ok,
      findings.filter(({ message }) => /recorded a test call|answered/.test(message)).length,
    ]).toEqual([true, 8]);
    if (kind === "by path") return;

    const call = (command, environment) =>
      spawnSync("sh", ["-c", command], {
        ...{ cwd: join(project.root, "src"), env: environment, encoding: "utf8" },
        input: JSON.stringify({ hook_event_name: "PostToolUse", tool_name: "Bash" }),
      });
    const { command } = JSON.parse(read(".codex/hooks.json")).hooks.PostToolUse[0].hooks[0];
    expect(command).not.toMatch(/npx|my project/);
    call(command, env);
    expect(await recorded(project)).toHaveLength(1);

    rmSync(join(project.root, "node_modules"), { recursive: true, force: true });
    const bare = environment({ hasCairn: false });
    expect(call(command, bare)).toMatchObject({ status: 0, stdout: "{}\n" });
    expect(call(JSON.parse(read(".cursor/hooks.json")).hooks.preToolUse[0].command, bare).stdout).toContain(
      "allow",
    );
    expect(project.run(["doctor"], { env: bare })).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("recorded nothing"),
    });
  },
);

test("the OpenCode plugin records, briefs and survives Cairn's absence", async () => {
  const { project, env, run, read } = site();
  run("note", "Mind the cache");
  run("install", "opencode");
  project.write({
    "plugin.mjs": read(".opencode/plugins/cairn.js"),
    "drive.mjs": `const hooks = await (await import("./plugin.mjs")).Cairn({ directory: process.cwd(), client: { tui: { showToast: console.error } } });
      const [sessionID, system] = ["s", []];
      await hooks["chat.message"]({ sessionID }, { message: { id: "m" }, parts: [{ type: "text", text: "Go" }] });
      await hooks["tool.execute.before"]({ tool: "bash", sessionID, callID: "1" }, { args: { command: "make" } });
      await hooks["tool.execute.after"]({ tool: "bash", sessionID, callID: "1", args: { command: "make" } }, { metadata: { exit: 2 } });
      const state = { status: "error", error: "no", input: { filePath: "src/a.c" } };
      await hooks.event({ event: { type: "message.part.updated", properties: { part: { type: "tool", tool: "edit", callID: "2", sessionID, state } } } });
      await hooks["experimental.chat.system.transform"]({ sessionID }, { system });
      console.log(system.join());`,
  });
  const drive = (environment) =>
    spawnSync("node", ["drive.mjs"], { cwd: project.root, env: environment, encoding: "utf8" });
  expect(drive(env).stdout).toContain("Mind the cache");
  expect((await recorded(project)).map(({ data }) => data)).toMatchObject([
    { text: "Go" },
    { command: "make", exitCode: 2 },
    { files: ["src/a.c"], outcome: "failed" },
    { agent: "opencode" },
  ]);
  expect(drive(environment({ hasCairn: false }))).toMatchObject({ status: 0, stdout: "\n" });

  run("note", "Another");
  const chain = chainFile(project.ledger);
  writeFileSync(chain, readFileSync(chain, "utf8").replace("Mind", "Mend"));
  const alert = expect.stringContaining("cannot enforce");
  expect(drive(env)).toMatchObject({ stdout: alert, stderr: alert });
});

test("git's hooks record commits and gate a push, beside the user's own", () => {
  const { project, env, run, json, read } = site(SWITCHABLE_CHECK);
  const hooks = {
    ".git/hooks/post-commit": "#!/bin/sh\necho committed >> .git/seen\nexit 0\n",
    ".git/hooks/pre-push":
      '#!/usr/bin/env node\nfs = require("fs"); fs.appendFileSync(".git/seen", fs.readFileSync(0));\n',
  };
  project.write(hooks);
  for (const path of Object.keys(hooks)) chmodSync(join(project.root, path), 0o755);
  const before = snapshot(join(project.root, ".git/hooks"));
  const git = (...args) => spawnSync("git", args, { cwd: project.root, env, encoding: "utf8" });
  const remote = scratchFolder();
  git("init", "-q", "--bare", remote);

  run("install", "git");
  expect(json("install", "git").changes).toEqual([]);
  git("add", "-A");
  git("commit", "-qm", "Première");
  expect(json("log", "--type", "git.committed").events[0].data).toMatchObject({
    ...{ subject: "Première", branch: "main", files: expect.arrayContaining(["src/a.c"]) },
  });
  expect(git("push", remote, "main").status).not.toBe(0);
  run("check", "test");
  expect(git("push", remote, "main")).toMatchObject({ status: 0 });
  expect(read(".git/seen")).toMatch(/^committed\nrefs\/heads\/main \w+/);

  const seen = read(".git/seen");
  const findings = (environment = env) =>
    JSON.parse(project.run(["doctor", "--json"], { env: environment }).stdout)
      .findings.filter(({ subject }) => subject === "git")
      .map(({ level, message }) => `${level}: ${message}`)
      .join("\n");
  expect(findings()).toMatch(/^ok: .*recorded the last commit.*\nok: .*stopped a test push\.$/);
  expect(findings(environment({ hasCairn: false }))).toMatch(
    /^problem: .*recorded nothing.*\nproblem: .*not reach the gate/,
  );
  expect([read(".git/seen"), json("log", "--type", "git.committed").events.length]).toEqual([seen, 1]);
  chmodSync(join(project.root, ".git/hooks/post-commit"), 0o644);
  project.write({ ".git/hooks/pre-push": read(".git/hooks/pre-push").replace("\n", "\nexit 0\n") });
  expect(findings()).toMatch(/^problem: .*not executable.*\nproblem: .*after the script has ended/);
  project.write({ ".git/hooks/pre-push": read(".git/hooks/pre-push").replace("exit 0\n", "") });

  run("install", "git", "--remove");
  expect(snapshot(join(project.root, ".git/hooks"))).toEqual(before);
});
