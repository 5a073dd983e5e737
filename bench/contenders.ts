import { hash, randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import type { Note } from "./data.ts";

export interface Contender {
  /** Resolves when the contender says that the events are stored. */
  append(events: readonly Note[]): unknown;
  /** Folds every event, from nothing, into the total length of their text. */
  replay?(): Promise<number>;
  close(): unknown;
}

async function cairn(dir: string): Promise<Contender> {
  const { builtInEvents, defineProjection, openLedger } = await import("../dist/lib/index.js");
  const ledger = await openLedger({ dir, cwd: dir });
  const evolve = (sum: number, event: Pick<Note, "data">): number => sum + event.data.text.length;
  return {
    append: (events) => ledger.append(events),
    // A new projection with no version has neither live state nor a snapshot.
    replay: () =>
      ledger.project(
        defineProjection({ name: "length", events: [builtInEvents["note.added"]], initial: 0, evolve }),
      ),
    close: () => ledger.close(),
  };
}

async function bare(dir: string): Promise<Contender> {
  const file = fs.openSync(join(dir, "events.jsonl"), "a");
  return {
    append: (events) => {
      fs.writeSync(file, events.map((event) => `${JSON.stringify(event)}\n`).join(""));
      fs.fdatasyncSync(file);
    },
    close: () => fs.closeSync(file),
  };
}

async function sqlite(dir: string): Promise<Contender> {
  const { DatabaseSync } = await import("node:sqlite");
  const database = new DatabaseSync(join(dir, "events.db"));
  database.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
    CREATE TABLE IF NOT EXISTS events (seq INTEGER PRIMARY KEY, id TEXT UNIQUE, type TEXT, at TEXT, data TEXT, hash TEXT)`);
  const insert = database.prepare("INSERT INTO events (id, type, at, data, hash) VALUES (?, ?, ?, ?, ?)");
  const last = database.prepare("SELECT hash FROM events ORDER BY seq DESC LIMIT 1");
  // Ids that rise, as Cairn's do, spare the index random writes.
  const run = randomUUID().slice(0, 8);
  let counter = 0;
  return {
    append: (events) => {
      database.exec("BEGIN IMMEDIATE");
      const at = new Date().toISOString();
      let chained = String(last.get()?.hash ?? "");
      for (const { type, data } of events) {
        const [id, text] = [`${run}-${String(counter++).padStart(17, "0")}`, JSON.stringify(data)];
        chained = hash("sha256", chained + id + type + at + text);
        insert.run(id, type, at, text, chained);
      }
      database.exec("COMMIT");
    },
    replay: async () => {
      let sum = 0;
      for (const row of database.prepare("SELECT id, type, at, data FROM events ORDER BY seq").iterate()) {
        sum += JSON.parse(row.data as string).text.length;
      }
      return sum;
    },
    close: () => database.close(),
  };
}

async function hypercore(dir: string): Promise<Contender> {
  const { default: Hypercore } = await import("hypercore");
  const core = new Hypercore(dir, { valueEncoding: "json" });
  await core.ready();
  return {
    append: (events) => core.append(events),
    replay: async () => {
      let sum = 0;
      for await (const event of core.createReadStream()) sum += event.data.text.length;
      return sum;
    },
    close: () => core.close(),
  };
}

async function emmett(dir: string): Promise<Contender> {
  const { getSQLiteEventStore } = await import("@event-driven-io/emmett-sqlite");
  const store = getSQLiteEventStore({ fileName: join(dir, "events.db") });
  const evolve = (sum: number, event: Note): number => sum + event.data.text.length;
  return {
    append: (events) => store.appendToStream("notes", [...events]),
    replay: async () => (await store.aggregateStream("notes", { evolve, initialState: () => 0 })).state,
    close: () => {},
  };
}

export const CONTENDERS = { cairn, bare, sqlite, hypercore, emmett };
export type ContenderName = keyof typeof CONTENDERS;
