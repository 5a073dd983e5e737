// Files that people wrote. They are UTF-8, and have a limit.

import { statSync } from "node:fs";
import { CairnError, type ErrorCode, messageOf } from "../../projections/kernel/errors.js";
import { localDisk } from "../engine/stores/file/disk.js";

export const MEBIBYTE: number = 1024 * 1024;
const BYTE_ORDER_MARK = "\ufeff";
export const STANDARD_INPUT = "-";

interface Reading {
  readonly name: string;
  readonly code: ErrorCode;
  readonly mostMebibytes: number;
  readonly keepsMark: boolean;
}

/** Reads a file, or standard input. The decoder drops a byte order mark. */
export async function readTextFile(path: string, code: ErrorCode, mostMebibytes = 1): Promise<string> {
  const reading = { name: path, code, mostMebibytes, keepsMark: false };
  if (path !== STANDARD_INPUT) return decoded(bytesAt(reading), reading);
  const piped = { ...reading, name: "Standard input" };
  const bytes = await bytesUpTo(process.stdin, mostMebibytes * MEBIBYTE).catch((cause) => {
    throw unreadable(piped, cause);
  });
  return decoded(bytes, piped);
}

/** For a file that is to be written back, so a byte order mark stays. Null if there is no such file. */
export function readTextAsSaved(path: string, code: ErrorCode, mostMebibytes = 1): string | null {
  const reading = { name: path, code, mostMebibytes, keepsMark: true };
  const file = orRefuse(reading, () => statSync(path, { throwIfNoEntry: false }));
  if (file === undefined) return null;
  if (!file.isFile()) throw new CairnError(code, `${path} is not a file.`, "Move it, or name a file.");
  return decoded(bytesAt(reading), reading);
}

/** What an editor of the text must leave in front of it. */
export function markOf(text: string): string {
  return text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
}

/** Null as soon as there are more. */
export async function bytesUpTo(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  mostBytes: number,
): Promise<Buffer | null> {
  const kept: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes > mostBytes) return null;
    kept.push(chunk);
  }
  return Buffer.concat(kept);
}

function bytesAt(reading: Reading): Uint8Array | null {
  const mostBytes = reading.mostMebibytes * MEBIBYTE;
  const bytes = orRefuse(reading, () => localDisk.readRange(reading.name, null, mostBytes + 1));
  return bytes.length > mostBytes ? null : bytes;
}

function decoded(bytes: Uint8Array | null, { name, code, mostMebibytes, keepsMark }: Reading): string {
  if (bytes === null) {
    const problem = `${name} is over the limit of ${mostMebibytes} MiB.`;
    throw new CairnError("TOO_LARGE", problem, "Check that it is the right file.");
  }
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: keepsMark }).decode(bytes);
  } catch (cause) {
    throw new CairnError(code, `${name} is not UTF-8 text.`, "Save it as UTF-8.", cause);
  }
}

function orRefuse<Result>(reading: Reading, action: () => Result): Result {
  try {
    return action();
  } catch (cause) {
    throw unreadable(reading, cause);
  }
}

function unreadable({ name, code }: Reading, cause: unknown): CairnError {
  const hint = "Check the path, and its permissions.";
  return new CairnError(code, `${name} cannot be read: ${messageOf(cause)}.`, hint, cause);
}

export function lineEndOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}
