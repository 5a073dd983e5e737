// `streams.ts ROW` prints the rows that a service waits for: one session's events, subscribers, and a slow disk.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { openLedger } from "../dist/lib/index.js";
import { type Note, notes } from "./data.ts";
import { atMost, listed, row, SEED, scratchFolder } from "./measure.ts";

const EVENTS = 1_000_000;
const PER_SESSION = 20;
/** How many sessions write at one time. */
const OPEN_SESSIONS = 50;
const pool = notes(10_000, SEED);

/** The readers take turns, and each reads a session only once. */
async function medianMs<Name extends string>(
  readers: Record<Name, (round: number) => unknown>,
): Promise<Record<Name, number>> {
  const [turns, perTurn] = [20, 200];
  const timed = Object.entries<(round: number) => unknown>(readers).map(([name, read]) => ({
    name,
    read,
    times: [] as number[],
  }));
  for (let first = 0; first < turns * perTurn; first += perTurn)
    for (const { read, times } of timed)
      for (let round = first; round < first + perTurn; round++) {
        const began = performance.now();
        await read(round);
        times.push(performance.now() - began);
      }
  return Object.fromEntries(
    timed.map(({ name, times }) => [name, times.sort((one, other) => one - other)[times.length >> 1]]),
  ) as Record<Name, number>;
}

/** A commit is verified whole, so a session costs more to read when its events share commits with others'. */
async function session(): Promise<void> {
  const layouts = {
    "each written in one commit": { commit: PER_SESSION, open: 1 },
    "scattered, in commits of 10": { commit: 10, open: OPEN_SESSIONS },
  };
  for (const [layout, { commit, open }] of Object.entries(layouts)) {
    const dir = scratchFolder();
    const ledger = await openLedger({ dir });
    const table = new DatabaseSync(join(dir, "events.db"));
    table.exec(`CREATE TABLE events (seq INTEGER PRIMARY KEY, session TEXT, type TEXT, data TEXT);
      CREATE INDEX by_session ON events (session, seq); BEGIN`);
    const insert = table.prepare("INSERT INTO events (session, type, data) VALUES (?, ?, ?)");
    for (let first = 0; first < EVENTS; first += commit) {
      const events = Array.from({ length: commit }, (_, step) => {
        const index = first + step;
        const number = Math.floor(index / (open * PER_SESSION)) * open + (index % open);
        return { ...(pool[index % pool.length] as Note), session: `s${number}` };
      });
      await ledger.append(events);
      for (const { session, type, data } of events) insert.run(session, type, JSON.stringify(data));
    }
    table.exec("COMMIT");
    const select = table.prepare("SELECT seq, type, data FROM events WHERE session = ? ORDER BY seq");
    const nameOf = (round: number): string => `s${(round * 7919 + SEED) % (EVENTS / PER_SESSION)}`;
    const times = await medianMs({
      Cairn: async (round) =>
        assert.equal((await Array.fromAsync(ledger.read({ session: nameOf(round) }))).length, PER_SESSION),
      SQLite: (round) =>
        assert.equal(
          select.all(nameOf(round)).map(({ data }) => JSON.parse(data as string)).length,
          PER_SESSION,
        ),
    });
    row(
      `One session's 20 events among 1M, ${layout}`,
      listed(times, " ms"),
      atMost(times.Cairn / times.SQLite, 3, "SQLite"),
    );
    await ledger.close();
  }
}

async function subscribers(): Promise<void> {
  const [count, appends] = [500, 5000];
  const ledger = await openLedger({ dir: scratchFolder() });
  const meanMs = async (): Promise<number> => {
    const began = performance.now();
    for (let index = 0; index < appends; index++)
      await ledger.append([{ ...(pool[index] as Note), session: `s${index % count}` }]);
    return (performance.now() - began) / appends;
  };
  await meanMs();
  const idle = await meanMs();
  const heard = Array.from({ length: count }, async (_, index) => {
    let left = appends / count;
    for await (const _ of ledger.subscribe({ session: `s${index}` })) if (--left === 0) return;
  });
  const busy = await meanMs();
  await Promise.all(heard);
  row(
    "An append with 500 subscribers",
    listed({ idle, "a session each": busy }, " ms"),
    atMost(busy / idle, 2, "idle"),
  );
  await ledger.close();
}

/** Counts the syncs that the event loop's own thread waits for, while strace makes each take 20 ms. */
function slowDisk(): void {
  const trace = [
    "-f",
    "--seccomp-bpf",
    "-e",
    "trace=fsync,fdatasync",
    "-e",
    "inject=fsync,fdatasync:delay_exit=20000",
  ];
  const command = [process.execPath, ...process.execArgv, import.meta.filename, "writing"];
  const [pid, ...calls] = execFileSync("strace", [...trace, "-o", "|cat", ...command], { encoding: "utf8" })
    .trim()
    .split("\n")
    .sort()
    .reverse();
  const syncs = calls.filter((line) => /sync\(/.test(line));
  const held = syncs.filter((line) => line.startsWith(`${pid?.slice("pid ".length)} `)).length;
  assert(syncs.length > 50);
  row(
    "The event loop, when a sync takes 20 ms",
    `${syncs.length} syncs; ${held} on its thread`,
    held === 0 ? "never held: met" : "MISSED",
  );
}

async function writing(): Promise<void> {
  console.log(`pid ${process.pid}`);
  const ledger = await openLedger({ dir: join(scratchFolder(), "new"), session: "run" });
  for (const note of pool.slice(0, 50)) await ledger.append([note]);
  await ledger.step("large", () => "x".repeat(100_000));
  await ledger.erase({ session: "run", reason: "Asked to" });
  await ledger.close();
}

/** Prints the ids of five notes, spread over a repository's history. */
async function spreadNotes(): Promise<void> {
  const ledger = await openLedger({ cwd: process.argv[3] });
  const ids = await Array.fromAsync(ledger.read({ types: ["note.added"] }), ({ id }) => id);
  for (const share of [0.1, 0.3, 0.5, 0.7, 0.99]) console.log(ids[Math.floor(share * ids.length)]);
}

const ROWS: Record<string, () => unknown> = { session, subscribers, slowDisk, writing, notes: spreadNotes };
await ROWS[process.argv[2] as string]?.();
