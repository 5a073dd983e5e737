// Reads text files that people wrote. They must be UTF-8, and within a size limit.

import { statSync } from "node:fs";
import { CairnError, type ErrorCode, messageOf } from "../../projections/kernel/errors.js";
import { localDisk } from "../engine/stores/file/disk.js";

export const MEBIBYTE: number = 1024 * 1024;
const BYTE_ORDER_MARK = "\ufeff";
export const STANDARD_INPUT = "-";

interface TextSource {
  readonly name: string;
  readonly code: ErrorCode;
  readonly maxMebibytes: number;
  readonly keepsMark: boolean;
}

/** Reads a file, or standard input. The decoder drops a byte order mark. */
export async function readTextFile(path: string, code: ErrorCode, maxMebibytes = 1): Promise<string> {
  const source = { name: path, code, maxMebibytes, keepsMark: false };
  if (path !== STANDARD_INPUT) return decoded(bytesAt(source), source);
  const piped = { ...source, name: "Standard input" };
  const bytes = await bytesUpTo(process.stdin, maxMebibytes * MEBIBYTE).catch((cause) => {
    throw unreadable(piped, cause);
  });
  return decoded(bytes, piped);
}

/** For a file that is to be written back, so a byte order mark stays. Null if there is no such file. */
export function readTextAsSaved(path: string, code: ErrorCode, maxMebibytes = 1): string | null {
  const source = { name: path, code, maxMebibytes, keepsMark: true };
  const file = orRefuse(source, () => statSync(path, { throwIfNoEntry: false }));
  if (file === undefined) return null;
  if (!file.isFile()) throw new CairnError(code, `${path} is not a file.`, "Move it, or name a file.");
  return decoded(bytesAt(source), source);
}

/** The text's byte order mark, if any. An edit must keep it at the start. */
export function markOf(text: string): string {
  return text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
}

/** Null as soon as the chunks exceed `maxBytes`. */
export async function bytesUpTo(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  maxBytes: number,
): Promise<Buffer | null> {
  const kept: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes > maxBytes) return null;
    kept.push(chunk);
  }
  return Buffer.concat(kept);
}

function bytesAt(source: TextSource): Uint8Array | null {
  const maxBytes = source.maxMebibytes * MEBIBYTE;
  const bytes = orRefuse(source, () => localDisk.readRange(source.name, null, maxBytes + 1));
  return bytes.length > maxBytes ? null : bytes;
}

function decoded(bytes: Uint8Array | null, { name, code, maxMebibytes, keepsMark }: TextSource): string {
  if (bytes === null) {
    const problem = `${name} is over the limit of ${maxMebibytes} MiB.`;
    throw new CairnError("TOO_LARGE", problem, "Check that it is the right file.");
  }
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: keepsMark }).decode(bytes);
  } catch (cause) {
    throw new CairnError(code, `${name} is not UTF-8 text.`, "Save it as UTF-8.", cause);
  }
}

function orRefuse<Result>(source: TextSource, action: () => Result): Result {
  try {
    return action();
  } catch (cause) {
    throw unreadable(source, cause);
  }
}

function unreadable({ name, code }: TextSource, cause: unknown): CairnError {
  const hint = "Check the path, and its permissions.";
  return new CairnError(code, `${name} cannot be read: ${messageOf(cause)}.`, hint, cause);
}

export function lineEndOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}
