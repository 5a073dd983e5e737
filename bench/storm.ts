// `storm.ts [ROUNDS]`: how long sixteen writers wait, while others are killed or stay stopped for three seconds.
import { join } from "node:path";
import { openLedger } from "../dist/lib/index.js";
import { storm } from "../test/support/storm.mjs";
import { atMost, listed, row, scratchFolder } from "./measure.ts";

const dir = join(scratchFolder(), "ledger");
const { acknowledged, waitsMs } = await storm(dir, Number(process.argv[2] ?? 10), 3000);

const counts = new Map<string, number>();
for await (const { data } of (await openLedger({ dir })).read({ types: ["note.added"] }))
  counts.set(data.text, (counts.get(data.text) ?? 0) + 1);
const sorted: number[] = waitsMs.sort((one: number, other: number) => one - other);
const outcome = {
  acknowledged: acknowledged.length,
  lost: acknowledged.filter((text: string) => !counts.has(text)).length,
  doubled: [...counts.values()].filter((count) => count > 1).length,
};
const waits = {
  "99.9th percentile": sorted[Math.floor(sorted.length * 0.999)] as number,
  longest: sorted.at(-1) as number,
};
row(
  "16 writers, some killed or stopped",
  `${listed(outcome, "")}; ${listed(waits, " ms")}`,
  atMost(waits.longest / 1000, 1, "a second"),
);
