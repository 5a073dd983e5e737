import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, posix, relative, resolve, win32 } from "node:path";
import { sha256Hex } from "../../engine/log/digest.js";
import { nativePath, realPathWithin } from "../../platform/paths.js";

/** Makes the paths that an agent wrote relative to the top of its tree, even if that was on another machine. */
export class TreePaths {
  readonly #tops: readonly string[];
  readonly #syntax: typeof posix;
  /** The tree is on this machine, so the disk can say where a path leads. */
  #isLocal = false;

  /** `tops` are the names of one folder. */
  constructor(...tops: readonly [string, ...string[]]) {
    this.#tops = tops;
    this.#syntax = /^(?:[A-Za-z]:|\\\\)/.test(tops[0]) ? win32 : posix;
  }

  /** For an agent that works in `folder` of this tree, which it may have reached through a link. */
  static within(root: string, folder: string): TreePaths {
    const paths = new TreePaths(root, resolve(folder, relative(realPath(folder), root)));
    paths.#isLocal = true;
    return paths;
  }

  /** Each of `folders` is absolute, or relative to the one before. A path outside the tree stays absolute. */
  of(path: string, ...folders: readonly (string | null)[]): string {
    const { resolve, relative, isAbsolute, sep } = this.#syntax;
    const steps = [...folders, path].flatMap((step) =>
      step === null ? [] : nativePath(withoutScheme(step)),
    );
    const absolute = resolve(this.#tops[0] as string, ...steps);
    const onDisk = this.#isLocal ? realPathWithin(this.#tops[0] as string, absolute) : null;
    if (onDisk !== null) return onDisk;
    const inside = this.#tops
      .map((top) => relative(top, absolute))
      .find((found) => found.split(sep, 1)[0] !== ".." && !isAbsolute(found));
    return inside === undefined ? absolute : inside.replaceAll(sep, "/") || ".";
  }
}

export function realPath(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : path;
}

function withoutScheme(path: string): string {
  if (!path.startsWith("file://")) return path;
  const decode = (escapes: string): string => Buffer.from(escapes.replaceAll("%", ""), "hex").toString();
  return path.replace(/^file:\/\/(?:\/(?=[A-Za-z]:))?/, "").replace(/(?:%[\da-f]{2})+/gi, decode);
}

/** A file in the user's state folder, for data about a folder that cannot be kept in that folder. */
export function stateFile(name: string, about: string): string {
  const state = process.env.XDG_STATE_HOME || join(homedir(), ".local/state");
  return join(state, "cairn", `${sha256Hex(about).slice(0, 16)}-${name}`);
}
