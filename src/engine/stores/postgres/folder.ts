// Each ledger of a database has a local folder of its own. The first to meet an existing ledger's folder gets that
// one, with what it holds. The others get folders inside it.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { localDisk } from "../file/disk.js";
import { headsPath } from "../file/layout.js";
import type { LedgerLocation } from "../file/store.js";
import { markOf } from "./tables.js";

export function folderOf(ledger: string, shared: LedgerLocation): LedgerLocation {
  if (claims(ledger, shared.current)) return shared;
  const own = join(shared.current, "postgres-ledgers", markOf(ledger));
  return { current: own, home: own };
}

export function holdsLedger(root: string): boolean {
  return existsSync(join(root, "heads"));
}

function claims(ledger: string, root: string): boolean {
  if (!holdsLedger(root)) return true;
  const marker = headsPath(root, "ledger");
  try {
    if (!existsSync(marker)) localDisk.place(marker, ledger, { keepsFirst: true, flush: true });
    return readFileSync(marker, "utf8") === ledger;
  } catch {
    // A folder that cannot be written can still be read.
    return !existsSync(marker);
  }
}
