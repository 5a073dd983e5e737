// Appends `count` notes, and prints the text of each once it is acknowledged.
import { writeSync } from "node:fs";
import { openLedger } from "../../dist/src/sdk/index.js";

const [dir, name, count] = process.argv.slice(2);
const ledger = await openLedger({ dir });
for (let index = 0; index < Number(count); index++) {
  await ledger.append([{ type: "note.added", data: { text: `${name}-${index}` } }]);
  writeSync(1, `${name}-${index}\n`);
}
await ledger.close();
