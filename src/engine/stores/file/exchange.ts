// What a ledger's folder keeps of its exchanges with other clones.

import * as fs from "node:fs";
import { dirname } from "node:path";
import { SALVAGE_PREFIX } from "../../log/corrections.js";
import { randomDigits } from "../../log/ids.js";
import { parseSignedHead, type SignedHead } from "../../log/signed-head.js";
import { logOf } from "../../log/source.js";
import { chainNamedBy } from "../naming.js";
import { localDisk, unless } from "./disk.js";
import { onDisk } from "./failures.js";
import { chainPath, headsPath, WITNESS_SUFFIX } from "./layout.js";
import { retiredPath } from "./ownership.js";

function read(root: string, name: string): string {
  return onDisk(root, "read", () =>
    unless("ENOENT", "", () => fs.readFileSync(headsPath(root, name), "utf8")),
  );
}

function write(root: string, name: string, text: string): void {
  if (read(root, name) !== text) onDisk(root, "write", () => localDisk.publish(headsPath(root, name), text));
}

/** The newest head of a chain that was sent or received. Nothing up to it may ever change. */
export function exchangedHead(root: string, chain: string): SignedHead | null {
  return parseSignedHead(chain, read(root, `${chain}.signed`));
}

export function keepExchangedHead(root: string, head: SignedHead): void {
  if (head.number >= (exchangedHead(root, head.chain)?.number ?? 0))
    write(root, `${head.chain}.signed`, head.text);
}

/** How far each chain reached on a remote, when it was last seen. */
export function seenOn(root: string, remote: string): Map<string, number> {
  const lines = read(root, `remote.${remote}`).matchAll(/^(\S+) (\d+)$/gm);
  return new Map([...lines].map(([, chain = "", number]) => [chain, Number(number)]));
}

export function keepSeenOn(root: string, remote: string, seen: ReadonlyMap<string, number>): void {
  write(root, `remote.${remote}`, [...seen].map(([chain, number]) => `${chain} ${number}\n`).join(""));
}

/**
 * Shortens a retired chain to `size`, so that another clone's commits can follow. The whole file is first copied
 * to a chain that readers ignore but erasures still reach.
 */
export function cutBack(root: string, chain: string, size: number): void {
  const path = chainPath(root, chain);
  const aside = chainPath(root, chainNamedBy(randomDigits(32), logOf(chain), SALVAGE_PREFIX));
  const shorter = chainPath(root, chainNamedBy(randomDigits(32), logOf(chain), SALVAGE_PREFIX));
  const copy = (to: string, length?: number): void => {
    fs.copyFileSync(path, to);
    localDisk.withFile(to, "r+", (file) => {
      if (length !== undefined) fs.ftruncateSync(file, length);
      fs.fdatasyncSync(file);
    });
  };
  onDisk(root, "write", () => {
    fs.rmSync(headsPath(root, chain + WITNESS_SUFFIX), { force: true });
    localDisk.syncFolder(dirname(retiredPath(root, chain)));
    if (fs.existsSync(path)) {
      copy(aside);
      copy(shorter, size);
      fs.renameSync(shorter, path);
      localDisk.syncFolder(dirname(path));
    }
    localDisk.publish(retiredPath(root, chain), "");
  });
}
