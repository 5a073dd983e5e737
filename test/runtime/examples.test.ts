import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { lacksPostgres, startPostgres } from "../support/postgres.mjs";
import { PACKAGE_ROOT, startNode } from "../support/scratch.js";

async function run(example, ...args) {
  const tsx = join(PACKAGE_ROOT, "node_modules/tsx/dist/cli.mjs");
  const { status, stdout, stderr } = await startNode([tsx, `examples/${example}/main.ts`, ...args], {
    cwd: PACKAGE_ROOT,
  }).done;
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return stdout;
}

test("a killed runtime resumes with its goal, steering and queue, and runs no tool twice", async () => {
  const output = await run("runtime");
  expect(output.match(/^Turn .*/gm)).toEqual([
    "Turn 1, attempt 1, from the goal: Fix the reconnect bug and validate the change",
    "Turn 1, attempt 2, from the goal: Fix the reconnect bug and validate the change",
    "Turn 2, attempt 1, from the queue: Then add a regression test",
    "Turn 3, attempt 1, from the goal: Fix the reconnect bug and validate the change",
  ]);
  expect(output).toMatch(/killed by SIGKILL[\s\S]*Goal \(active\)[\s\S]*1 turn queued/);
  expect(output).toContain(
    "complete. The tools ran:\nread client.ts\nedit client.ts, inside only\nwrite client.test.ts\nrun tests\n\n",
  );
  expect(output).toContain("the same code: all 18 steps match.");
  expect(output).toContain(
    'changed code: After 9 matching steps, "2/1/model" was recorded with other input.',
  );
});

test("three workers finish a graph of tasks in worktrees, though one is killed", async () => {
  const output = await run("team");
  const [, victim] = /^(\S+) is killed/m.exec(output);
  expect(output.match(/: completed by \S+ at attempt \d, verified/g)).toHaveLength(5);
  expect(output).toMatch(/takes over the half-done lexer \(attempt 2\)/);
  expect(output).toMatch(new RegExp(`lexer.txt: worked on by ${victim}, then worked on by (?!${victim})`));
  expect(output).toContain("Merged: docs.txt, lexer.txt, parser.txt, release.txt, types.txt\n");
  expect(output).toContain("Swept 5 worktrees.");
});

test.skipIf(lacksPostgres)(
  "two replicas that are killed for a minute, beside a restarting database, refund nothing twice and lose nothing",
  { timeout: 240_000 },
  async () => {
    const server = await startPostgres();
    onTestFinished(() => server.stop());
    const running = run("service", server.url);
    for (const _ of [1, 2, 3]) await setTimeout(15_000).then(server.restart);
    const output = await running;
    const [orders, , unknown] = output.match(/\d+/g).map(Number);
    expect(orders - unknown).toBeGreaterThan(8);
    expect(output).toContain("Refunded twice: 0. Lost without a report: 0.");
  },
);
