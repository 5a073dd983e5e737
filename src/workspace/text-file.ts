import { CairnError, type ErrorCode, messageOf } from "../../projections/kernel/errors.js";
import { readRange } from "../stores/file/disk.js";

const MEBIBYTE = 1024 * 1024;
export const STANDARD_INPUT = "-";

/** Reads a file that a person wrote, or standard input. The decoder drops a byte order mark. */
export async function readTextFile(path: string, code: ErrorCode, mostMebibytes = 1): Promise<string> {
  const mostBytes = mostMebibytes * MEBIBYTE;
  const name = path === STANDARD_INPUT ? "Standard input" : path;
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  try {
    for await (const chunk of chunksOf(path, mostBytes)) {
      bytes += chunk.length;
      if (bytes > mostBytes) break;
      chunks.push(chunk);
    }
  } catch (cause) {
    throw new CairnError(code, `${name} cannot be read: ${messageOf(cause)}.`, "Check the path.", cause);
  }
  if (bytes > mostBytes) {
    throw new CairnError(
      "TOO_LARGE",
      `${name} is over the limit of ${mostMebibytes} MiB.`,
      "Check that it is the right file.",
    );
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch (cause) {
    throw new CairnError(code, `${name} is not UTF-8 text.`, "Save it as UTF-8.", cause);
  }
}

function chunksOf(path: string, mostBytes: number): AsyncIterable<Uint8Array> | Uint8Array[] {
  return path === STANDARD_INPUT ? process.stdin : [readRange(path, null, mostBytes + 1)];
}
