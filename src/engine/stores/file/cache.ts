import { dirname, join } from "node:path";
import type { Cache } from "../store.js";
import type { Disk } from "./disk.js";
import { unless } from "./errno.js";
import { onDisk } from "./failures.js";

/** The `cache/` folder. Every failure is a miss: a ledger on a full or read-only disk must stay readable. */
export function fileCache(disk: Disk, root: () => string): Cache {
  function tolerantly<Result>(name: string, miss: Result, action: (path: string) => Result): Result {
    try {
      return action(join(root(), "cache", name));
    } catch {
      return miss;
    }
  }

  return {
    read: (name, range) =>
      tolerantly<Uint8Array | null>(name, null, (path) =>
        range === undefined ? disk.fs.readFileSync(path) : disk.readRange(path, range.offset, range.length),
      ),
    write: (name, content) =>
      tolerantly(name, false, (path) => {
        disk.place(path, content);
        return true;
      }),
    link: (name, second) =>
      tolerantly(second, false, (path) => {
        disk.makeFolder(dirname(path));
        disk.fs.linkSync(join(root(), "cache", name), path);
        return true;
      }),
    list: (folder) => tolerantly(folder, [], (path) => disk.listFolder(path)),
    folders: () => tolerantly("", [], (path) => disk.listFolder(path)),
    remove: (name) => tolerantly(name, undefined, disk.fs.unlinkSync),
    clear: (kept = []) =>
      onDisk(root(), "write", () => {
        const folder = join(root(), "cache");
        for (const name of disk.listFolder(folder).filter((one) => !kept.includes(one)))
          disk.remove(join(folder, name));
        return unless("ENOENT", undefined, () => disk.syncFolder(folder));
      }),
  };
}
