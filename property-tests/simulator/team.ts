// A run of several clones, with their own keys and clocks, and one remote. An outsider, whose key they refuse, uses it too.

import assert from "node:assert/strict";
import { DAY_MS } from "../../projections/kernel/time.js";
import { eraseEvents } from "../../src/engine/audit/erase.js";
import { integrityOf } from "../../src/engine/audit/integrity.js";
import { newSigningKey } from "../../src/engine/log/signed-note.js";
import { Catalog } from "../../src/engine/replay/catalog.js";
import { exchange } from "../../src/features/sync/exchange.js";
import { redate } from "../../src/features/sync/redate.js";
import { entryAt } from "./fs.js";
import { marked, openJournal, readAll, secretOf } from "./programs.js";
import { Remote } from "./remote.js";
import { NO_FAULTS, world } from "./world.js";

const CLONES = ["/skewed", "/second", "/third", "/outsider", "/fresh"].map((folder) => ({
  folder,
  key: newSigningKey("cairn"),
}));
const [SKEWED, , , OUTSIDER, FRESH] = CLONES;
const HONEST = CLONES.slice(0, 3);
const keysOf = (clones) => clones.map(({ key }) => key.publicKey.text);

async function sync({ journal, clone, team }, { redates, ...flags } = {}) {
  const own = clone.key.publicKey.text;
  const options = {
    ...{ catalog: new Catalog([]), isDryRun: false, pulls: true, pushes: true, restores: false },
    ...{ allowsFuture: false, acceptedKeys: keysOf(HONEST), ownKey: () => own, signingKey: () => clone.key },
    isOwn: ({ signer }) => signer === own,
    ...flags,
  };
  await journal.store.ownChain("work", "");
  const redated = redates ? await redate(journal, own) : [];
  if (redated.length > 0) world.note("redating");
  const counts = {
    received: 0,
    sent: 0,
    leaving: [],
    forks: [],
    replaced: [],
    removed: [],
    redated,
    problems: [],
  };
  await exchange({ journal, options, counts }, team.remote);
  world.trace(clone.folder, "synced", JSON.stringify({ flags, ...counts, leaving: undefined }));
  for (const { code } of counts.problems) world.note(code);
  if (counts.removed.length > 0) world.note("removedCopy");
  return counts;
}

async function erase({ journal, clone, team }, { id, data }) {
  world.trace(clone.folder, "erases", id, data.mark);
  team.doubted.add(data.mark);
  await eraseEvents(journal, { id, reason: "simulated" }, () => []);
  if (clone !== OUTSIDER) team.erased.add(data.mark);
}

async function eraseOne(context) {
  const target = world.random.pick((await readAll(context.journal)).filter(({ erased }) => !erased));
  if (target !== undefined) await erase(context, target);
}

async function write({ journal, team }) {
  const mark = `m${++team.marks}`;
  await journal.append([marked(mark)]);
  team.written.add(mark);
}

const syncSomehow = (context) =>
  sync(context, world.random.pick([{}, {}, {}, { pushes: false }, { pulls: false }, { restores: true }]));

async function intrude(context) {
  // It may or may not know that it is refused.
  const flags = world.random.chance(0.5) ? {} : { acceptedKeys: keysOf([...HONEST, OUTSIDER]) };
  await sync(context, { ...flags, pushes: false });
  await eraseOne(context);
  await sync(context, flags);
}

function harm({ refs }) {
  const { random } = world;
  const [name, held] = random.pick([...refs]) ?? [];
  const stray = random.pick(["work/backup", "work/old/Copy"]);
  const kind = random.pick(["strayRef", "copiedRef", "lostRef"]);
  if (name === undefined || !world.note(kind)) return;
  if (kind === "lostRef") refs.delete(name);
  else
    refs.set(stray, kind === "copiedRef" ? held : { tip: "main", bytes: Buffer.from("text\n"), erased: [] });
}

