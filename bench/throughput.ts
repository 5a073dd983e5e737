import type { ContenderName } from "./contenders.ts";
import { atLeast, atMost, listed, medians, row, scratchFolder, trial } from "./measure.ts";

const ROUNDS = 5;

function appending(kind: string, name: ContenderName, events: number, batch = 1): () => number {
  return () => trial(kind, name, scratchFolder(), events, batch);
}

function filled(name: ContenderName, events: number, batch: number): string {
  const dir = scratchFolder();
  trial("fill", name, dir, events, batch);
  return dir;
}

export function single(): void {
  const rates = medians(ROUNDS, {
    Cairn: appending("append", "cairn", 10_000),
    bare: appending("append", "bare", 10_000),
    SQLite: appending("append", "sqlite", 5000),
    Hypercore: appending("append", "hypercore", 3000),
    Emmett: appending("append", "emmett", 200),
  });
  row(
    "One caller, one event at a time",
    listed(rates, "/s"),
    atLeast(rates.Cairn / rates.bare, 0.75, "bare"),
  );
}

export function concurrent(): void {
  const rates = medians(ROUNDS, {
    Cairn: appending("concurrent", "cairn", 64_000),
    bare: appending("append", "bare", 10_000),
    Hypercore: appending("concurrent", "hypercore", 3200),
  });
  row("64 callers in one process", listed(rates, "/s"), atLeast(rates.Cairn / rates.bare, 15, "bare"));
}

export function batches(): void {
  const rates = medians(ROUNDS, {
    Cairn: appending("append", "cairn", 100_000, 1000),
    SQLite: appending("append", "sqlite", 100_000, 1000),
    Hypercore: appending("append", "hypercore", 100_000, 1000),
    Emmett: appending("append", "emmett", 50_000, 1000),
  });
  const best = Math.max(rates.SQLite, rates.Hypercore, rates.Emmett);
  row("Batches of 1,000", listed(rates, "/s"), atLeast(rates.Cairn / best, 2, "the best peer"));
}

export function replay(): void {
  const replaying = (name: ContenderName, events: number): (() => number) => {
    const dir = filled(name, events, 1000);
    return () => trial("replay", name, dir, events);
  };
  const rates = medians(ROUNDS, {
    Cairn: replaying("cairn", 1_000_000),
    SQLite: replaying("sqlite", 1_000_000),
    Emmett: replaying("emmett", 300_000),
    Hypercore: replaying("hypercore", 20_000),
  });
  const verdicts = [
    atLeast(rates.Cairn / rates.Emmett, 2, "Emmett"),
    atLeast(rates.Cairn / rates.SQLite, 1, "SQLite"),
  ];
  row("Replay, no snapshot", listed(rates, "/s"), ...verdicts);
}

export function verify(): void {
  for (const [events, batch] of [
    [500_000, 1000],
    [150_000, 1],
  ] as const) {
    const dir = filled("cairn", events, batch);
    const rates = medians(ROUNDS, {
      Cairn: () => trial("verify", "cairn", dir, events),
      "JSON.parse": () => trial("parse", "cairn", dir, events),
    });
    const verdict = atLeast(rates.Cairn / rates["JSON.parse"], 2.5, "JSON.parse");
    row(`\`verify\`, commits of ${batch.toLocaleString("en-US")}`, listed(rates, "/s"), verdict);
  }
}

export function memory(): void {
  const events = 10_000_000;
  const dir = filled("cairn", events, 1000);
  const peaks = {
    replay: trial("replay-memory", "cairn", dir, events),
    verify: trial("verify-memory", "cairn", dir, events),
  };
  row(
    "Peak memory of the process, 10M events",
    listed(peaks, " MB"),
    atMost(Math.max(peaks.replay, peaks.verify) / 200, 1, "200 MB"),
  );
}
