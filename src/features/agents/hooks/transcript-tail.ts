// What an agent's hooks leave out is read from the end of its transcript.
import { statSync } from "node:fs";
import { type JsonRecord, parseObject, textOf } from "../../../../projections/kernel/json.js";
import { asBuffer, LINE_FEED } from "../../../engine/log/line.js";
import { localDisk } from "../../../engine/stores/file/disk.js";

const TAIL_BYTES = 512 * 1024;

/** Empty if the payload names no file that can be read. */
export function transcriptTail({ transcript_path }: JsonRecord): Buffer {
  const path = textOf(transcript_path) ?? "";
  try {
    const file = statSync(path);
    const start = Math.max(0, file.size - TAIL_BYTES);
    return file.isFile() ? asBuffer(localDisk.readRange(path, start, TAIL_BYTES)) : Buffer.alloc(0);
  } catch {
    return Buffer.alloc(0);
  }
}

/** The first answer that `read` gives for a line that holds `text`, from the newest back. */
export function lastIn<Found>(
  tail: Buffer,
  text: string,
  read: (line: JsonRecord) => Found | null,
): Found | null {
  for (let place = tail.lastIndexOf(text); place > 0; ) {
    const start = tail.lastIndexOf(LINE_FEED, place) + 1;
    const found = read(parseObject(tail.toString("utf8", start, tail.indexOf(LINE_FEED, place))) ?? {});
    if (found !== null) return found;
    place = start === 0 ? -1 : tail.lastIndexOf(text, start - 1);
  }
  return null;
}
