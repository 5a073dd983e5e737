import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, renameSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { begun, NODE_PROJECT, opened, refusal } from "../support/node-project.js";
import { CLI, Project } from "../support/scratch.js";

const checking = (command, more = {}) => ({ "cairn.json": { checks: { test: { command, ...more } } } });

describe("a receipt vouches only for what the check saw", () => {
  test("not for files that a sparse checkout left out", async () => {
    const { project, check } = await opened({ ...checking("true"), "a/x": "", "b/x": "" });
    project.git("sparse-checkout", "set", "a");
    await check();
    expect(project.cairn("audit", "gate", "--head", "HEAD")).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("b/x"),
    });
    project.git("sparse-checkout", "disable");
    await check();
    project.ok("audit", "gate", "--head", "HEAD");
  });

  test("not for other line endings, even once they are staged", async () => {
    const { project, check, standing } = await opened({
      ...checking("true"),
      ".gitattributes": "* text=auto\n",
      "data.txt": "a\n",
    });
    await check();
    project.write({ "data.txt": "a\r\n" }).git("add", "-A");
    expect(await standing()).toMatchObject({ standing: "stale", changed: ["data.txt"] });
    project.write({ "data.txt": "a\n" });
    expect((await standing()).standing).toBe("fresh");
  });

  test("not for an edit that keeps the size and the time", async () => {
    const project = new Project().write({ ...checking("true"), "data.txt": "a" });
    const backdate = () => utimesSync(join(project.root, "data.txt"), 1e9, 1e9);
    backdate();
    project.git("init", "-qb", "main");
    project.git("config", "core.trustctime", "false");
    project.commitAll().ok("check", "test");
    project.write({ "data.txt": "b" });
    backdate();
    expect(project.json("status").checks).toMatchObject([{ standing: "stale", changed: ["data.txt"] }]);
  });

  const WAITS = checking("touch .git/began; until [ -e .git/end ]; do sleep 0.02; done");
  test.each([
    [
      "a stash",
      "data.txt",
      (project) => project.git("stash", "-q"),
      (project) => project.git("stash", "pop", "-q"),
    ],
    [
      "an edit",
      "data.txt",
      (project) => project.write({ "data.txt": "other" }),
      (project) => project.write({ "data.txt": "edited" }),
    ],
    [
      "tests that were moved away",
      "test/a.js",
      ({ root }) => renameSync(join(root, "test"), join(root, ".git/away")),
      ({ root }) => renameSync(join(root, ".git/away"), join(root, "test")),
    ],
  ])("not if %s was undone while it ran", async (_, file, edit, undo) => {
    const { project, check, standing } = await opened({ ...WAITS, "data.txt": "first", "test/a.js": "1" });
    project.write({ "data.txt": "edited" });
    const running = check();
    await vi.waitFor(() => expect(existsSync(join(project.root, ".git/began"))).toBe(true), 20_000);
    edit(project);
    await setTimeout(300);
    undo(project);
    project.write({ ".git/end": "" });
    expect((await running).warnings).toEqual([expect.stringContaining(file)]);
    expect(await standing()).toMatchObject({ standing: "stale", changed: [file] });
  });

  test("a check may write a file again as it was", async () => {
    const { check, standing } = await opened({
      ...checking("rm -r out; sleep 0.1; mkdir out; echo built > out/a; echo kept > b"),
      "out/a": "built\n",
      b: "kept\n",
    });
    await check();
    expect((await standing()).standing).toBe("fresh");
  });

  test.each([
    ["core.autocrlf", (project) => project.git("config", "core.autocrlf", "true")],
    ["text=auto", (project) => project.write({ ".gitattributes": "* text=auto\n" })],
    ["text", (project) => project.write({ ".gitattributes": "* text\n" })],
  ])("committing a file with CRLF under %s keeps it fresh", async (_, configure) => {
    const { project, check, standing } = await opened({ ...checking("true"), "data.txt": "a\r\n" });
    configure(project);
    project.write({ "data.txt": "a\r\nb\r\n", "new.txt": "c\r\n" });
    await check();
    project.commitAll();
    expect((await standing()).standing).toBe("fresh");
    project.ok("audit", "gate", "--head", "HEAD");
  });
});

