// Access to a git remote. Everything passes through a private bare repository, so the user's own
// gains no ref and no object, none of its hooks run, and an erasure can simply delete what was fetched.

import { accessSync, constants, existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { CairnError, messageOf } from "../../../../projections/kernel/errors.js";
import { sha256Hex } from "../../../engine/log/digest.js";
import { localDisk } from "../../../engine/stores/file/disk.js";
import { onDisk } from "../../../engine/stores/file/failures.js";
import { type GitCall, requireTrusted, runGit } from "../../../platform/git.js";
import type { Workspace } from "../../../platform/workspace.js";
import { type GitSetting, missedBy, settingsAt, transportOf, variablesFor } from "./config.js";
import { gitDirFor, prepareFolders } from "./private-repository.js";

const MAX_ERROR_LENGTH = 1000;
const OF_A_REMOTE = ["url", "pushurl", "proxy", "uploadpack", "receivepack"];
const FIXED: readonly GitSetting[] = [
  ["core.hooksPath", "/dev/null"],
  // Git would otherwise run in any repository that the objects' folder names as an alternate.
  ["core.alternateRefsCommand", "exit 0"],
  ["core.logAllRefUpdates", "false"],
  // No run of a chain repeats another, so a search for deltas finds none, and harder compression gains little.
  ["pack.window", "0"],
  ["pack.compression", "1"],
  ["gc.autoDetach", "false"],
  ["push.gpgSign", "false"],
  ["push.followTags", "false"],
];

export const REMOTE = "cairn";

export class RemoteLink {
  /** As it may be shown: a URL loses its user and password. */
  readonly name: string;
  /** Names the remote in files. */
  readonly key: string;
  readonly #ledger: () => string;
  readonly #root: string;
  readonly #settings: readonly GitSetting[];
  /** The user's transport settings, if some of them may depend on the repository or its branch. */
  readonly #conditional: readonly GitSetting[];
  #missed: readonly GitSetting[] | undefined;
  readonly #objectFormat: string;

  private constructor(
    here: Workspace,
    ledger: () => string,
    name: string,
    settings: readonly GitSetting[],
    conditional: readonly GitSetting[],
    objectFormat: string,
  ) {
    this.name = withoutCredentials(name);
    const url = new Map(settings).get(`remote.${REMOTE}.url`) ?? "";
    this.key = sha256Hex(withoutCredentials(url)).slice(0, 16);
    this.#ledger = ledger;
    this.#objectFormat = objectFormat;
    this.#root = here.root;
    this.#settings = settings;
    this.#conditional = conditional;
  }

  /** `wanted` is a remote's name, a URL or a path. The default is `origin`, or the only remote. */
  static async to(here: Workspace, ledger: () => string, wanted: string | undefined): Promise<RemoteLink> {
    const all = await settingsAt(here.root);
    const names = [...new Set(all.flatMap(({ name }) => /^remote\.(.+)\.url$/.exec(name)?.[1] ?? []))];
    const name = wanted ?? (names.length === 1 ? (names[0] as string) : "origin");
    const ofRemote = all.flatMap(({ name: key, value }): GitSetting[] =>
      OF_A_REMOTE.filter((field) => key === `remote.${name}.${field}`).map((field) => [
        `remote.${REMOTE}.${field}`,
        value,
      ]),
    );
    const path = resolve(here.cwd, name);
    if (!names.includes(name) && (wanted === undefined || !(name.includes(":") || existsSync(path)))) {
      await requireTrusted(here.root);
      const hint =
        names.length === 0
          ? "Add one with `git remote add`, or give a URL or an exported file."
          : `Give one of: ${names.join(", ")}`;
      throw new CairnError("NOT_FOUND", `There is no remote or file "${name}".`, hint);
    }
    const settings = [
      ...transportOf(all.filter(({ isLocal }) => isLocal)),
      ...(names.includes(name)
        ? ofRemote
        : [[`remote.${REMOTE}.url`, existsSync(path) ? path : name] as const]),
      ...FIXED,
    ];
    const format = all.find(({ name }) => name === "extensions.objectformat")?.value ?? "sha1";
    const users = all.filter(({ isLocal }) => !isLocal);
    const conditional = users.some(({ name }) => name.startsWith("includeif.")) ? transportOf(users) : [];
    return new RemoteLink(here, ledger, name, settings, conditional, format);
  }

  get folder(): string {
    return join(this.#ledger(), "cache", `remote-${this.key}`);
  }

  get gitDir(): string {
    return gitDirFor(this.folder, this.#root);
  }

  get #env(): NodeJS.ProcessEnv {
    return {
      ...variablesFor([...(this.#missed ?? []), ...this.#settings]),
      LC_ALL: "C",
      GIT_DIR: this.gitDir,
      GIT_OBJECT_DIRECTORY: join(this.folder, "objects"),
    };
  }

  async create(): Promise<void> {
    onDisk(this.#ledger(), "write", () => {
      prepareFolders(this.folder, this.gitDir);
      accessSync(this.folder, constants.W_OK);
    });
    // A usual name for its branch could match an `includeIf "onbranch:…"` that is not meant for it.
    const flags = ["--template=", `--initial-branch=${REMOTE}`, `--object-format=${this.#objectFormat}`];
    if (!existsSync(join(this.folder, "objects"))) await this.git(["init", "--quiet", "--bare", ...flags]);
    if (this.#conditional.length === 0) return;
    this.#missed ??= missedBy(await settingsAt(this.#root, this.#env), this.#conditional);
  }

  /** Keeps one note beside the fetched objects, which lasts as long as they do. */
  keep(content: Uint8Array): void {
    onDisk(this.#ledger(), "write", () => localDisk.place(join(this.folder, "note"), content));
  }

  kept(): Uint8Array {
    return readFileSync(join(this.folder, "note"));
  }

  /** What git wrote as root must be its owner's to erase. */
  handOver(): void {
    for (const folder of [this.folder, this.gitDir]) localDisk.machine.handOver?.(folder);
  }

  discard(): void {
    localDisk.remove(this.folder);
  }

  git(args: readonly string[], streams: Pick<GitCall, "input" | "output"> = {}): Promise<string> {
    return runGit(args, { cwd: this.#root, env: this.#env, ...streams }).catch((error) => {
      throw new CairnError(
        "REMOTE_UNREACHABLE",
        `git ${args[0]} failed for ${this.name}: ${shortened(withoutCredentials(messageOf(error)))}`,
        "Check that `git fetch` and `git push` work for that remote. With no right to push, add --pull-only.",
      );
    });
  }
}

/** A host's reason may follow a long banner, and git's verdict comes last. */
function shortened(output: string): string {
  const half = MAX_ERROR_LENGTH / 2;
  return output.length <= MAX_ERROR_LENGTH ? output : `${output.slice(0, half)} … ${output.slice(-half)}`;
}

export function withoutCredentials(text: string): string {
  return text.replace(/(?<=:\/\/)[^/\s]*@/g, "");
}
