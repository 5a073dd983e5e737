import { checkName } from "../../../projections/evidence/checks.js";
import { CheckRan } from "../../../projections/evidence/events.js";
import { type Receipt, receiptOf, receipts, receiptsAt } from "../../../projections/evidence/state.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import type { EventOf } from "../../../projections/kernel/event.js";
import { suggest } from "../../../projections/kernel/nearest.js";
import { derivedName } from "../../../projections/kernel/redaction/derived-name.js";
import { minute, printable } from "../../../projections/kernel/text.js";
import { totalOf } from "../../../projections/shared/pruned.js";
import { isId, lastIdAt } from "../../engine/log/ids.js";
import { Catalog } from "../../engine/replay/catalog.js";
import type { Point } from "../../engine/replay/filter.js";
import type { Journal } from "../../engine/replay/journal.js";
import { fail, type Op, type OpGen, query, withJournal, workspace } from "../../operation/context.js";
import { at, text, workflow } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { workflowAt } from "../workflow/owner.js";

export interface CheckOutput {
  readonly receipt: Receipt;
  readonly text: string;
}

export const output = defineOperation({
  name: "output",
  description: "Print the redacted output of a check",
  example: "cairn output test",
  mcp: true,
  isReadOnly: true,
  input: { name: text("a check's name, for its last run, or a receipt's id"), workflow, at },
  cli: { positional: ["name"] },
  *run(input): OpGen<CheckOutput> {
    const receipt = yield* isId(input.name)
      ? receiptWithId(input.name)
      : lastReceipt(input.name, input.workflow, input.at);
    const content = yield* withJournal((journal) => journal.getBlob(receipt.output.blob));
    if (content !== null) return { receipt, text: new TextDecoder().decode(content) };
    const fate = receipt.erased ? "was erased" : yield* withJournal((journal) => fateOf(journal, receipt));
    return yield* fail("NOT_FOUND", `The output of receipt ${receipt.id} ${fate}.`, "Run the check again.");
  },
  text: (found) => printable(found.text.replace(/\r\n?/g, "\n").trimEnd()),
});

async function fateOf({ corrected }: Journal, { id }: Receipt): Promise<string> {
  await corrected.chains(["activity"]);
  const { before } = totalOf(corrected.corrections("activity").prunings);
  return before !== "" && id <= lastIdAt(Date.parse(before))
    ? `was pruned, with other output from before ${minute(before)}`
    : "is not on this machine, or was altered";
}

function* lastReceipt(name: string, workflowName: string | undefined, at?: Point): OpGen<Receipt> {
  const here = yield* workspace;
  const owner = (yield* workflowAt(here, workflowName, at))?.id ?? null;
  const known = yield* query({ receipts }, (states) => receiptsAt(states.receipts, here.worktree, owner), at);
  const receipt =
    known.find((candidate) => candidate.name === checkName(name)) ??
    known.find((candidate) => candidate.name === derivedName(checkName(name), "check"));
  if (receipt !== undefined) return receipt;
  const names = [...new Set(known.map((candidate) => candidate.name))];
  return yield* fail("NOT_FOUND", `No check "${name}" has run here.`, suggest(name, names));
}

function receiptWithId(id: string): Op<Receipt> {
  return withJournal(async (journal) => {
    const event = await journal.reading(new Catalog([CheckRan])).find(id);
    if (event?.type === CheckRan.type && !event.undecoded)
      return receiptOf(event as EventOf<typeof CheckRan>);
    throw new CairnError("NOT_FOUND", `There is no receipt ${id}.`, "List them: cairn log --type check.ran");
  });
}
