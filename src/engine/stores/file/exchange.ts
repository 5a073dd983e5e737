// What a ledger's folder keeps of its exchanges with other clones.

import { dirname } from "node:path";
import { parseSignedHead, type SignedHead } from "../../log/signed-head.js";
import type { Store } from "../store.js";
import { hiddenCopy } from "./copies.js";
import { localDisk, unless } from "./disk.js";
import { diskFull, onDisk } from "./failures.js";
import { chainPath, headsPath, WITNESS_SUFFIX } from "./layout.js";
import { retiredPath } from "./ownership.js";

function read(store: Store, name: string): string {
  const { location: root, disk = localDisk } = store;
  return onDisk(root, "read", () =>
    unless("ENOENT", "", () => disk.fs.readFileSync(headsPath(root, name), "utf8")),
  );
}

function write(store: Store, name: string, text: string): void {
  const { location: root, disk = localDisk } = store;
  if (read(store, name) !== text) onDisk(root, "write", () => disk.publish(headsPath(root, name), text));
}

/** The newest head of a chain that was sent or received. Nothing up to it may ever change. */
export function exchangedHead(store: Store, chain: string): SignedHead | null {
  return parseSignedHead(chain, read(store, `${chain}.signed`));
}

export function keepExchangedHead(store: Store, head: SignedHead): void {
  if (head.number >= (exchangedHead(store, head.chain)?.number ?? 0))
    write(store, `${head.chain}.signed`, head.text);
}

export function forgetExchangedHead(store: Store, chain: string): void {
  write(store, `${chain}.signed`, "");
}

/** How far each chain reached on a remote, when it was last seen. */
export function seenOn(store: Store, remote: string): Map<string, number> {
  const lines = read(store, `remote.${remote}`).matchAll(/^(\S+) (\d+)$/gm);
  return new Map([...lines].map(([, chain = "", number]) => [chain, Number(number)]));
}

export function keepSeenOn(store: Store, remote: string, seen: ReadonlyMap<string, number>): void {
  write(store, `remote.${remote}`, [...seen].map(([chain, number]) => `${chain} ${number}\n`).join(""));
}

/**
 * Shortens a retired chain to `size`, so that another clone's commits can follow. The whole file is first copied
 * to a chain that readers ignore but erasures still reach.
 */
export function cutBack(store: Store, chain: string, size: number): void {
  const { location: root, disk = localDisk } = store;
  onDisk(root, "write", () => {
    if (disk.fs.existsSync(chainPath(root, chain))) hiddenCopy(disk, root, chain);
    replaceTail(store, chain, size, new Uint8Array());
    disk.publish(retiredPath(root, chain), "");
  });
}

/** Replaces all of a retired chain after `size`, in one step. The chain then has no witness. */
export function replaceTail(store: Store, chain: string, size: number, tail: Uint8Array): void {
  const { location: root, disk = localDisk } = store;
  const path = chainPath(root, chain);
  onDisk(root, "write", () => {
    const change = (file: number): void => {
      disk.fs.ftruncateSync(file, size);
      if (disk.fs.writeSync(file, tail, 0, tail.length, size) < tail.length) throw diskFull(root);
    };
    const changed = disk.fs.existsSync(path) ? hiddenCopy(disk, root, chain, change) : null;
    disk.remove(headsPath(root, chain + WITNESS_SUFFIX));
    disk.syncFolder(dirname(retiredPath(root, chain)));
    if (changed === null) return;
    disk.fs.renameSync(changed, path);
    disk.syncFolder(dirname(path));
  });
}
