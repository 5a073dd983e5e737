import { join } from "node:path";
import { expect, test } from "vitest";
import { collect, open } from "../support/ledgers.js";
import { scratchFolder } from "../support/scratch.js";
import { storm } from "../support/storm.mjs";

test("sixteen first writers that are killed and stopped lose, double and refuse nothing", {
  timeout: 240_000,
}, async () => {
  const dir = join(scratchFolder(), "ledger");
  const { statuses, acknowledged } = await storm(dir, 4);
  expect(statuses.filter((status) => status !== 0)).toEqual(Array(4).fill("SIGKILL"));

  const ledger = await open({ dir });
  const events = await collect(ledger.read());
  const texts = new Set(events.map(({ data }) => data.text));
  expect(acknowledged.length).toBeGreaterThan(64);
  expect(acknowledged.filter((text) => !texts.has(text))).toEqual([]);
  expect(texts.size).toBe(events.length);
  expect(events.map(({ id }) => id)).toEqual(events.map(({ id }) => id).sort());
  expect(await ledger.verify()).toMatchObject({ ok: true, chains: [{ events: events.length }] });
});
