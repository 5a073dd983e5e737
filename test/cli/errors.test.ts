import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CLI, chainFile, Project } from "../support/scratch.js";

const UTF16 = Buffer.from("\ufeff- a", "utf16le");

test.each([
  [["statsu"], "INVALID_INPUT", "Did you mean status"],
  [["note", "a", "--bogus"], "INVALID_INPUT", "cairn note --help"],
  [["commit"], "INVALID_INPUT", "cairn phase commit"],
  [["init"], "INVALID_INPUT", "cairn install"],
  [["note", "a", "b"], "INVALID_INPUT", "too many arguments"],
  [["task", "add", "a", "b"], "INVALID_INPUT", "in quotes.\nFor example: cairn task add"],
  [["check", "npm", "test"], "INVALID_INPUT", "Put -- before"],
  [["note", " "], "INVALID_INPUT", "not blank"],
  [["note", "a", "--attention", "loud"], "INVALID_INPUT", "note, watch, review, proof"],
  [["phase"], "INVALID_INPUT", "needs a command\nUse one of: start | commit"],
  [["phase", "commit", "a"], "INVALID_INPUT", "--summary"],
  [["phase", "start", "a"], "NO_WORKFLOW", "cairn start"],
  [["resume", "--budget", "lots"], "INVALID_INPUT", "must be a number"],
  [["resume", "--budget", "0"], "INVALID_INPUT", "budget"],
  [["status", "--at", "noon"], "INVALID_INPUT", "event id"],
  [["status", "--workflow", "nope"], "NOT_FOUND", "nope"],
  [["check"], "INVALID_INPUT", "nothing to run"],
  [["start"], "INVALID_INPUT", "--goal"],
  [["start", "--goal", "g", "--plan", "missing.md"], "INVALID_INPUT", "missing.md"],
  [["start", "--goal", "g", "--plan", "utf16.md"], "INVALID_INPUT", "UTF-8"],
  [["start", "--goal", "g", "--plan", "broken.json"], "INVALID_PLAN", "line 1"],
  [["start", "--goal", "g", "--plan", "/dev/zero"], "TOO_LARGE", "1 MiB"],
])("cairn %j exits 2 with %s, and writes nothing", (args, code, text) => {
  const project = new Project().write({ "utf16.md": UTF16, "broken.json": '{"phases": [' });
  const { status, stdout, stderr } = project.cairn(...args, "--json");
  expect([status, JSON.parse(stdout).error.code]).toEqual([2, code]);
  expect(stderr).toContain(text);
  expect(stderr).not.toMatch(/\n\s+at /);
  expect(existsSync(join(project.root, ".cairn"))).toBe(false);
});

test.each([
  ['{"check": {}}', "check: Unknown field"],
  ['{"checks": {"test": 7}}', 'in "checks": test'],
  ['{"checks": {"test": {"command": "x", "requird": false}}}', "requird"],
  ['{"checks": {"test": "a", "Test": "b"}}', "twice"],
  ['{"checks":', "line 1"],
])("a broken config %s closes the gate, but costs no note", (config, text) => {
  const project = Project.repository();
  project.start(["a"]);
  project.write({ "cairn.json": config });
  expect(project.json("finish", "--summary", "s").error).toMatchObject({
    code: "INVALID_CONFIG",
    message: expect.stringContaining(text),
  });
  expect(project.cairn("handoff", "--summary", "s", "--next", "n").status).toBe(0);
});

test("a config with a byte order mark, CRLF and comments reads as the clean one", () => {
  const project = new Project().write({
    "cairn.json": '\ufeff\r\n// checks\r\n{"checks": {"test": "echo hi",}}\r\n',
  });
  expect(project.ok("check", "test")).toBe("hi\n");
});

test("no ledger, and a damaged one, exit 3", () => {
  const project = Project.repository();
  expect(project.cairn("verify").status).toBe(3);
  for (const text of ["first", "second"]) project.ok("note", text);
  const file = chainFile(project.ledger);
  writeFileSync(file, readFileSync(file, "utf8").replace("first", "forst"));
  expect(project.json("verify")).toMatchObject({ ok: false, events: 0, problems: [{ line: 5 }] });
  for (const args of [["verify"], ["status"], ["log"], ["note", "third"]]) {
    const { status, stdout, stderr } = project.cairn(...args);
    expect([status, stdout + stderr]).toEqual([3, expect.stringContaining("line 5")]);
  }
  expect(project.cairn("note", "x", "--dir", "README.md").status).toBe(3);
});

test("a full disk refuses the write, and the ledger carries on", () => {
  const project = Project.repository();
  project.ok("note", "before");
  for (const _ of ["a short write", "no room at all"]) {
    const args = ["-c", 'ulimit -f 4; exec "$@"', "sh", process.execPath, CLI, "note", "x".repeat(9000)];
    const { status, stderr } = spawnSync("sh", args, { cwd: project.root, encoding: "utf8" });
    expect([status, stderr]).toEqual([3, expect.stringContaining("[DISK_FULL]")]);
  }
  project.ok("note", "after");
  expect(project.json("log").events.map(({ data }) => data.text)).toEqual(["before", "after"]);
  expect(project.json("verify").ok).toBe(true);
});

test("a read-only ledger can be read, says how to write, and starts no second one", () => {
  // Root ignores permissions, so the command runs as nobody, from a copy that nobody can reach.
  const shared = mkdtempSync(join(tmpdir(), "cairn-read-only-"));
  onTestFinished(() => {
    execFileSync("chmod", ["-R", "u+w", shared]);
    rmSync(shared, { recursive: true });
  });
  cpSync(dirname(CLI), join(shared, "bin"), { recursive: true });
  const project = new Project(join(shared, "project")).write({ file: "" });
  project.git("init", "-q");
  project.ok("note", `kept ${"x".repeat(60_000)}`);
  execFileSync("chmod", ["-R", "a+rX,a-w", shared]);
  chmodSync(project.root, 0o777);
  const options = {
    cwd: project.root,
    encoding: "utf8",
    ...(process.getuid() === 0 && { uid: 65534, gid: 65534 }),
  };
  const run = (...args) => spawnSync(process.execPath, [join(shared, "bin/cairn.cjs"), ...args], options);

  expect(run("resume")).toMatchObject({ status: 0, stdout: expect.stringContaining("kept") });
  expect(run("verify").status).toBe(0);
  expect(run("note", "more")).toMatchObject({
    status: 3,
    stderr: expect.stringMatching(/LEDGER_READ_ONLY.*\n.*CAIRN_DIR/),
  });
  expect(run("check", "--", "echo", "ran")).toMatchObject({ status: 3, stdout: "" });
  expect(existsSync(join(project.root, ".cairn"))).toBe(false);
});
