import { stripVTControlCharacters } from "node:util";
import { decodeTime } from "ulid";
import { CheckDetailed, CheckRan } from "../../../projections/evidence/events.js";
import { receiptsIn } from "../../../projections/evidence/history.js";
import type { Receipt } from "../../../projections/evidence/state.js";
import { Catalog } from "../../engine/replay/catalog.js";
import { idOf } from "../../engine/replay/filter.js";
import { fail, type OpGen, op, withJournal } from "../../operation/context.js";
import type { PanelQuery } from "../../operation/feature.js";

export interface ReceiptInFull {
  readonly receipt: Receipt;
  /** Null if the output was erased, or is not on this machine. */
  readonly lines: readonly string[] | null;
}

export const receipt = op(function* ({ id = "" }: PanelQuery): OpGen<ReceiptInFull> {
  const at = idOf(id, "id");
  const commit = { types: [CheckRan.type, CheckDetailed.type], after: new Date(decodeTime(at) - 1), at };
  const events = yield* withJournal((journal) =>
    journal
      .reading(new Catalog([CheckRan, CheckDetailed]))
      .newest(commit, Number.POSITIVE_INFINITY, () => true),
  );
  const found = receiptsIn(events).find((one) => one.id === at);
  if (found === undefined)
    return yield* fail("NOT_FOUND", `There is no receipt ${id}.`, "List them: cairn log --type check.ran");
  const content = yield* withJournal((journal) => journal.getBlob(found.output.blob));
  const text = content && stripVTControlCharacters(new TextDecoder().decode(content)).trimEnd();
  return { receipt: found, lines: text === null ? null : text === "" ? [] : text.split(/\r\n?|\n/) };
});
