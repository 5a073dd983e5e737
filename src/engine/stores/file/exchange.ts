// What a ledger's folder keeps of its exchanges with other clones.

import * as fs from "node:fs";
import { dirname } from "node:path";
import { parseSignedHead, type SignedHead } from "../../log/signed-head.js";
import { hiddenCopy } from "./copies.js";
import { localDisk, unless } from "./disk.js";
import { diskFull, onDisk } from "./failures.js";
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

export function forgetExchangedHead(root: string, chain: string): void {
  write(root, `${chain}.signed`, "");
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
  onDisk(root, "write", () => {
    if (fs.existsSync(chainPath(root, chain))) hiddenCopy(localDisk, root, chain);
    replaceTail(root, chain, size, new Uint8Array());
    localDisk.publish(retiredPath(root, chain), "");
  });
}

/** Replaces all of a retired chain after `size`, in one step. The chain then has no witness. */
export function replaceTail(root: string, chain: string, size: number, tail: Uint8Array): void {
  const path = chainPath(root, chain);
  onDisk(root, "write", () => {
    const change = (file: number): void => {
      fs.ftruncateSync(file, size);
      if (fs.writeSync(file, tail, 0, tail.length, size) < tail.length) throw diskFull(root);
    };
    const changed = fs.existsSync(path) ? hiddenCopy(localDisk, root, chain, change) : null;
    localDisk.remove(headsPath(root, chain + WITNESS_SUFFIX));
    localDisk.syncFolder(dirname(retiredPath(root, chain)));
    if (changed === null) return;
    fs.renameSync(changed, path);
    localDisk.syncFolder(dirname(path));
  });
}
