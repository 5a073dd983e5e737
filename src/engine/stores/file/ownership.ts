// Which chain this clone writes. The name is derived, not stored, so a copy of the folder derives another.
import { existsSync, linkSync, readFileSync, renameSync, statSync } from "node:fs";
import { hostname } from "node:os";
import type { LogName } from "../../../../projections/kernel/event.js";
import { randomDigits } from "../../log/ids.js";
import { chainNamedBy } from "../naming.js";
import { publish, unless, withFile } from "./disk.js";
import { headsPath, RETIRED_SUFFIX } from "./layout.js";

export class Ownership {
  /** The disk that failed a sync may refuse the marker too, so this process also remembers. */
  readonly #retiredHere = new Set<string>();

  ownChain(root: string, log: LogName, prefix: string): string {
    const marker = headsPath(root, "clone");
    if (!existsSync(marker)) {
      // Of two first writers, one links its file and the other adopts it.
      unless("EEXIST", undefined, () =>
        publish(marker, randomDigits(32), { isDurable: true, put: linkSync }),
      );
    }
    const { ino, birthtimeNs } = statSync(marker, { bigint: true });
    const identity = [readFileSync(marker, "utf8"), hostname(), ino, birthtimeNs].join("\n");
    return chainNamedBy(
      identity,
      log,
      prefix,
      (chain) => this.#retiredHere.has(chain) || existsSync(retiredPath(root, chain)),
    );
  }

  retire(root: string, chain: string, repairedAt?: string): void {
    this.#retiredHere.add(chain);
    // An empty file needs no room and no sync, so a failing disk is most likely to take it.
    if (repairedAt === undefined) withFile(retiredPath(root, chain), "a", () => {});
    else publish(retiredPath(root, chain), repairedAt, { isDurable: true, put: renameSync });
  }

  isRetiredHere(chain: string): boolean {
    return this.#retiredHere.has(chain);
  }
}

export function retiredPath(root: string, chain: string): string {
  return headsPath(root, chain + RETIRED_SUFFIX);
}
