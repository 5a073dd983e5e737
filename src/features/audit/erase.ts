import { counted, minute, oneLine } from "../../../projections/kernel/text.js";
import type { ErasureMatch } from "../../engine/audit/erasable.js";
import { type Erased, eraseEvents } from "../../engine/audit/erase.js";
import { Journal } from "../../engine/replay/journal.js";
import { attempt, CurrentLedger, type OpGen, redactor } from "../../operation/context.js";
import { flag, optionalText } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { recoverSnapshots, refreshCopy } from "../../operation/recover.js";
import { ownedBlobs } from "./owned-blobs.js";
import { storedFor } from "./session-events.js";

const MAX_LISTED = 20;

export const erase = defineOperation({
  name: "erase",
  description: "Remove an event's words for good, and keep its facts",
  example: 'cairn erase 01MBAEB1MSNQMGD0AHD6FADRGQ --reason "It held a customer\'s address"',
  input: {
    id: optionalText("the event's id"),
    text: optionalText("every event that holds this exact text; a preview unless --yes is given"),
    session: optionalText("all that this session stored, with its steps' approvals"),
    force: flag("erase even if one of your projections would return to an earlier state"),
    reason: optionalText("why, for the record"),
    yes: flag("erase what --text matches"),
    dryRun: flag("only show what would be erased"),
  },
  cli: { positional: ["id"] },
  *run(input): OpGen<Erased> {
    const { journal, local } = yield* CurrentLedger;
    const { session } = input;
    const redacting = yield* redactor;
    const eraseIn = async (ledger: Journal): Promise<Erased> =>
      eraseEvents(
        ledger,
        input,
        await ownedBlobs(),
        session ? storedFor(session, redacting.text(session)) : undefined,
      );
    return yield* attempt(async () => {
      const erased = await eraseIn(journal);
      if (!erased.isPreview) await recoverSnapshots(journal);
      if (local === undefined || input.id !== undefined || (await local.chains(["work"])).length === 0)
        return erased;
      // The folder's copy of a ledger in PostgreSQL may hold events that the database never got.
      await refreshCopy(journal, local);
      const folder = new Journal(local, journal.author);
      const { events } = await eraseIn(folder).finally(() => folder.close());
      return {
        ...erased,
        events: [...new Map([...erased.events, ...events].map((one) => [one.id, one])).values()],
      };
    });
  },
  text: ({ isPreview, events, blobs, remaining }, { text }) => {
    const what = `the words of ${counted(events.length, "event")}${blobs === 0 ? "" : `, and ${counted(blobs, "blob")}`}`;
    const left =
      text === undefined
        ? "These cite it or share its output, and may repeat its words:"
        : "These hold it in their facts, which cannot be erased:";
    const isEmpty = events.length === 0 && blobs === 0;
    return [
      isEmpty ? "No event has such words to erase." : `${isPreview ? "This would erase" : "Erased"} ${what}:`,
      ...listed(events),
      ...(remaining.length === 0 ? [] : [left, ...listed(remaining)]),
      ...(isPreview && !isEmpty && text !== undefined
        ? ['To erase them for good, add --yes --reason "…".']
        : []),
    ].join("\n");
  },
});

function listed(matches: readonly ErasureMatch[]): string[] {
  const lines = matches
    .slice(0, MAX_LISTED)
    .map(({ id, at, actor, type }) => `  ${[id, minute(at), actor, type].map(oneLine).join("  ")}`);
  return matches.length > MAX_LISTED
    ? [...lines, `  … and ${matches.length - MAX_LISTED} more; --json has all`]
    : lines;
}
