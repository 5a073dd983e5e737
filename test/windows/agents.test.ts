import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { recorded, snapshot } from "../agents/support.js";
import { open } from "../support/ledgers.js";
import { PACKAGE_ROOT, Project } from "../support/scratch.js";
import { bundled, IS_NATIVE, node, onWindows, WindowsProject, windowsPath } from "./machine.js";

/** Lays the package out as npm does on Windows. Its commands go in `bin`. */
function installIn(folder, bin) {
  cpSync(join(PACKAGE_ROOT, "dist/bin"), join(folder.root, "node_modules/cairnlog/dist/bin"), {
    recursive: true,
  });
  const script = windowsPath(join(folder.root, "node_modules/cairnlog/dist/bin/cairn.cjs"));
  const fromBin = bin === "." ? "node_modules" : "..";
  folder.at(bin).write({
    cairn: `#!/bin/sh\nexec node '${script}' "$@"\n`,
    "cairn.cmd": `@node "%~dp0${fromBin}\\cairnlog\\dist\\bin\\cairn.cjs" %*\r\n`,
  });
  return folder.root;
}

function block(project, ...paths) {
  const rule = [
    "Frozen",
    "--reason",
    "Audit",
    "--policy",
    "block",
    ...paths.flatMap((path) => ["--path", path]),
  ];
  const { id } = project.json("decision", "record", ...rule, "--actor", "claude");
  project.ok("decision", "approve", id, "--actor", "owner");
}

/** As an agent that is written for Node runs a hook, which is through cmd. */
function inCmd(project, command, payload, cwd = project.root) {
  const script = `process.exitCode = child_process.spawnSync(process.env.LINE, { shell: true, stdio: "inherit" }).status`;
  return node(["-e", script], {
    cwd,
    path: project.path,
    env: { LINE: command },
    input: JSON.stringify(payload),
  });
}

onWindows("policies", () => {
  test("they understand every spelling of a path", () => {
    const project = new WindowsProject({ "lib/a.ts": "", "db/é.sql": "", "free/a.ts": "" });
    const root = windowsPath(project.root);
    const outside = windowsPath(join(project.root, "../keys"));
    block(project, ".\\lib\\a.ts", `${root.toUpperCase()}\\db\\*.sql`, outside);
    const fromBash = root.replace(/^(\w):/, (_, drive) => `/${drive.toLowerCase()}`).replaceAll("\\", "/");
    const covered = (...args) => project.json("guard", ...args).findings.flatMap(({ matched }) => matched);

    expect(
      covered("--file", "LIB\\A.TS", "--file", `${fromBash}/db/e\u0301.sql`, "--file", "free\\a.ts"),
    ).toEqual(["lib/a.ts", "db/e\u0301.sql"]);
    const lines = [`del /q "\\\\?\\${root}\\lib\\a.ts"`, "Remove-Item -Recurse .\\db\\", `rm ${outside}\\id`];
    expect(covered(...lines.flatMap((line) => ["--command", line]))).toEqual([
      "lib/a.ts",
      "db",
      expect.stringMatching(/\/keys\/id$/),
    ]);
    expect(covered("--command", "rd /s /q ..")).toContain(".");
  });

  test("a hook for all projects blocks a write in Cursor's workspace", () => {
    const project = new WindowsProject({ "lib/a.ts": "" });
    block(project, "lib/");
    const root = `/${windowsPath(project.root).replaceAll("\\", "/")}`.replace(/^\/\w/, (drive) =>
      drive.toLowerCase(),
    );
    const call = {
      hook_event_name: "preToolUse",
      tool_name: "Write",
      tool_input: { file_path: `${root}/lib/a.ts` },
    };
    const input = `\ufeff${JSON.stringify({ ...call, workspace_roots: [root] })}\r\n`;
    const { stdout } = project.run(["hook", "cursor", "--user"], { cwd: new Project().root, input });
    expect(JSON.parse(stdout)).toMatchObject({ permission: "deny" });
  });

  test("claims on one file overlap, in whatever case it is typed", () => {
    const project = new WindowsProject({ "lib/Auth.ts": "" });
    project.ok("file", "claim", "lib\\auth.ts", "--actor", "one");
    expect(project.json("file", "claim", "LIB/AUTH.TS", "--actor", "other").warnings).toEqual([
      expect.stringContaining("lib/Auth.ts"),
    ]);
  });
});

