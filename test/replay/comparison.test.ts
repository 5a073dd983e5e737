import { expect, test } from "vitest";
import { RowByRow } from "../../src/engine/replay/comparison.js";
import { SnapshotFolder } from "../../src/engine/replay/manifest.js";
import { Segment } from "../../src/engine/replay/segment.js";
import { memoryStore } from "../../src/sdk/testing.js";

/** More than a comparison keeps in memory. */
const KEYS = Array.from({ length: 40_000 }, (_, index) => `row ${index}`);

test.each([
  ["agrees with the same rows", 0, true],
  ["notices a change to a row that it had let go of", 1, false],
])("a comparison %s", (_, added, agrees) => {
  const folder = new SnapshotFolder(memoryStore().cache, { log: "work", correctionBytes: 0, fold: "rows" });
  const snapshot = Segment.write(folder, "rows", new Map(KEYS.map((key) => [key, 1])));
  const rows = new RowByRow([snapshot]);
  for (const key of KEYS) rows.set(key, 1);
  rows.set("row 7", rows.get("row 7") + added);
  expect(rows.agrees()).toBe(agrees);
});
