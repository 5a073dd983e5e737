import { type Op, withJournal } from "../../operation/context.js";
import { about, type Diagnostic, warning } from "../../operation/diagnostics.js";
import { futureTimeOf } from "./clock.js";

export function examine(): Op<Diagnostic[]> {
  return about(
    "clock",
    withJournal(async (journal) => {
      // The remarks on the ledger say why it cannot be read.
      const chains = await journal.store.chains(["work"]).catch(() => []);
      const time = chains.map(({ witness }) => futureTimeOf(journal, witness)).find((one) => one !== null);
      const fix = "Check this machine's clock. Once it is right, run: cairn sync --redate";
      return time === undefined
        ? []
        : [warning(`Some events are dated ${time}, which other clones skip.`, fix)];
    }),
  );
}