onWindows("install", () => {
  test.each(["in the project", "globally"])("with Cairn %s, doctor finds that all of it works", (where) => {
    const project = new WindowsProject();
    if (where === "globally") project.path = [installIn(new Project(), ".")];
    else installIn(project, "node_modules/.bin");
    const before = snapshot(project.root);
    project.ok("install", "claude", "codex", "opencode");
    const { findings } = project.json("doctor");
    expect(findings.filter(({ level }) => level === "problem")).toEqual([]);
    expect(findings.filter(({ message }) => /recorded a test call|answered/.test(message))).toHaveLength(6);
    project.ok("install", "--remove");
    expect(snapshot(project.root)).toEqual(before);
  });

  test("hooks that a teammate installed run in cmd, and let the agent go on without Cairn", async () => {
    const project = new WindowsProject({ "lib/a.ts": "" });
    const ledger = await open({ cwd: project.root });
    project.write({ "node_modules/.bin/cairn": "" });
    await ledger.install({ agents: ["claude", "cursor"] });
    const hooksIn = (file) => JSON.parse(readFileSync(join(project.root, file), "utf8")).hooks;
    const { command } = hooksIn(".claude/settings.json").PostToolUse[0].hooks[0];
    const file_path = windowsPath(join(project.root, "lib/a.ts"));
    const edit = { hook_event_name: "PostToolUse", tool_name: "Edit", tool_input: { file_path } };

    expect(inCmd(project, command, edit)).toMatchObject({ status: 0, stdout: "{}\n" });
    expect(inCmd(project, hooksIn(".cursor/hooks.json").preToolUse[0].command, {}).stdout).toContain("allow");
    expect(await recorded(project)).toEqual([]);
    installIn(project, "node_modules/.bin");
    expect(inCmd(project, command, edit)).toMatchObject({ status: 0, stderr: "" });
    expect(await recorded(project, "tool")).toMatchObject([{ data: { files: ["lib/a.ts"] } }]);
  });

  test("a git hook needs no permission to run", () => {
    const script = bundled(`import { gitHookPieces } from "./src/features/agents/install/git-hooks.js";
      console.log(JSON.stringify(gitHookPieces("hooks", { is: "global" }).map(({ script }) => script)));`);
    const project = new WindowsProject({
      "pieces.cjs": script,
      "hooks/post-commit": "#!/bin/sh\necho mine\n",
      "hooks/pre-push": "#!/bin/sh\n# cairn:begin\n# cairn:end\n",
    });
    const inOrder = { mustMoveAside: false, obstacle: null };
    expect(JSON.parse(node(["pieces.cjs"], { cwd: project.root }).stdout)).toMatchObject([inOrder, inOrder]);
  });

  test.skipIf(!IS_NATIVE)("git's hooks join the user's own, and work (needs Git for Windows)", () => {
    const project = new WindowsProject();
    project.path = [installIn(new Project(), ".")];
    project.git("init", "-qb", "main");
    project.commitAll().write({ ".git/hooks/post-commit": "#!/bin/sh\necho mine\n" });
    project.ok("install", "git");
    expect(project.has(".git/hooks/post-commit.before-cairn")).toBe(false);
    expect(project.json("doctor").ok).toBe(true);
  });
});

onWindows("memory export", () => {
  test("it writes inside the tree, and nowhere else", () => {
    const project = new WindowsProject();
    const { pages } = project.json("memory", "export");
    expect(pages.map(({ path }) => !path.includes("\\") && project.has(path))).toEqual([
      true,
      true,
      true,
      true,
    ]);
    project.write({ "cairn.json": { memory: { exportFolder: "..\\elsewhere" } } });
    expect(project.json("memory", "export").error.code).toBe("INVALID_CONFIG");
  });
});
