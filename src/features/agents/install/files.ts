// The user's files, changed in memory first, so that a refusal leaves every one of them as it was.

import * as fs from "node:fs";
import { homedir } from "node:os";
import { dirname } from "node:path";
import { CairnError, messageOf } from "../../../../projections/kernel/errors.js";
import { objectOf, parseObject } from "../../../../projections/kernel/json.js";
import { localDisk } from "../../../engine/stores/file/disk.js";
import { errnoOf } from "../../../engine/stores/file/errno.js";
import type { Originals } from "../../../platform/files.js";
import { existingPart, linkTarget, readForSearch, readSettings, replace } from "../../../platform/files.js";
import { markOf } from "../../../platform/text-file.js";
import type { Piece, PieceState } from "./piece.js";

interface FileEdit {
  readonly path: string;
  /** Null if there is no such file. */
  readonly before: string | null;
  after: string | null;
  readonly script: Piece["script"];
}

export class Files {
  readonly #staged = new Map<string, FileEdit>();
  readonly #record: string;
  /** These folders are never removed, even when empty. */
  readonly #tops: readonly string[];
  /** By file or folder. */
  readonly #originals: Record<string, Originals>;

  /** `record` is where `Originals` are kept between an install and its removal. */
  constructor(record: string, root: string) {
    this.#tops = [root, homedir()];
    this.#record = record;
    this.#originals = objectOf(parseObject(readSettings(record) ?? "")) as Record<string, Originals>;
  }

  get changes(): FileEdit[] {
    return [...this.#staged.values()].filter(({ before, after }) => before !== after);
  }

  pathOf(piece: Piece): string {
    return this.#file(piece).path;
  }

  mentionsCairn(piece: Piece): boolean {
    const isThere = this.#staged.has(piece.path) || /cairn/i.test(readForSearch(piece.path));
    return isThere && /cairn/i.test(this.#file(piece).after ?? "");
  }

  state(piece: Piece): PieceState {
    return piece.state(bodyOf(this.#file(piece).after));
  }

  put(piece: Piece): void {
    const file = this.#file(piece);
    const isBlank = bodyOf(file.after) === "";
    if (isBlank) this.#originals[file.path] = file.after === null ? {} : { file: file.after };
    file.after = markOf(file.after ?? "") + piece.put(bodyOf(file.after), this.#originalsOf(file.path));
  }

  take(piece: Piece): void {
    if (this.state(piece) === "missing") return;
    const file = this.#file(piece);
    const originals = this.#originalsOf(file.path);
    const left = piece.take(bodyOf(file.after), originals);
    file.after = left === "" ? (originals.file ?? null) : markOf(file.after ?? "") + left;
    if (left === "") delete this.#originals[file.path];
  }

  write(): void {
    if (this.changes.length === 0) return;
    for (const { path } of this.changes)
      withFileError(path, "written", () => fs.accessSync(existingPart(path), fs.constants.W_OK));
    // An empty folder of the user's must outlive the files that are put in it.
    const folders = this.changes.map(({ path }) => existingPart(dirname(path)));
    for (const folder of folders) if (this.#isRemovable(folder)) this.#originals[folder] = { folder: "" };
    for (const change of this.changes) withFileError(change.path, "written", () => this.#apply(change));

    const kept = Object.entries(this.#originals).filter(([, originals]) => Object.keys(originals).length > 0);
    if (kept.length > 0)
      withFileError(this.#record, "written", () =>
        replace(this.#record, JSON.stringify(Object.fromEntries(kept)), false),
      );
    else if (fs.existsSync(this.#record)) this.#remove(this.#record);
  }

  #apply({ path, after, script }: FileEdit): void {
    if (script?.mustMoveAside) fs.renameSync(path, script.asidePath);
    if (after !== null) replace(path, after, script !== undefined);
    else if (script && fs.lstatSync(script.asidePath, { throwIfNoEntry: false }))
      fs.renameSync(script.asidePath, path);
    else this.#remove(path);
  }

  #remove(path: string): void {
    fs.unlinkSync(path);
    for (let folder = dirname(path); this.#isRemovable(folder); folder = dirname(folder)) {
      const isUsers = folder in this.#originals || fs.lstatSync(folder).isSymbolicLink();
      delete this.#originals[folder];
      if (isUsers) return;
      fs.rmdirSync(folder);
    }
  }

  #isRemovable(folder: string): boolean {
    return !this.#tops.includes(folder) && localDisk.listFolder(folder).length === 0;
  }

  #originalsOf(path: string): Originals {
    this.#originals[path] ??= {};
    return this.#originals[path];
  }

  /** Follows links, so that a link is not replaced and two names of one file share one edit. */
  #file({ path: given, script }: Piece): FileEdit {
    const path = script ? given : withFileError(given, "read", () => linkTarget(given));
    const known = this.#staged.get(path);
    if (known !== undefined) return known;
    const before = script?.mustMoveAside ? null : readSettings(path);
    const file = { path, before, after: before, script };
    this.#staged.set(path, file);
    return file;
  }
}

function bodyOf(text: string | null): string {
  return text === null || text.trim() === "" ? "" : text.slice(markOf(text).length);
}

function withFileError<Result>(path: string, verb: "read" | "written", action: () => Result): Result {
  try {
    return action();
  } catch (cause) {
    const problem = `${path} cannot be ${verb}: ${messageOf(cause)}.`;
    const step =
      errnoOf(cause) === "ENOTDIR"
        ? "Move the file that stands where its folder goes"
        : "Check its permissions";
    throw new CairnError("INVALID_CONFIG", problem, `${step}, then run this again.`, cause);
  }
}
