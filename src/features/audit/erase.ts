import { CairnError } from "../../../projections/kernel/errors.js";
import { counted, minute, oneLine } from "../../../projections/kernel/text.js";
import { erasableById, erasableByText, type Match } from "../../engine/audit/erasable.js";
import { carryOut } from "../../engine/audit/erasing.js";
import { eventIdOf } from "../../engine/audit/event-id.js";
import { type Steps, withJournal } from "../../operation/context.js";
import { flag, optionalText } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";

export interface Erased {
  /** Whether this only shows what would be erased. */
  readonly isPreview: boolean;
  /** The events whose words go. */
  readonly events: readonly Match[];
  /** How many stored outputs and other blobs go with them. */
  readonly blobs: number;
  /** By text: the events whose facts hold it. By id: those that cite the event or share its output. */
  readonly remaining: readonly Match[];
}

const MOST_LISTED = 20;

export const erase = defineOperation({
  name: "erase",
  description: "Remove an event's words for good, and keep its facts",
  example: 'cairn erase 01MBAEB1MSNQMGD0AHD6FADRGQ --reason "It held a customer\'s address"',
  input: {
    id: optionalText("the event's id"),
    text: optionalText("every event that holds this exact text; a preview unless --yes is given"),
    reason: optionalText("why, for the record"),
    yes: flag("erase what --text matches"),
    dryRun: flag("only show what would be erased"),
  },
  cli: { positional: ["id"] },
  *run({ id, text, reason, yes, dryRun }): Steps<Erased> {
    const isPreview = dryRun === true || (text !== undefined && !yes);
    return yield* withJournal(async (journal) => {
      if ((id === undefined) === (text === undefined))
        throw new CairnError(
          "INVALID_INPUT",
          "There must be one thing to erase.",
          "Give an event's id, or --text TEXT.",
        );
      if (!isPreview && reason === undefined)
        throw new CairnError("INVALID_INPUT", "An erasure needs a reason.", 'Add --reason "…".');
      const found =
        text === undefined
          ? await erasableById(journal, eventIdOf(id as string))
          : await erasableByText(journal, text);
      if (!isPreview) await carryOut(journal, found, reason as string, text);
      return {
        isPreview,
        events: found.targets.map(({ match }) => match),
        blobs: found.blobs.length,
        remaining: found.remaining,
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

function listed(matches: readonly Match[]): string[] {
  const lines = matches
    .slice(0, MOST_LISTED)
    .map(({ id, at, actor, type }) => `  ${[id, minute(at), actor, type].map(oneLine).join("  ")}`);
  return matches.length > MOST_LISTED
    ? [...lines, `  … and ${matches.length - MOST_LISTED} more; --json has all`]
    : lines;
}
