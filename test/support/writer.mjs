// Appends `count` notes, or goes on until its input ends. It prints each one's text once it is acknowledged,
// with how long that took, or 0 if the process was stopped meanwhile.
import { writeSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { openLedger } from "cairnlog";

const [dir, name, count] = process.argv.slice(2);
let isWanted = true;
let wasStopped = false;
process.on("SIGCONT", () => {
  wasStopped = true;
});
if (count === undefined) {
  process.stdin.resume().on("end", () => {
    isWanted = false;
  });
}

const ledger = await openLedger({ dir });
for (let index = 0; isWanted && index < Number(count ?? Number.POSITIVE_INFINITY); index++) {
  const began = performance.now();
  await ledger.append([{ type: "note.added", data: { text: `${name}-${index}` } }]);
  const waitedMs = performance.now() - began;
  // A signal that came during the append is seen at the next turn.
  for (const _ of [1, 2]) await setImmediate();
  writeSync(1, `${name}-${index} ${wasStopped ? 0 : Math.round(waitedMs)}\n`);
  wasStopped = false;
}
await ledger.close();
