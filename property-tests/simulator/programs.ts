// What the simulated processes do, through the real engine and the real file store, and what they were told.

import assert from "node:assert/strict";
import * as Schema from "effect/Schema";
import { CairnError } from "../../projections/kernel/errors.js";
import { draft } from "../../projections/kernel/event.js";
import { defineProjection } from "../../projections/kernel/projection.js";
import { defineEvent } from "../../projections/shared/schema.js";
import { eraseEvents } from "../../src/engine/audit/erase.js";
import { findTip } from "../../src/engine/log/tip.js";
import { replaceActivity } from "../../src/engine/prune/replace.js";
import { Catalog } from "../../src/engine/replay/catalog.js";
import { Journal } from "../../src/engine/replay/journal.js";
import { Disk } from "../../src/engine/stores/file/disk.js";
import { fileStore } from "../../src/engine/stores/file/store.js";
import { machine } from "./host.js";
import { world } from "./world.js";

/** `seen` is how many events its writer's decision saw. */
function definitionsIn(log) {
  const Marked = defineEvent({
    type: "marked",
    log,
    schema: Schema.Struct({ mark: Schema.String, seen: Schema.optional(Schema.Int), secret: Schema.String }),
    facts: ["mark", "seen"],
    erased: { secret: "" },
  });
  const evolve = (all, { data }) => [...all, data.secret];
  return {
    Marked,
    secrets: defineProjection({ name: "secrets", version: 1, events: [Marked], initial: [], evolve }),
  };
}

const DEFINITIONS = { work: definitionsIn("work"), activity: definitionsIn("activity") };
const Chatter = defineEvent({ type: "chatter", log: "activity", schema: Schema.Struct({}) });

export const folded = (journal) =>
  journal.query({ secrets: DEFINITIONS[world.log].secrets }, ({ secrets }) => secrets);

export const secretOf = (mark) => `<secret of ${mark}>`;
export const marked = (mark, seen, envelope) =>
  draft(DEFINITIONS[world.log].Marked, { mark, seen, secret: secretOf(mark) }, envelope);

/** What the processes that use one folder have been told. */
export class Record {
  /** By mark: its id, and the marks that were acknowledged before it was asked for. */
  acknowledged = new Map();
  refused = new Set();
  /** The marks of each commit that was tried. */
  commits = [];
  /** The marks of erased events, by id. */
  erased = new Map();
  blobs = new Map();
  /** In a copy, the original's marks that were in doubt. One may become whole later, as if a sync had brought it. */
  inherited = [];

  constructor(readonly folder) {}

  /** A key that was tried again brings the same words again, perhaps after their erasure. */
  isRepeated(mark) {
    return this.commits.filter(([first]) => first === mark).length > 1;
  }

  copyTo(folder) {
    const inDoubt = this.commits.flat().filter((mark) => !this.acknowledged.has(mark));
    return Object.assign(new Record(folder), structuredClone({ ...this, folder, inherited: inDoubt }));
  }
}

/** Any call to the store may wait for its turn, or be made in the middle of another process's. */
function scheduled(target) {
  const call = (name, args) => {
    const { current } = world;
    world.trace(name, target.chain ?? args[0], args[0]?.length ?? args[0]?.number);
    const result = target[name](...args);
    current.isSheltered = false;
    return name === "openChain" ? result.then(scheduled) : result;
  };
  const inTurn = (name, args) =>
    new Promise((resolve) => {
      const interject = () => {
        const result = call(name, args);
        result.catch(() => {});
        world.later(0, () => resolve(result));
      };
      world.later(0, () => resolve(call(name, args)), name === "openChain" ? undefined : interject);
    });
  return new Proxy(target, {
    get: (_, name) => {
      if (typeof target[name] !== "function") return target[name];
      return (...args) =>
        name !== "close" && world.strikes("switch") ? inTurn(name, args) : call(name, args);
    },
  });
}

/** A call that began in the middle of another process's goes on after it, and is still its own process's. */
function boundTo(process, calls) {
  const bound =
    (call) =>
    (...args) => {
      const running = world.current;
      world.current = process;
      try {
        return call(...args);
      } finally {
        world.current = running;
      }
    };
  return Object.fromEntries(Object.entries(calls).map(([name, call]) => [name, bound(call)]));
}

