// A tree's files as git would store them. Paths are Latin-1 text, with one character for each byte.

import { createHash } from "node:crypto";
import { lstatSync, readlinkSync, type Stats } from "node:fs";
import { unless } from "../engine/stores/file/errno.js";

/** From a path to its mode and object id, with a space between. */
export type Entries = Map<string, string>;

/** Says whether an untracked path, relative to the top of the tree, is the ledger's own. */
export type IsLedger = (path: string) => boolean;

export const MODES = { file: "100644", executable: "100755", link: "120000", submodule: "160000" } as const;

export function pathToText(path: string): string {
  return Buffer.from(path, "latin1").toString("utf8");
}

export function textToPath(text: string): string {
  return Buffer.from(text, "utf8").toString("latin1");
}

export function fileAt(root: string, path: string): Buffer {
  return Buffer.from(`${textToPath(root)}/${path}`, "latin1");
}

export function modeOf({ mode }: Stats): string {
  return mode & 0o100 ? MODES.executable : MODES.file;
}

export function linkEntry(link: Buffer, algorithm: string): string {
  return `${MODES.link} ${objectId(readlinkSync(link, "buffer"), algorithm)}`;
}

export function statOf(file: Buffer | string): Stats | undefined {
  // A folder on the way may have been replaced by a file, which is ENOTDIR.
  return unless("ENOTDIR", undefined, () => lstatSync(file, { throwIfNoEntry: false }));
}

export function objectId(content: Uint8Array, algorithm: string): string {
  return createHash(algorithm).update(`blob ${content.length}\0`).update(content).digest("hex");
}
