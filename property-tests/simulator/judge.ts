// What must hold of a folder once the faults have stopped, whatever they were.

import assert from "node:assert/strict";
import { everyFold, integrityOf } from "../../src/engine/audit/integrity.js";
import { entryAt } from "./fs.js";
import { folded, openJournal, PROGRAMS, readAll, secretOf } from "./programs.js";
import { world } from "./world.js";

export async function judge(context) {
  const { journal, record } = context;
  await PROGRAMS.append(context);
  const events = await readAll(journal);
  const secrets = await folded(journal);
  const { problems } = await integrityOf(journal, {}, everyFold(journal));
  assert.deepEqual(problems, []);
  assert.deepEqual(
    secrets,
    events.map(({ data }) => data.secret),
    "The projection differs from the log.",
  );
  judgeWrites(record, events, true);
  judgeErasures(record, events);
  for (const [hash, content] of record.blobs)
    assert.equal(String(await journal.getBlob(hash)), content, "A blob was lost.");
}

/** In a folder and its copy, as in two clones, writers decide apart. */
export function judgeWrites({ acknowledged, refused, commits, inherited }, events, isOneFolder) {
  const idsOf = (mark) => events.filter(({ data }) => data.mark === mark).map(({ id }) => id);
  for (const [mark, { id, earlier }] of acknowledged) {
    assert(idsOf(mark).includes(id), `${mark} was acknowledged, and is lost.`);
    for (const cause of earlier)
      assert(idsOf(cause)[0] < id, `${mark} sorts before ${cause}, which it follows.`);
  }
  for (const mark of refused) assert.equal(idsOf(mark).length, 0, `${mark} was refused, and is stored.`);
  for (const marks of commits) {
    const counts = new Set(marks.map((mark) => idsOf(mark).length));
    assert.equal(counts.size, 1, `The commit of ${marks} is not whole.`);
    assert([...counts][0] <= 1 || (!isOneFolder && marks[0].includes("key")), `${marks} is stored twice.`);
  }
  if (!isOneFolder) return;
  let late = 0;
  for (const [index, { data }] of events.entries()) {
    const { mark, seen = index } = data;
    if (inherited.includes(mark)) late++;
    else
      assert(
        seen <= index && seen >= index - late,
        `${mark} was decided on a state that it does not follow.`,
      );
  }
}

function judgeErasures(record, events) {
  const files = [...entryAt(record.folder).files()];
  for (const { id, data, erased } of events) {
    assert(erased || !record.erased.has(id), `The erasure of ${data.mark} is lost.`);
    assert.equal(data.secret, erased ? "" : secretOf(data.mark));
    const isRepeated = record.isRepeated(data.mark);
    const holder =
      !erased || isRepeated ? undefined : files.find(([, file]) => file.seen.includes(secretOf(data.mark)));
    assert.equal(holder?.[0], undefined, `The erased words of ${data.mark} are still in ${holder?.[0]}.`);
  }
}

/** Harms the folder, so it comes last. */
export async function judgeWitness({ journal, record }) {
  const file = entryAt(`${record.folder}/${await journal.store.ownChain(world.log, "")}.jsonl`);
  file.seen = file.seen.subarray(0, file.seen.lastIndexOf("\n\n[") + 1);
  const { problems } = await integrityOf(openJournal(record.folder), {}, []);
  assert.notDeepEqual(problems, [], "The last commit was cut off, and nothing noticed.");
}
