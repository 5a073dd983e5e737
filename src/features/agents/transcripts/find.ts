import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseObject } from "../../../../projections/kernel/json.js";
import { linesOf } from "../../../platform/lines.js";
import type { TranscriptFormat } from "./reader.js";

export interface Transcript {
  readonly path: string;
  readonly bytes: number;
  readonly modifiedMs: number;
}

const MAX_LINES_BEFORE_FOLDER = 500;

/** The file itself, or the transcripts anywhere in the folder. Oldest first, so that a parent precedes its forks. */
export function transcriptsAt(path: string): Transcript[] {
  const files = statSync(path).isDirectory() ? filesUnder(path) : [path];
  return files
    .flatMap((file) => {
      const found = statSync(file, { throwIfNoEntry: false });
      return found?.isFile() ? { path: file, bytes: found.size, modifiedMs: found.mtimeMs } : [];
    })
    .sort((one, other) => one.modifiedMs - other.modifiedMs);
}

function filesUnder(folder: string): string[] {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name));
  // While a file is being compressed, both forms exist.
  const isWanted = (path: string): boolean =>
    /\.jsonl$/i.test(path) || (/\.jsonl\.zst$/i.test(path) && !existsSync(path.slice(0, -".zst".length)));
  return paths.filter(isWanted).sort();
}

/** Where the session began. A file's name and place do not say: Claude Code's folder names cannot be reversed. */
export async function folderOf(format: TranscriptFormat, path: string): Promise<string | null> {
  let count = 0;
  for await (const { lines, rest } of linesOf(path)) {
    for (const bytes of rest === null ? lines : [rest]) {
      const folder = format.folderOf(parseObject(bytes?.toString() ?? "") ?? {});
      if (folder !== null || ++count === MAX_LINES_BEFORE_FOLDER) return folder;
    }
  }
  return null;
}
