import { basename, dirname, join } from "node:path";
import type { Store } from "../store.js";
import { type Disk, unless } from "./disk.js";
import { onDisk } from "./failures.js";
import { blobPath } from "./layout.js";

type Blobs = Pick<Store, "putBlob" | "getBlob" | "listBlobs" | "removeBlob">;

/** The `blobs/` folder. */
export function fileBlobs(disk: Disk, root: () => string, prepareToWrite: () => void): Blobs {
  return {
    putBlob: async (hash, content) => {
      if (disk.fs.existsSync(blobPath(root(), hash))) return;
      prepareToWrite();
      const path = blobPath(root(), hash);
      onDisk(root(), "write", () => disk.publish(path, content));
    },
    getBlob: async (hash) =>
      onDisk(root(), "read", () =>
        unless<Uint8Array | null>("ENOENT", null, () => disk.fs.readFileSync(blobPath(root(), hash))),
      ),
    // Temporary files of a killed writer are listed too, so that an erasure finds them.
    listBlobs: async () =>
      onDisk(root(), "read", () =>
        disk
          .listFolder(join(root(), "blobs"))
          .filter((folder) => folder.length === 2)
          .flatMap((folder) => disk.listFolder(join(root(), "blobs", folder)).map((rest) => folder + rest)),
      ),
    removeBlob: async (hash) =>
      onDisk(root(), "write", () => {
        const path = blobPath(root(), hash);
        const copies = disk.listFolder(dirname(path)).filter((name) => name.startsWith(basename(path)));
        for (const name of copies) disk.remove(join(dirname(path), name));
        if (copies.length > 0) disk.syncFolder(dirname(path));
      }),
  };
}
