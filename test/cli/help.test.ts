import { execFile } from "node:child_process";
import { once } from "node:events";
import { cpSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, describe, expect, test } from "vitest";
import { METHODS } from "../../scripts/methods.js";
import { SHELLS } from "../../src/cli/shells.js";
import { CLI, Project, scratchFolder } from "../support/scratch.js";
import { exampleProject, NEEDS, withLedger } from "./examples.js";

const OPERATIONS = [...METHODS.values()];

test("the help fits one screen, and puts every command in one group", () => {
  const help = new Project().ok("--help");
  expect(help.split("\n").length).toBeLessThanOrEqual(24);
  expect(help).not.toMatch(/.{81}/);
  const daily = [...help.matchAll(/^ {2}(\w+) /gm)].map(([, name]) => name);
  const grouped = [...help.matchAll(/^[A-Z][\w ]+: +(\w+(?:, \w+)+)$/gm)].flatMap(([, names]) =>
    names.split(", "),
  );
  const commands = new Set([...OPERATIONS.map(({ name }) => name.split(" ")[0]), ...SHELLS]);
  expect([...daily, ...grouped].sort()).toEqual([...commands].sort());
});

test("each group, and each command that is no operation, has help with an example", () => {
  const groups = OPERATIONS.flatMap(({ name }) => /^\w+(?= )/.exec(name) ?? []);
  for (const word of new Set([...groups, ...SHELLS]))
    expect(new Project().ok("help", word)).toContain(`Example:\n  cairn ${word} `);
});

describe("the example in a command's help", () => {
  const saved = scratchFolder();
  const models = createServer((_, response) => response.end('{"data":[{"id":"small"}]}'));
  let project: Project;
  beforeAll(async () => {
    await once(models.listen(0, "127.0.0.1"), "listening");
    project = await exampleProject(`http://127.0.0.1:${models.address().port}/v1`);
    cpSync(dirname(project.root), saved, { recursive: true });
    return () => models.close();
  });

  /** Runs a line in the prepared project. The workflow belongs to that path, so the project is put back in place. */
  async function outcomeOf(name, line) {
    rmSync(dirname(project.root), { recursive: true });
    cpSync(saved, dirname(project.root), { recursive: true });
    const ids = [(await withLedger(project, (as) => NEEDS[name]?.prepare?.(as, project))) ?? []].flat();
    const typed = line.replace(/\b(?:\w*ID|01MBAEB1\w+|audit-log-0f3a\w+)\b/g, () => ids.shift());
    const running = promisify(execFile)("sh", ["-c", `cairn() { node '${CLI}' "$@"; }; ${typed}`], {
      cwd: project.root,
      encoding: "utf8",
      env: { ...process.env, CAIRN_ACTOR: "claude", XDG_CONFIG_HOME: join(scratchFolder(), "config") },
    });
    running.child.stdin.end();
    const { code: status = 0, stdout, stderr } = await running.catch((failure) => failure);
    return { status, error: /^cairn: (.*)/m.exec(stderr)?.[1] ?? null, printed: stdout + stderr };
  }

  // A watch and a bridge never end, and have tests of their own.
  test.each(OPERATIONS.filter(({ name }) => !["graph watch", "message bridge"].includes(name)))(
    "works for $name",
    async ({ name, example }) => {
      expect(example.startsWith(`cairn ${name}`)).toBe(true);
      const { status = 0, prints = /\S/, error = null } = NEEDS[name] ?? {};
      const outcome = await outcomeOf(name, example);
      expect(outcome).toEqual({
        status,
        error: error && expect.stringMatching(error),
        printed: expect.stringMatching(prints),
      });
    },
  );

  test.each(["cairn phase start nowhere", "cairn status --bogus", "cairns status"])(
    "would fail as %s",
    async (line) => {
      expect((await outcomeOf("status", line)).status).not.toBe(0);
    },
  );

  test("is the one that is shown", () => {
    for (const { name, example } of OPERATIONS.filter((_, index) => index % 8 === 0))
      expect(project.ok(...name.split(" "), "--help")).toContain(example);
  });
});