describe("paths", () => {
  const SCOPED = {
    ...checking("true", { paths: ["src/", "*.lock"] }),
    "src/a": "1",
    "a.lock": "1",
    "docs/a": "1",
  };

  test("only an edit inside them makes a check stale, here and in CI", async () => {
    const { project, check, standing } = await begun(SCOPED);
    await check();
    project.write({ "docs/a": "2", "srcs/b": "1" }).commitAll();
    expect((await standing()).standing).toBe("fresh");
    project.ok("audit", "gate", "--head", "HEAD");
    project.write({ "src/new": "1", "a.lock": "2", "docs/a": "3" });
    expect(await standing()).toMatchObject({ standing: "stale", changed: ["a.lock", "src/new"] });
  });

  test("an entry that matches nothing hides nothing", async () => {
    const { project, check, standing } = await opened({
      ...SCOPED,
      ...checking("true", { paths: ["scr", "a.lock"] }),
    });
    expect((await check()).warnings).toEqual([expect.stringContaining("No file matches scr")]);
    project.write({ "src/a": "2" });
    expect((await standing()).standing).toBe("stale");
  });

  test("narrowing them is a weakening, and CI keeps the base's", async () => {
    const { project, check, finish } = await begun(SCOPED);
    project.git("checkout", "-qb", "work");
    project.write(checking("true", { paths: ["a.lock"] }));
    await check();
    project.write({ "src/a": "2" }).commitAll();
    await expect(finish()).rejects.toMatchObject(refusal(/now depends only on a.lock/));
    expect(project.json("audit", "gate").checks).toMatchObject([{ passed: false }]);
  });

  test("widening them is not", async () => {
    const { project, check, finish } = await begun(SCOPED);
    project.write(checking("true"));
    await check();
    expect(await finish()).toBe("verified");
  });

  test.each([[[]], [["../other"]], [["/etc"]]])("%j is refused", async (paths) => {
    const { check } = await opened(checking("true", { paths }));
    await expect(check()).rejects.toMatchObject({ code: "INVALID_CONFIG" });
  });

  test("no check depends on the workflow's plan file", async () => {
    const { project, check, standing } = await opened({
      ...checking("true"),
      "docs/plan.md": "# Ship\n- [ ] Build\n",
    });
    project.at("docs").ok("start", "--plan", "plan.md");
    await check();
    project.write({ "docs/plan.md": "# Ship\n- [x] Build\n" }).commitAll();
    expect((await standing()).standing).toBe("fresh");
    project.ok("audit", "gate", "--head", "HEAD");
  });
});

describe("check", () => {
  test("with no name runs what is not fresh, and all of it after a failure", async () => {
    const checks = {
      a: "test -e ready",
      b: { command: "true", paths: ["b"] },
      c: { command: "false", required: false },
    };
    const { project, ledger } = await opened({ "cairn.json": { checks }, b: "" });
    const namesRun = async () => (await ledger.check()).ran.map(({ name }) => name);
    expect(await namesRun()).toEqual(["a", "b"]);
    expect(project.cairn("check").status).toBe(1);
    project.write({ ready: "" });
    expect(await namesRun()).toEqual(["a"]);
    expect(project.json("check")).toMatchObject({ ran: [], exitCode: 0 });
  });

  test("holds the counts and the failures, and says when a failure is of older content", async () => {
    const { project, ledger, check } = await begun({
      ...NODE_PROJECT,
      "add.js": "exports.add = (a, b) => a - b;",
    });
    expect((await check()).details).toMatchObject({
      tests: { passed: 1, failed: 1 },
      failures: [{ name: "adds", message: expect.stringContaining("-1") }],
    });
    project.write({ "add.js": "" });
    expect((await ledger.resume()).brief).toMatch(/on older content\n.*adds.*-1/);
  });

  test("reads a JUnit report that this run wrote, and no older one", async () => {
    const xml = '<testsuite><testcase name="one"/><testcase name="two"><skipped/></testcase></testsuite>';
    const { project, check } = await opened({
      ...checking("test -e once && cp once out.xml; true", { junit: "out.xml" }),
      ".gitignore": "out.xml\nonce\n",
    });
    project.write({ "out.xml": xml });
    expect(project.cairn("check", "test").stderr).toContain("no test results were recognised");
    project.write({ once: xml });
    expect((await check()).details.tests).toMatchObject({ passed: 1, skipped: 1 });
  });

  test("makes the command wait for a slow reader, and loses nothing", async () => {
    const project = Project.repository();
    const bytes = 40 * 1024 * 1024;
    const child = spawn(
      process.execPath,
      [
        CLI,
        "check",
        "--name",
        "big",
        "--",
        "sh",
        "-c",
        `touch .git/began; head -c ${bytes} /dev/zero; touch .git/done`,
      ],
      { cwd: project.root },
    );
    await vi.waitFor(() => expect(existsSync(join(project.root, ".git/began"))).toBe(true), 20_000);
    await setTimeout(1500);
    expect(existsSync(join(project.root, ".git/done"))).toBe(false);
    let read = 0;
    child.stdout.on("data", ({ length }) => {
      read += length;
    });
    expect((await once(child, "close"))[0]).toBe(0);
    expect(read).toBe(bytes);
  });

  test.each(["echo \0", ["echo", "\0"]].map((command) => [command]))(
    "refuses a NUL in %j",
    async (command) => {
      await expect((await opened(checking(command))).check()).rejects.toMatchObject({
        code: "INVALID_CONFIG",
      });
    },
  );

  test("an untracked file that stops a push is named", async () => {
    const { project, check } = await opened(checking("true"));
    project.write({ "notes.txt": "" });
    await check();
    expect(project.cairn("audit", "gate", "--head", "HEAD").stdout).toContain("not committed (notes.txt)");
  });
});
