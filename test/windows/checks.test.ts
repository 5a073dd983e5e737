import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { IS_NATIVE, onWindows, WindowsProject } from "./machine.js";

const FILES = {
  "package.json": { scripts: { test: "node say.cjs tested" } },
  "say.cjs": "console.log(JSON.stringify(process.argv.slice(2)));",
  // Windows would run this in place of npm.
  "npm.js": "",
};

onWindows("checks", () => {
  test("a phase closes on npm test, and an edit makes its receipt stale", () => {
    const project = new WindowsProject({ ...FILES, "cairn.json": { checks: { test: "npm test" } } });
    project.start({ phases: [{ id: "build", title: "Build" }] });
    project.ok("phase", "start", "build");
    expect(project.ok("check", "--", "npm", "test")).toContain('["tested"]');
    project.write({ "lib/new.js": "" });
    expect(project.cairn("phase", "commit", "build", "--summary", "Built").stderr).toContain("lib/new.js");
    expect(project.ok("check", "--name", "version", "--", "npm.cmd", "--version")).toMatch(/^\d+\.\d+/m);
    project.ok("check", "test");
    project.ok("phase", "commit", "build", "--summary", "Built");
  });

  test("a line runs in a shell, and fails if any part does", () => {
    const checks = {
      both: 'node say.cjs one && node say.cjs "two (2)"',
      second: 'node say.cjs one && node -e "process.exit(3)"',
      posix: "node say.cjs one; exit 3",
    };
    const project = new WindowsProject({ ...FILES, "cairn.json": { checks } });
    expect(project.ok("check", "both")).toMatch(/\["one"\]\s+\["two \(2\)"\]/);
    expect(project.cairn("check", "second").status).toBe(3);
    // There is no Git for Windows under Wine, and cmd would pass this line.
    expect(project.cairn("check", "posix")).toMatchObject(
      IS_NATIVE ? { status: 3 } : { status: 127, stderr: expect.stringContaining("Git for Windows") },
    );
  });

  test("a batch file gets its arguments as they are, and a missing program is named", () => {
    const project = new WindowsProject({ ...FILES, "tools/say.cmd": "@node say.cjs %*\r\n" });
    const args = ["a b", "x&y", "é", "c:\\d\\"];
    expect(project.ok("check", "--", "tools/say", ...args)).toContain(JSON.stringify(args));
    expect(project.cairn("check", "--", "tools/say", "a\nb").stderr).toContain("INVALID_INPUT");
    expect(project.cairn("check", "--", "no-such-program").stderr).toMatch(
      /no-such-program.* failed with exit/s,
    );
  });

  test("a timeout ends what the command started", async () => {
    const project = new WindowsProject({
      "outer.cmd": "@cmd /c node beat.cjs\r\n",
      "beat.cjs":
        'setInterval(() => require("fs").appendFileSync("beats", "."), 20); setTimeout(process.exit, 60_000);',
    });
    expect(project.cairn("check", "--timeout", "5", "--", "outer.cmd").status).toBe(124);
    const beats = () => statSync(join(project.root, "beats")).size;
    const atTheEnd = beats();
    await setTimeout(1000);
    expect(beats()).toBe(atTheEnd);
  });
});
