// `storm.ts [ROUNDS]`: how long sixteen writers wait, while others are killed or stay stopped for three seconds.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openLedger } from "../dist/src/sdk/index.js";
import { storm } from "../test/support/storm.mjs";

const folder = mkdtempSync(join(tmpdir(), "cairn-storm-"));
const dir = join(folder, "ledger");
const { acknowledged, waitsMs } = await storm(dir, Number(process.argv[2] ?? 10), 3000);

const counts = new Map<string, number>();
for await (const { data } of (await openLedger({ dir })).read({ types: ["note.added"] }))
  counts.set(data.text, (counts.get(data.text) ?? 0) + 1);
const sorted: number[] = waitsMs.sort((one: number, other: number) => one - other);
console.table({
  acknowledged: acknowledged.length,
  lost: acknowledged.filter((text: string) => !counts.has(text)).length,
  doubled: [...counts.values()].filter((count) => count > 1).length,
  "99.9th percentile wait, ms": sorted[Math.floor(sorted.length * 0.999)],
  "longest wait, ms": sorted.at(-1),
});
rmSync(folder, { recursive: true });
