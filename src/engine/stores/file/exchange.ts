// What a ledger's folder keeps of its exchanges with other clones.

import { dirname } from "node:path";
import { parseSignedHead, type SignedHead } from "../../log/signed-head.js";
import type { Store } from "../store.js";
import { hiddenCopy } from "./copies.js";
import { localDisk } from "./disk.js";
import { unless } from "./errno.js";
import { diskFull, onDisk } from "./failures.js";
import { chainPath, headsPath, WITNESS_SUFFIX } from "./layout.js";
import { retiredPath } from "./ownership.js";

function read(store: Store, name: string): string {
  const { location: root, disk = localDisk } = store;
  return onDisk(root, "read", () =>
    unless("ENOENT", "", () => disk.fs.readFileSync(headsPath(root, name), "utf8")),
  );
}

async function write(store: Store, name: string, text: string): Promise<void> {
  const { location: root, disk = localDisk } = store;
  if (read(store, name) !== text)
    await onDisk(root, "write", () => disk.publish(headsPath(root, name), text));
}

/** The newest head of a chain that was sent or received. Nothing up to it may ever change. */
export function exchangedHead(store: Store, chain: string): SignedHead | null {
  return parseSignedHead(chain, read(store, `${chain}.signed`));
}

export async function keepExchangedHead(store: Store, head: SignedHead): Promise<void> {
  if (head.number >= (exchangedHead(store, head.chain)?.number ?? 0))
    await write(store, `${head.chain}.signed`, head.text);
}

export async function forgetExchangedHead(store: Store, chain: string): Promise<void> {
  await write(store, `${chain}.signed`, "");
}

/** How far each chain reached on a remote, when it was last seen. */
export function seenOn(store: Store, remote: string): Map<string, number> {
  const lines = read(store, `remote.${remote}`).matchAll(/^(\S+) (\d+)$/gm);
  return new Map([...lines].map(([, chain = "", number]) => [chain, Number(number)]));
}

export async function keepSeenOn(
  store: Store,
  remote: string,
  seen: ReadonlyMap<string, number>,
): Promise<void> {
  await write(store, `remote.${remote}`, [...seen].map(([chain, number]) => `${chain} ${number}\n`).join(""));
}

/**
 * Shortens a retired chain to `size`, so that another clone's commits can follow. The whole file is first copied
 * to a chain that readers ignore but erasures still reach.
 */
export async function cutBack(store: Store, chain: string, size: number): Promise<void> {
  const { location: root, disk = localDisk } = store;
  await onDisk(root, "write", async () => {
    if (disk.fs.existsSync(chainPath(root, chain))) await hiddenCopy(disk, root, chain);
    await replaceTail(store, chain, size, new Uint8Array());
    await disk.publish(retiredPath(root, chain), "");
  });
}

/** Replaces all of a retired chain after `size`, in one step. The chain then has no witness. */
export async function replaceTail(
  store: Store,
  chain: string,
  size: number,
  tail: Uint8Array,
): Promise<void> {
  const { location: root, disk = localDisk } = store;
  const path = chainPath(root, chain);
  await onDisk(root, "write", async () => {
    const change = (file: number): void => {
      disk.fs.ftruncateSync(file, size);
      if (disk.fs.writeSync(file, tail, 0, tail.length, size) < tail.length) throw diskFull(root);
    };
    const changed = disk.fs.existsSync(path) ? await hiddenCopy(disk, root, chain, change) : null;
    disk.remove(headsPath(root, chain + WITNESS_SUFFIX));
    await disk.syncFolder(dirname(retiredPath(root, chain)));
    if (changed === null) return;
    disk.fs.renameSync(changed, path);
    await disk.syncFolder(dirname(path));
  });
}
