// Gives a folder's space back, while other processes use it.
import { dirname } from "node:path";
import { randomDigits } from "../../log/ids.js";
import type { Space, StoredBlob } from "../store.js";
import { blobFiles, filesOf } from "./blobs.js";
import type { Disk } from "./disk.js";
import { unless } from "./errno.js";
import { onDisk } from "./failures.js";
import { ASIDE_SUFFIX, blobPath, COMPRESSED_SUFFIX, chainPath, headsPath, WITNESS_SUFFIX } from "./layout.js";

/** A file takes at least this much of most disks, so a smaller one gains nothing. */
const BLOCK_BYTES = 4096;

export function fileSpace(disk: Disk, root: () => string): Space {
  const { fs } = disk;
  return {
    holds: () => true,
    removeChain: async (chain) =>
      onDisk(root(), "write", () => {
        for (const path of [chainPath(root(), chain), headsPath(root(), chain + WITNESS_SUFFIX)])
          disk.remove(path);
        return disk.syncFoldersUpFrom(dirname(chainPath(root(), chain)), 0);
      }),
    blobs: async () => onDisk(root(), "read", () => storedBlobs(disk, root())),
    removeBlob: async (hash, storedBeforeMs) =>
      onDisk(root(), "write", async () => {
        const path = blobPath(root(), hash);
        await removePlain(disk, path, storedBeforeMs);
        // `putBlob` never relies on the compressed form.
        for (const file of filesOf(disk, path + COMPRESSED_SUFFIX)) disk.remove(file);
      }),
    compressBlob: async (hash, storedBeforeMs) => {
      const { gzipSync } = await import("node:zlib");
      const path = blobPath(root(), hash);
      await onDisk(root(), "write", () =>
        unless("ENOENT", undefined, async () => {
          const { mtime } = fs.statSync(path);
          await writeCompressed(disk, path, gzipSync(fs.readFileSync(path)), mtime);
          await removePlain(disk, path, storedBeforeMs);
        }),
      );
    },
  };
}

function storedBlobs(disk: Disk, root: string): Map<string, StoredBlob> {
  const blobs = new Map<string, StoredBlob>();
  for (const file of blobFiles(disk, root)) {
    const [hash = "", suffix] = file.split(".");
    const { size = 0, mtimeMs = 0 } = disk.fs.statSync(blobPath(root, file), { throwIfNoEntry: false }) ?? {};
    const { bytes = 0, storedAtMs = 0, isCompressible = false } = blobs.get(hash) ?? {};
    blobs.set(hash, {
      bytes: bytes + size,
      storedAtMs: Math.max(storedAtMs, mtimeMs),
      isCompressible: isCompressible || (suffix === undefined && size > BLOCK_BYTES),
    });
  }
  return blobs;
}

async function writeCompressed(disk: Disk, path: string, content: Uint8Array, storedAt: Date): Promise<void> {
  const { fs, machine } = disk;
  const temporary = `${path}${COMPRESSED_SUFFIX}.${randomDigits(8, machine.host)}.tmp`;
  try {
    await disk.writeSynced(temporary, content);
    fs.utimesSync(temporary, storedAt, storedAt);
    machine.handOver?.(temporary);
    // This fails if an erasure has taken the blob. A later erasure finds the temporary file.
    fs.statSync(path);
    fs.renameSync(temporary, path + COMPRESSED_SUFFIX);
  } finally {
    disk.remove(temporary);
  }
  await disk.syncFolder(dirname(path));
}

/** The file is moved aside before its time is read. So a writer has either renewed that time, or finds no file. */
async function removePlain(disk: Disk, path: string, storedBeforeMs: number): Promise<void> {
  const { fs, machine } = disk;
  const putBack = async (aside: string): Promise<void> => {
    unless("EEXIST", undefined, () => fs.linkSync(aside, path));
    await disk.syncFolder(dirname(path));
    disk.remove(aside);
  };
  for (const left of filesOf(disk, path).filter((file) => file.endsWith(ASIDE_SUFFIX)))
    await unless("ENOENT", undefined, () => putBack(left));
  const aside = `${path}.${randomDigits(8, machine.host)}${ASIDE_SUFFIX}`;
  await unless("ENOENT", undefined, async () => {
    fs.renameSync(path, aside);
    if (fs.statSync(aside).mtimeMs < storedBeforeMs) fs.unlinkSync(aside);
    else await putBack(aside);
  });
}
