import { existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Store } from "../store.js";
import { listFolder, publish, syncFolder, unless } from "./disk.js";
import { onDisk } from "./failures.js";
import { blobPath } from "./layout.js";

export type Blobs = Pick<Store, "putBlob" | "getBlob" | "listBlobs" | "removeBlob">;

/** The `blobs/` folder. */
export function fileBlobs(root: () => string, prepareToWrite: () => void): Blobs {
  return {
    putBlob: async (hash, content) => {
      if (existsSync(blobPath(root(), hash))) return;
      prepareToWrite();
      const path = blobPath(root(), hash);
      onDisk(root(), "write", () => publish(path, content, { isDurable: true, put: renameSync }));
    },
    getBlob: async (hash) =>
      onDisk(root(), "read", () =>
        unless<Uint8Array | null>("ENOENT", null, () => readFileSync(blobPath(root(), hash))),
      ),
    // What a killed writer left half published is listed too, so that an erasure finds it.
    listBlobs: async () =>
      onDisk(root(), "read", () =>
        listFolder(join(root(), "blobs"))
          .filter((folder) => folder.length === 2)
          .flatMap((folder) => listFolder(join(root(), "blobs", folder)).map((rest) => folder + rest)),
      ),
    removeBlob: async (hash) =>
      onDisk(root(), "write", () => {
        const path = blobPath(root(), hash);
        const copies = listFolder(dirname(path)).filter((name) => name.startsWith(basename(path)));
        for (const name of copies) rmSync(join(dirname(path), name), { force: true });
        if (copies.length > 0) syncFolder(dirname(path));
      }),
  };
}
