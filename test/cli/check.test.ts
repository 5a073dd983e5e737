import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { expect, test, vi } from "vitest";
import { posixTest } from "../support/posix.js";
import { CLI, everythingUnder, Project, startNode } from "../support/scratch.js";

const shell = (script) => ["--name", "x", "--", "sh", "-c", script];
const lastReceipt = (project) => project.json("log", "--type", "check.ran").events.at(-1).data;
const isRunning = (pid) =>
  /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout.trim());

test("input, output and exit status pass through", () => {
  const project = Project.repository();
  const result = project.run(["check", ...shell("cat; echo err >&2; exit 7")], { input: "in\n" });
  expect(result).toMatchObject({
    status: 7,
    stdout: "in\n",
    stderr: expect.stringMatching(/^err\nCheck x failed with exit 7/),
  });
  expect(lastReceipt(project)).toMatchObject({
    outcome: "failed",
    exitCode: 7,
    output: { bytes: 7, isCut: false },
  });
});

test("with --json the output moves aside, and the command keeps its own flags", () => {
  const { stdout, stderr } = Project.repository().cairn(
    "check",
    "--json",
    "--",
    "printf",
    "%s,",
    "--json",
    "--",
    "$HOME;",
  );
  expect(stderr).toBe("--json,--,$HOME;,");
  expect(JSON.parse(stdout)).toMatchObject({
    outcome: "passed",
    command: ["printf", "%s,", "--json", "--", "$HOME;"],
  });
});

test("a named check runs from the top of the tree, through a shell only if it needs one", () => {
  const checks = { plain: "cat top", piped: "cat top | tr a-z A-Z" };
  const project = Project.repository({ top: "top", "sub/file": "", "cairn.json": { checks } });
  expect(["plain", "Piped"].map((name) => project.at("sub").ok("check", name))).toEqual(["top", "TOP"]);
  expect(project.json("check", "--", "cat", "top")).toMatchObject({ name: "plain", warnings: [] });
  expect(project.json("check", "pipe").error.hint).toContain('Did you mean "piped"');
});

posixTest("a missing program and a killed one fail as they would in a shell", () => {
  const project = Project.repository();
  expect(project.cairn("check", "--", "no-such-program")).toMatchObject({
    status: 127,
    stderr: expect.stringContaining("not found"),
  });
  expect(project.cairn("check", ...shell("kill -9 $$")).status).toBe(137);
});

posixTest("a timeout ends the command and its children, even if they ignore it", async () => {
  const project = Project.repository();
  const { status, stdout } = project.cairn(
    "check",
    "--timeout",
    "0.5",
    ...shell("trap '' TERM; sleep 600 & echo $!; wait"),
  );
  expect(status).toBe(124);
  expect(lastReceipt(project).outcome).toBe("timed_out");
  await vi.waitFor(() => expect(isRunning(Number(stdout))).toBe(false), 20_000);
});

posixTest("Ctrl-C reaches the command, and is no pass even if the command exits 0", async () => {
  const project = Project.repository();
  const script =
    "process.on('SIGINT', () => { console.log('bye'); process.exit(0) }); console.log('up'); setTimeout(() => {}, 6e4)";
  const { child, done } = startNode([CLI, "check", "--name", "x", "--", "node", "-e", script], {
    cwd: project.root,
  });
  await once(child.stdout, "data");
  child.kill("SIGINT");
  expect(await done).toMatchObject({ status: 130, stdout: "up\nbye\n" });
  expect(lastReceipt(project).outcome).toBe("interrupted");
});

posixTest("a process left in the background does not hold the check open", () => {
  const { status, stdout } = Project.repository().cairn("check", ...shell("sleep 600 & echo $!"));
  expect([status, isRunning(Number(stdout))]).toEqual([0, true]);
  process.kill(Number(stdout));
});

posixTest("a reader that goes away does not cost the receipt", () => {
  const project = Project.repository();
  spawnSync("sh", ["-c", `node '${CLI}' check --name x -- seq 500000 | head -1`], { cwd: project.root });
  expect(lastReceipt(project).outcome).toBe("passed");
});

test("no secret reaches the ledger: not in colour, in pieces, from the environment or as an argument", () => {
  const project = Project.repository();
  const [half, rest] = ["q7Zk2Rm9Xv4Tb8Lc12", "Wd5Hn3Jp6Fs1Gy0Ua9"];
  project.write({
    "leak.sh": `printf 'gh\\033[1mp_%s' ${half}; sleep 0.1; echo noise >&2; sleep 0.1; echo ${rest}; echo $DEPLOY_TOKEN`,
  });
  const env = { ...process.env, DEPLOY_TOKEN: "blue-42-heron" };
  const { stdout } = project.run(["check", "--", "sh", "leak.sh", "--password", "hunter"], { env });
  expect(stdout).toContain("blue-42-heron");
  expect(everythingUnder(project.ledger)).not.toMatch(new RegExp(`${half}|${rest}|heron|hunter`));
  expect(project.ok("output", project.json("log").events[0].id)).toBe(
    "noise\n[redacted:token]\n[redacted:secret]\n",
  );
});

test("long output passes through whole, and is stored by its two ends", () => {
  const project = Project.repository();
  const { stdout } = project.cairn("check", "--name", "x", "--", "seq", "3000000");
  const { receipt, text } = project.json("output", "x");
  expect(receipt.output).toMatchObject({ bytes: stdout.length, isCut: true });
  expect(stdout.endsWith("2999999\n3000000\n")).toBe(true);
  expect(text).toMatch(/^1\n2\n[\s\S]*bytes were cut here[\s\S]*3000000\n$/);
  expect(text.length).toBeLessThan(1_200_000);
});
