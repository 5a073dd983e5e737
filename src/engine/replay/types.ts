import { REVISIONS } from "../../../generated/revisions.js";
import type { LogName } from "../../../projections/kernel/event.js";
import type { Fold } from "./folds.js";

function typeIndex(log: LogName): Fold {
  return {
    name: `cairn.types.${log}`,
    log,
    revision: REVISIONS.engine ?? null,
    wordsOf: [],
    step: (rows, _, { type }) => {
      if (rows.get(type) === undefined) rows.set(type, true);
      return undefined;
    },
  };
}

/** A row for each type of event that a log holds. */
export const TYPE_INDEXES: Readonly<Record<LogName, Fold>> = {
  work: typeIndex("work"),
  activity: typeIndex("activity"),
};
