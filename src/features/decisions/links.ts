import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";

const LONGEST_PATH = 4096;

/** Where an absolute path leads once its links are followed, whether or not its end exists yet. */
export function followed(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path || path.length > LONGEST_PATH
    ? path
    : join(followed(dirname(path)), basename(path));
}
