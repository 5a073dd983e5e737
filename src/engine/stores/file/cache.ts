import { readFileSync, renameSync, rmSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import type { Cache } from "../store.js";
import { listFolder, publish, readRange, syncFolder } from "./disk.js";
import { onDisk } from "./failures.js";

/** The `cache/` folder. Every failure is a miss: a ledger on a full or read-only disk must stay readable. */
export function fileCache(root: () => string): Cache {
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
        range === undefined ? readFileSync(path) : readRange(path, range.offset, range.length),
      ),
    write: (name, content) =>
      tolerantly(name, false, (path) => {
        publish(path, content, { isDurable: false, put: renameSync });
        return true;
      }),
    list: (folder) => tolerantly(folder, [], listFolder),
    folders: () => tolerantly("", [], listFolder),
    remove: (name) => tolerantly(name, undefined, unlinkSync),
    clear: () =>
      onDisk(root(), "write", () => {
        rmSync(join(root(), "cache"), { recursive: true, force: true, maxRetries: 3 });
        syncFolder(root());
      }),
  };
}