/** The faults strike until people put things right. */
export async function simulateTeam(faults, sabotage = {}) {
  const { random } = world;
  const remote = new Remote();
  sabotage.remote?.(remote);
  const team = { remote, marks: 0, written: new Set(), erased: new Set(), doubted: new Set() };
  // Two clones with the same wrong clock would accept each other's events, and that cannot be undone.
  let aheadMs = 0;
  const start = (clone, program) => {
    let result: unknown;
    world.spawn(async (process) => {
      process.clockError = clone === SKEWED ? aheadMs : 0;
      result = await program({ journal: openJournal(clone.folder, sabotage), clone, team });
    });
    return () => result;
  };
  const alone = async (clone, program) => {
    const result = start(clone, program);
    await world.run();
    return result();
  };
  const putClockRight = async () => {
    const before = world.faults;
    [aheadMs, world.faults] = [0, NO_FAULTS];
    await alone(SKEWED, (context) => sync(context, { redates: true }));
    world.faults = before;
  };

  world.faults = faults;
  for (let round = 0; round < 8; round++) {
    for (const clone of HONEST.filter(() => random.chance(0.6))) {
      start(clone, async (context) => {
        if (random.chance(0.7)) await random.pick([write, write, eraseOne])(context);
        if (random.chance(0.7)) await syncSomehow(context);
      });
    }
    if (random.chance(0.1)) start(OUTSIDER, intrude);
    await world.run();
    if (random.chance(0.2)) harm(remote);
    if (aheadMs > 0 && random.chance(0.3)) await putClockRight();
    else if (random.chance(0.08) && world.note("wrongClock")) aheadMs = 365 * DAY_MS;
  }

  world.faults = NO_FAULTS;
  await putClockRight();
  await settle(alone);
  await judgeTeam(alone, team);
}

/** People sync, and do only what the messages tell them, until nothing moves. */
async function settle(alone) {
  const comply = async (context) => {
    const { problems, sent, received, replaced, removed } = await sync(context);
    const said = problems.map(({ message }) => message).join();
    if (said.includes("--redate")) await sync(context, { redates: true });
    const named = (await readAll(context.journal)).filter(({ id }) => said.includes(id));
    for (const event of named) await erase(context, event);
    for (const { chain, message } of problems)
      if (message.includes("words that were erased")) context.team.remote.refs.delete(chain);
    const trouble = problems.filter(({ code }) => code !== "SKIPPED");
    return { trouble, moved: sent + received + [named, replaced, removed, trouble].flat().length };
  };
  for (let round = 0; ; round++) {
    const outcomes = [];
    for (const clone of HONEST) outcomes.push(await alone(clone, comply));
    if (outcomes.every(({ moved }) => moved === 0)) return;
    assert(round < 6, `The clones never settle: ${JSON.stringify(outcomes)}`);
  }
}

/** All honest clones, and a fresh one, hold the same events, and erased words are nowhere. */
async function judgeTeam(alone, { remote, written, erased, doubted }) {
  const { problems } = await alone(FRESH, sync);
  assert.deepEqual(
    problems.filter(({ code }) => code !== "SKIPPED"),
    [],
  );
  const clones = [...HONEST, FRESH];
  const logs = [];
  for (const clone of clones) {
    logs.push(await alone(clone, ({ journal }) => readAll(journal)));
    assert.deepEqual(logs.at(-1), logs[0], `${clone.folder} does not agree with ${SKEWED.folder}.`);
    const found = await alone(clone, ({ journal }) => integrityOf(journal, {}, []));
    assert.deepEqual(
      found.problems.filter(({ code }) => code !== "NO_LEDGER"),
      [],
    );
  }
  const [log] = logs;
  for (const mark of written)
    assert.equal(
      log.filter(({ data }) => data.mark === mark).length,
      1,
      `${mark} is not there exactly once.`,
    );
  const places = [
    ...clones.flatMap(({ folder }) =>
      [...entryAt(folder).files(folder)].map(([path, file]) => [path, file.seen]),
    ),
    ...[...remote.refs].map(([name, { bytes }]) => [`the remote's ${name}`, bytes]),
  ];
  for (const { data, erased: isErased = false } of log) {
    assert(
      isErased ? doubted.has(data.mark) : !erased.has(data.mark),
      `${data.mark} is wrongly ${isErased ? "erased" : "kept"}.`,
    );
    const [place] = (isErased && places.find(([, bytes]) => bytes.includes(secretOf(data.mark)))) || [];
    assert.equal(place, undefined, `The erased words of ${data.mark} are still in ${place}.`);
  }
}
