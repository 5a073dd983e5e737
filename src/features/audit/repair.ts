import { ChainRepaired } from "../../../projections/audit/events.js";
import { draft, LOG_NAMES, type LogName } from "../../../projections/kernel/event.js";
import { distinct } from "../../../projections/kernel/lists.js";
import { oneLine } from "../../../projections/kernel/text.js";
import { describeRepair } from "../../engine/audit/integrity.js";
import { noLedger } from "../../engine/audit/no-ledger.js";
import { isCorrectionChain, type Repair } from "../../engine/log/corrections.js";
import type { Journal } from "../../engine/replay/journal.js";
import { salvage, surveyChain } from "../../engine/replay/repair.js";
import { finishErasures } from "../../engine/replay/scrub.js";
import { type Op, withJournal } from "../../operation/context.js";
import { flag } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";

export interface Repaired {
  readonly repairs: readonly Repair[];
}

export const repair = defineOperation({
  name: "audit repair",
  description: "Carry on after damage: record it, and keep what is intact",
  example: "cairn audit repair --dry-run",
  input: { dryRun: flag("only show what would be recorded") },
  run: ({ dryRun = false }): Op<Repaired> =>
    withJournal(async (journal) => {
      if ((await journal.store.chains(LOG_NAMES)).length === 0) throw noLedger(journal);
      const repairs: Repair[] = [];
      for (const log of LOG_NAMES) repairs.push(...(await repairLog(journal, log, dryRun)));
      return { repairs };
    }),
  text: ({ repairs }, { dryRun }) =>
    repairs.length === 0
      ? "Nothing is damaged."
      : [
          ...repairs.map((made) =>
            oneLine(`${dryRun ? "Would repair" : "Repaired"} ${describeRepair(made)}`),
          ),
          "The damaged commits no longer count, and their bytes stay where they are.",
        ].join("\n"),
});

async function repairLog(journal: Journal, log: LogName, isDryRun: boolean): Promise<Repair[]> {
  const { corrected, store } = journal;
  const names = (await corrected.chains([log])).map(({ chain }) => chain);
  const survey = async (name: string): ReturnType<typeof surveyChain> => {
    const info = (await corrected.chains([log])).find(({ chain }) => chain === name);
    return info === undefined ? null : surveyChain(corrected, info);
  };
  const repairs: Repair[] = [];
  // Corrections come first, since the other chains cannot be read without them.
  for (const chain of distinct([...names.filter(isCorrectionChain), ...names])) {
    const found = await survey(chain);
    if (found === null) continue;
    if (isDryRun) {
      repairs.push(found.repair);
      continue;
    }
    // A writer that has not met the damage may still be appending. Once it is fenced off, look again.
    await store.retire(chain);
    const made = await salvage(corrected, (await survey(chain)) ?? found);
    await store.retire(chain, made.head.seal);
    await journal.correct(log, [draft(ChainRepaired, made)]);
    repairs.push(made);
  }
  if (!isDryRun) await finishErasures(corrected, log, false);
  return repairs;
}
