import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { startNode } from "../test/support/scratch.js";

const RUNS = 600;
/** The process is ended if it passes either cap. A parser that is linear uses a small part of each. */
const [HEAP_MEGABYTES, TIME_MS] = [256, 120_000];

test.each(["scanner", "Markdown plan", "JSON plan", "checkpoint", "proof", "bundle", "bundle index"])(
  "the %s parser answers or refuses any input",
  { timeout: 2 * TIME_MS },
  async (target) => {
    const args = [join(import.meta.dirname, "fuzz.mjs"), target, RUNS, fc.readConfigureGlobal().seed].map(
      String,
    );
    const { status, stdout, stderr } = await startNode(
      [`--max-old-space-size=${HEAP_MEGABYTES}`, "--import", "tsx", ...args],
      {
        timeout: TIME_MS,
      },
    ).done;
    expect([status, stderr]).toEqual([0, ""]);
    expect(Number(stdout)).toBeGreaterThan(0);
    expect(Number(stdout)).toBeLessThan(RUNS);
  },
);
