// Which chain this clone writes. The name is derived, not stored, so a copy of the folder derives another.
import { existsSync, linkSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import type { LogName } from "../../../projections/kernel/event.js";
import { sha256Hex } from "../../log/digest.js";
import { randomDigits } from "../../log/ids.js";
import { PRIVATE_FILE, publish, unless } from "./disk.js";
import { headsPath } from "./layout.js";

const NAME_LENGTH = 20;

export function ownChain(root: string, log: LogName): string {
  const marker = headsPath(root, "clone");
  if (!existsSync(marker)) {
    // Of two first writers, one links its file and the other adopts it.
    unless("EEXIST", undefined, () => publish(marker, randomDigits(32), { isDurable: true, put: linkSync }));
  }
  const { ino, birthtimeNs } = statSync(marker, { bigint: true });
  let chain = [readFileSync(marker, "utf8"), hostname(), ino, birthtimeNs].join("\n");
  do chain = `${log}/${sha256Hex(chain).slice(0, NAME_LENGTH)}`;
  while (isRetired(root, chain));
  return chain;
}

// The disk that failed a sync may refuse the marker too, so this process also remembers.
const retiredHere = new Set<string>();

export function retire(root: string, chain: string): void {
  retiredHere.add(chain);
  try {
    writeFileSync(headsPath(root, `${chain}.retired`), "", { mode: PRIVATE_FILE });
  } catch {
    // The caller is already reporting the failure of this disk.
  }
}

function isRetired(root: string, chain: string): boolean {
  return retiredHere.has(chain) || existsSync(headsPath(root, `${chain}.retired`));
}
