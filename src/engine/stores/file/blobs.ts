import { basename, dirname, join } from "node:path";
import { distinct } from "../../../../projections/kernel/lists.js";
import type { Store } from "../store.js";
import type { Disk } from "./disk.js";
import { errnoOf, unless } from "./errno.js";
import { onDisk } from "./failures.js";
import { ASIDE_SUFFIX, blobPath, COMPRESSED_SUFFIX } from "./layout.js";

type Blobs = Pick<Store, "putBlob" | "getBlob" | "listBlobs" | "removeBlob">;

/** The `blobs/` folder. */
export function fileBlobs(disk: Disk, root: () => string, prepareToWrite: () => Promise<void>): Blobs {
  const read = (path: string): Uint8Array | null =>
    onDisk(root(), "read", () => unless<Uint8Array | null>("ENOENT", null, () => disk.fs.readFileSync(path)));

  /** A prune writes a blob's next form before it removes the last, so this order cannot miss it. */
  async function readMoved(path: string): Promise<Uint8Array | null> {
    const asides = onDisk(root(), "read", () => filesOf(disk, path)).filter((file) =>
      file.endsWith(ASIDE_SUFFIX),
    );
    const plain = [...asides, path].map(read).find((content) => content !== null);
    const compressed = plain ? null : read(path + COMPRESSED_SUFFIX);
    return compressed === null ? (plain ?? null) : decompressed(compressed);
  }

  return {
    putBlob: async (hash, content) => {
      if (touch(disk, blobPath(root(), hash))) return;
      await prepareToWrite();
      const path = blobPath(root(), hash);
      await onDisk(root(), "write", () => disk.publish(path, content));
    },
    getBlob: async (hash) => read(blobPath(root(), hash)) ?? readMoved(blobPath(root(), hash)),
    // Temporary files of a killed writer are listed too, so that an erasure finds them.
    listBlobs: async () => onDisk(root(), "read", () => distinct(blobFiles(disk, root()).map(blobIn))),
    removeBlob: async (hash) =>
      onDisk(root(), "write", async () => {
        const path = blobPath(root(), hash);
        // A prune may be compressing it, and so add a file meanwhile.
        for (let files = filesOf(disk, path); files.length > 0; files = filesOf(disk, path)) {
          for (const file of files) disk.remove(file);
          await disk.syncFolder(dirname(path));
        }
      }),
  };
}

/** The name of every file, after that of its folder. */
export function blobFiles(disk: Disk, root: string): string[] {
  return disk
    .listFolder(join(root, "blobs"))
    .filter((folder) => folder.length === 2)
    .flatMap((folder) => disk.listFolder(join(root, "blobs", folder)).map((rest) => folder + rest));
}

function blobIn(file: string): string {
  return file.endsWith(COMPRESSED_SUFFIX) || file.endsWith(ASIDE_SUFFIX)
    ? file.slice(0, file.indexOf("."))
    : file;
}

/** The paths of a blob's forms and temporary files. */
export function filesOf(disk: Disk, path: string): string[] {
  const names = disk.listFolder(dirname(path)).filter((name) => name.startsWith(basename(path)));
  return names.map((name) => join(dirname(path), name));
}

/** Says whether the file exists. Its new time keeps a prune from removing it before an event names it. */
function touch({ fs, machine }: Disk, path: string): boolean {
  try {
    const now = new Date(machine.host.now());
    fs.utimesSync(path, now, now);
    return true;
  } catch (error) {
    return errnoOf(error) !== "ENOENT" && fs.existsSync(path);
  }
}

/** Damaged bytes are returned as they are, and then fail their hash. */
async function decompressed(bytes: Uint8Array): Promise<Uint8Array> {
  const { gunzipSync } = await import("node:zlib");
  try {
    return gunzipSync(bytes);
  } catch {
    return bytes;
  }
}
