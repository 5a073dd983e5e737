// A peer's folder, which is only ever read. It keeps the list of what was left out.

import { isUtf8 } from "node:buffer";
import { existsSync, readdirSync, statSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { CairnError, messageOf } from "../../../projections/kernel/errors.js";
import { isObject, type JsonRecord, parseObject } from "../../../projections/kernel/json.js";
import type { Peer } from "../../../projections/peers/events.js";
import { parseJsonText } from "../../../projections/shared/json-text.js";
import { localDisk } from "../../engine/stores/file/disk.js";
import { linesOf } from "../../platform/lines.js";
import { readTextFile } from "../../platform/text-file.js";

const MAX_MEBIBYTES = 32;

/** Any of these paths identifies a peer's folder, even under another name. */
const MARKER_PATHS: Readonly<Record<Peer, readonly string[]>> = {
  snipara: [
    "workflow/current.json",
    "activity/timeline.jsonl",
    "team-sync/session.json",
    "decisions/pending",
    "context-pack",
  ],
  "agent-memory": ["state.json", "history/events.jsonl"],
  snitch: ["events.jsonl", "session.json", "warnings.json"],
};
export const SNIPARA_MANIFESTS = ["snipara.agent-context.json", "snipara.project-context.json"] as const;

export class PeerFolder {
  readonly path: string;
  readonly #read = new Set<string>([".gitignore"]);
  readonly #leftOut = new Map<string, number>();
  #hasRead = false;
  #fault: string | null = null;

  constructor(peer: Peer, given: string) {
    const has = (name: string): boolean => existsSync(join(given, name));
    const isProject = has(`.${peer}`) || (peer === "snipara" && SNIPARA_MANIFESTS.some(has));
    if (!isProject && !MARKER_PATHS[peer].some(has) && !(given.endsWith(`${sep}.${peer}`) && has("."))) {
      const hint = `Name its .${peer} folder, or the project that holds it: cairn import ${peer} PATH`;
      throw new CairnError("NOT_FOUND", `${given} holds nothing of ${peer}.`, hint);
    }
    this.path = isProject ? join(given, `.${peer}`) : given;
  }

  leaveOut(what: string, count = 1): void {
    if (count > 0) this.#leftOut.set(what, (this.#leftOut.get(what) ?? 0) + count);
  }

  #leaveBroken(what: string): void {
    this.#fault ??= what;
    this.leaveOut(what);
  }

  /** A broken file is skipped, but a folder with only broken files must not pass for an empty one. */
  requireSomethingRead(): void {
    if (this.#hasRead || this.#fault === null) return;
    throw new CairnError(
      "INVALID_INPUT",
      `Nothing in ${this.path} can be read. ${this.#fault}`,
      "Restore the files as the tool wrote them.",
    );
  }

  /** Includes the files that were never read, grouped by folder. */
  leftOut(): { readonly what: string; readonly count: number }[] {
    const entries = existsSync(this.path)
      ? readdirSync(this.path, { recursive: true, withFileTypes: true })
      : [];
    for (const entry of entries.filter((found) => !found.isDirectory() && found.name !== ".gitignore")) {
      const steps = relative(this.path, join(entry.parentPath, entry.name)).split(sep);
      if (!this.#read.has(steps.join("/")))
        this.leaveOut(`${steps.slice(0, 2).join("/")}: Cairn has no place for it, or derives its own`);
    }
    return [...this.#leftOut].map(([what, count]) => ({ what, count }));
  }

  /** The JSON files in one of its folders. */
  list(folder: string): string[] {
    return localDisk
      .listFolder(join(this.path, folder))
      .filter((name) => name.endsWith(".json"))
      .sort()
      .map((name) => `${folder}/${name}`);
  }

  /** Null if it is missing, or no plain file. From now on it counts as read. */
  take(name: string): string | null {
    const path = resolve(this.path, name);
    if (!existsSync(path) || !statSync(path).isFile()) return null;
    this.#read.add(name);
    return path;
  }

  /** Undefined if it is missing or broken. */
  async json(name: string): Promise<unknown> {
    const path = this.take(name);
    try {
      if (path === null) return undefined;
      const text = await readTextFile(path, "INVALID_INPUT", MAX_MEBIBYTES);
      const value = parseJsonText(text, "INVALID_INPUT", name);
      this.#hasRead = true;
      return value;
    } catch (cause) {
      this.#leaveBroken(messageOf(cause).replace(`${this.path}${sep}`, ""));
      return undefined;
    }
  }

  async object(name: string): Promise<JsonRecord | null> {
    const value = await this.json(name);
    if (value !== undefined && !isObject(value)) this.leaveOut(`${name}: it holds no JSON object`);
    return isObject(value) ? value : null;
  }

  async *records(name: string): AsyncGenerator<JsonRecord> {
    const path = this.take(name);
    let number = 0;
    let firstBroken: number | undefined;
    for await (const { lines, rest } of path === null ? [] : linesOf(path)) {
      for (const line of rest === null ? lines : [rest]) {
        const text = line && isUtf8(line) ? line.toString() : undefined;
        const record = parseObject(text ?? "");
        number++;
        this.#hasRead ||= record !== null;
        if (record !== null) yield record;
        if (record !== null || text?.trim() === "") continue;
        firstBroken ??= number;
        this.#leaveBroken(
          `${name}: a line that is torn, or no JSON object in UTF-8, first at line ${firstBroken}`,
        );
      }
    }
  }
}
