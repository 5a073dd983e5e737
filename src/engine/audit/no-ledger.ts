import { CairnError } from "../../../projections/kernel/errors.js";
import type { Journal } from "../replay/journal.js";

export function noLedger({ store }: Journal): CairnError {
  return new CairnError(
    "NO_LEDGER",
    `There is no ledger at ${store.location}.`,
    "In a fresh clone, run `cairn sync --pull-only` once the author has run `cairn sync`. If it is elsewhere, pass --dir.",
  );
}