export function openJournal(folder, { fs = (same) => same, store = (same) => same, corrected } = {}) {
  const disk = new Disk({ ...machine, fs: fs(boundTo(world.current, machine.fs)) });
  const files = scheduled(store(fileStore(() => ({ current: folder, home: folder }), disk)));
  const journal = new Journal(files, { actor: "simulated", surroundings: { home: "", secrets: [] } });
  corrected?.(journal.corrected);
  return journal;
}

export async function readAll(journal) {
  const events = [];
  for await (const batch of journal
    .reading(new Catalog([DEFINITIONS[world.log].Marked]))
    .batches({ types: ["marked"] }))
    events.push(...batch);
  return events;
}

async function write({ record, process }, marks, commit, isOnlyTry = true) {
  const earlier = [...record.acknowledged.keys()];
  record.commits.push(marks);
  try {
    const { events, duplicates } = await commit();
    if (!process.isAlive) return;
    for (const { id, data } of events)
      record.acknowledged.set(data.mark, { id, earlier: duplicates > 0 ? [] : earlier });
  } catch (error) {
    if (process.isAlive && isOnlyTry && error.code !== "OUTCOME_UNKNOWN")
      for (const mark of marks) record.refused.add(mark);
    throw error;
  }
}

export const PROGRAMS = {
  append(context) {
    const marks = Array.from({ length: 1 + world.random.below(3) }, context.nextMark);
    return write(context, marks, () => context.journal.append(marks.map((mark) => marked(mark))));
  },

  appendTogether: (context) =>
    Promise.all([PROGRAMS.append(context), PROGRAMS.decide(context)].map(excusing)),

  appendByKey(context) {
    const key = `${context.record.folder}-key-${world.random.below(2)}`;
    return write(context, [key], () => context.journal.append([marked(key, undefined, { key })]), false);
  },

  decide(context) {
    const mark = context.nextMark();
    const { secrets } = DEFINITIONS[world.log];
    return write(context, [mark], () =>
      context.journal.transact({ secrets }, (states) => [marked(mark, states.secrets.length)]),
    );
  },

  async read({ journal, record, process }) {
    const [acknowledged, erased] = [[...record.acknowledged.keys()], [...record.erased.values()]];
    const events = await readAll(journal);
    const secrets = await folded(journal);
    if (!process.isAlive) return;
    for (const mark of acknowledged)
      assert(
        events.some(({ data }) => data.mark === mark),
        `A reader missed ${mark}.`,
      );
    for (const { data, erased } of events) assert.equal(data.secret, erased ? "" : secretOf(data.mark));
    for (const mark of erased)
      assert(!secrets.includes(secretOf(mark)), `A reader saw the erased words of ${mark}.`);
  },

  async erase({ journal, record, process }) {
    const [mark, { id } = {}] = world.random.pick([...record.acknowledged]) ?? [];
    if (mark === undefined) return;
    world.note("erasure");
    await eraseEvents(journal, { id, reason: "simulated" }, () => []);
    if (process.isAlive) record.erased.set(id, mark);
  },

  async prune({ journal }) {
    await journal.append([draft(Chatter, {})]);
    world.note("pruning");
    const { corrected } = journal;
    const cursor = await findTip(corrected, await corrected.chains(["activity"]));
    await replaceActivity(journal, {
      ...{ before: "", events: 1, blobs: 0, cursor, corrections: corrected.corrections("activity") },
      isRemoved: ({ lines }) => lines.every(({ type }) => type === Chatter.type),
      isOvertakenBy: () => false,
    });
  },

  async storeBlob({ journal, record, process, nextMark }) {
    const content = nextMark().repeat(40);
    const hash = await journal.putBlob(Buffer.from(content));
    if (process.isAlive) record.blobs.set(hash, content);
  },
};

/** A faulty disk may refuse a request, and so may a prune that overtakes it. Nothing may make the ledger read as damaged. */
export function excusing(running) {
  return running.catch((error) => {
    const hasDiskFailed = world.struck.diskFull > 0 || world.struck.failedSync > 0;
    const isExcused = ["DISK_FULL", "OUTCOME_UNKNOWN", "LEDGER_UNREACHABLE"].includes(error.code);
    if (
      world.struck.pruning > 0 &&
      /(?:pruned|retired|changed) meanwhile|moved or removed/.test(error.message)
    )
      return;
    if (world.current.isAlive && !(error instanceof CairnError && isExcused && hasDiskFailed)) throw error;
  });
}
