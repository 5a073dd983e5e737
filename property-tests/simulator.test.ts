import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { PACKAGE_ROOT, startNode } from "../test/support/scratch.js";
import { SABOTAGE } from "./simulator/sabotage.js";

const RUN = [
  "--import",
  pathToFileURL(join(PACKAGE_ROOT, "node_modules/tsx/dist/loader.mjs")).href,
  join(import.meta.dirname, "simulator/run.ts"),
];
const simulate = (...args) =>
  startNode([...RUN, ...args], { env: { ...process.env, CAIRN_TEST_THREADS: "1" } }).done;

test("2,000 schedules keep every guarantee, and meet every fault", { timeout: 240_000 }, async () => {
  const { status, stdout, stderr } = await simulate("2000", process.env.CAIRN_TEST_SEED ?? "1");
  expect([status, stderr]).toEqual([0, ""]);
  const { passed, faults } = JSON.parse(stdout);
  expect(passed).toBe(2000);
  const expected =
    "absentLock clockJump copiedFolder diskFull erasure failedSync kill pause powerCut preempt stolenLock tornWrite";
  for (const fault of expected.split(" ")) expect(faults[fault], fault).toBeGreaterThan(100);
  const rarer = "HELD_BACK SKIPPED copiedRef pruning strayRef wrongClock";
  for (const fault of rarer.split(" ")) expect(faults[fault], fault).toBeGreaterThan(0);
});

test.each([
  ["a prune's mark that cannot be written leaves one chain", 19291, 33236],
  ["a write that a prune overtakes is not reported as refused", 517012, 517367],
  ["the copy of a prune that died loses erased words", 522523, 574323, 597084, 2003454],
  ["a prune's copy outlives an erasure that was not on disk", 71189],
  ["a lost ref of a chain that a redating emptied is no rollback", 3900, 525900],
])("%s", async (_, ...seeds) => {
  for (const seed of seeds)
    expect(await simulate("1", String(seed))).toMatchObject({ status: 0, stderr: "" });
});

test.each(Object.keys(SABOTAGE))(
  "without the %s a schedule fails, and its seed repeats the failure",
  { timeout: 240_000 },
  async (sabotage) => {
    const found = await simulate("20000", "1", sabotage);
    const [, seed] = /^Seed (\d+) fails/.exec(found.stderr);
    const repeated = await simulate("1", seed, sabotage);
    expect([found.status, repeated.status]).toEqual([1, 1]);
    expect(repeated.stderr.split("\n")[1]).toBe(found.stderr.split("\n")[1]);
  },
);
