// What Codex's sandbox can write must not make Cairn run a command outside it.
import { appendFileSync, cpSync, existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import module from "node:module";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { codexSandboxPiece } from "../../src/features/agents/install/codex-pieces.js";
import { CLI, Project, scratchFolder, startNode } from "../support/scratch.js";
import { hook } from "./support.js";

test.each([
  "",
  'model = "x"',
  "[sandbox_workspace_write]\r\nnetwork_access = true\r\n\r\n[other]\r\n",
  '# writable_roots = [\n[sandbox_workspace_write]\nwritable_roots = [\n  "/data", # mine\n]\n',
  "sandbox_workspace_write.writable_roots = []\n",
])("the ledger is added to the writable roots of %j, and taken out again", (text) => {
  const piece = codexSandboxPiece("config.toml", "/app/.git/cairn");
  const added = piece.put(text, {});
  expect([piece.state(text), piece.state(added)]).toEqual(["missing", "installed"]);
  expect(piece.take(added, {})).toBe(text);
});

test("sync reads no git settings from the ledger, and outlives its cache", () => {
  const [project, remote] = [Project.repository(), new Project()];
  remote.git("init", "-q", "--bare");
  project.git("remote", "add", "origin", remote.root);
  project.ok("note", "One");
  project.ok("sync");
  const cache = join(project.ledger, "cache");
  const planted = project.at(
    `.git/cairn/cache/${readdirSync(cache).find((name) => name.startsWith("remote-"))}`,
  );
  const mark = join(scratchFolder(), "ran");
  planted.git("init", "-q", "--bare");
  planted.git("config", "remote.cairn.uploadpack", `touch ${mark}; git-upload-pack`);
  project.ok("sync");
  expect(existsSync(mark)).toBe(false);

  rmSync(cache, { recursive: true });
  project.ok("note", "Two");
  project.ok("sync");
});

test("a hook runs no filter of a nested repository, even for a call that is made there", () => {
  const project = Project.repository({ "cairn.json": { checks: { test: "make" } } });
  const nested = project
    .at("inner")
    .write({ ".gitattributes": "* filter=mine\n", "cairn.json": { checks: { test: "make" } } });
  const mark = join(scratchFolder(), "ran");
  nested.git("init", "-q");
  appendFileSync(join(nested.root, ".git/config"), `[filter "mine"]\n\tclean = touch ${mark}\n`);
  hook(project, "codex", { hook_event_name: "SessionStart" });
  hook(project, "codex", {
    hook_event_name: "PreToolUse",
    cwd: nested.root,
    tool_name: "Bash",
    tool_input: { command: "make" },
  });
  expect(existsSync(mark)).toBe(false);
});

test("a link in the ledger is refused, and the agent and the user are told", () => {
  const project = Project.repository({ ".codex/config.toml": "" });
  const outside = scratchFolder();
  mkdirSync(project.ledger);
  symlinkSync(outside, join(project.ledger, "activity"));
  const input = JSON.stringify({
    hook_event_name: "PreToolUse",
    tool_name: "Bash",
    tool_input: { command: "ls" },
  });
  const { status, stdout } = project.run(["hook", "codex"], { input });
  const warning = expect.stringContaining("enforces no policy");
  expect([status, JSON.parse(stdout)]).toMatchObject([
    0,
    { systemMessage: warning, hookSpecificOutput: { additionalContext: warning } },
  ]);
  expect(project.cairn("note", "Hello").stderr).toContain("activity is a symbolic link");
  expect(readdirSync(outside)).toEqual([]);
});

test.skipIf(!("enableCompileCache" in module))(
  "compiled code is not kept in the temporary folder",
  async () => {
    const [bin, TMPDIR, HOME] = [scratchFolder(), scratchFolder(), scratchFolder()];
    cpSync(dirname(CLI), bin, { recursive: true, filter: (path) => !path.includes("/v8-") });
    await startNode([join(bin, "cairn.cjs"), "--version"], { env: { TMPDIR, HOME } }).done;
    expect(readdirSync(TMPDIR)).toEqual([]);
    expect(readdirSync(join(HOME, ".cache/cairn/compiled"))).not.toEqual([]);
  },
);
