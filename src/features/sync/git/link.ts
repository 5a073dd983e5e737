// Access to a git remote. Everything passes through a private bare repository, so the user's own
// gains no ref and no object, none of its hooks run, and an erasure can simply delete what was fetched.

import { accessSync, constants, existsSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { CairnError, messageOf } from "../../../../projections/kernel/errors.js";
import { sha256Hex } from "../../../engine/log/digest.js";
import { localDisk } from "../../../engine/stores/file/disk.js";
import { onDisk } from "../../../engine/stores/file/failures.js";
import { type GitCall, runGit, splitOnNul } from "../../../platform/git.js";
import type { Workspace } from "../../../platform/workspace.js";
import { gitDirFor, prepareFolders } from "./private-repository.js";

type GitSetting = readonly [name: string, value: string];

/** The repository's own settings that decide how a remote is reached. Git reads the user's by itself. */
const TRANSPORT = /^(?:(?:http|credential|url|ssh|protocol)\.|core\.(?:sshcommand|askpass|gitproxy)$)/;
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
  readonly #call: GitCall;
  readonly #objectFormat: string;

  private constructor(
    here: Workspace,
    ledger: () => string,
    name: string,
    settings: readonly GitSetting[],
    objectFormat: string,
  ) {
    this.name = withoutCredentials(name);
    const url = new Map(settings).get(`remote.${REMOTE}.url`) ?? "";
    this.key = sha256Hex(withoutCredentials(url)).slice(0, 16);
    this.#ledger = ledger;
    this.#objectFormat = objectFormat;
    const first = Number(process.env.GIT_CONFIG_COUNT ?? 0);
    const pairs = settings.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${first + index}`, key],
      [`GIT_CONFIG_VALUE_${first + index}`, value],
    ]);
    // In the environment, a token is not shown to everyone who lists processes.
    const env = {
      ...Object.fromEntries(pairs),
      GIT_CONFIG_COUNT: String(first + settings.length),
      LC_ALL: "C",
    };
    this.#call = { cwd: here.root, env };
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
      const hint =
        names.length === 0
          ? "Add one with `git remote add`, or give a URL or an exported file."
          : `Give one of: ${names.join(", ")}`;
      throw new CairnError("NOT_FOUND", `There is no remote or file "${name}".`, hint);
    }
    const settings = [
      ...all
        .filter(({ name, isLocal }) => isLocal && TRANSPORT.test(name))
        .map(({ name, value }): GitSetting => [name, value]),
      ...(names.includes(name)
        ? ofRemote
        : [[`remote.${REMOTE}.url`, existsSync(path) ? path : name] as const]),
      ...FIXED,
    ];
    const format = all.find(({ name }) => name === "extensions.objectformat")?.value ?? "sha1";
    return new RemoteLink(here, ledger, name, settings, format);
  }

  get folder(): string {
    return join(this.#ledger(), "cache", `remote-${this.key}`);
  }

  get gitDir(): string {
    return gitDirFor(this.folder, this.#call.cwd);
  }

  async create(): Promise<void> {
    onDisk(this.#ledger(), "write", () => {
      prepareFolders(this.folder, this.gitDir);
      accessSync(this.folder, constants.W_OK);
    });
    if (existsSync(join(this.folder, "objects"))) return;
    await this.git(["init", "--quiet", "--bare", "--template=", `--object-format=${this.#objectFormat}`]);
  }

  /** Keeps one note beside the fetched objects, which lasts as long as they do. */
  keep(content: Uint8Array): void {
    onDisk(this.#ledger(), "write", () =>
      localDisk.publish(join(this.folder, "note"), content, { isDurable: false }),
    );
  }

  kept(): Uint8Array {
    return readFileSync(join(this.folder, "note"));
  }

  /** What git wrote as root must be its owner's to erase. */
  handOver(): void {
    for (const folder of [this.folder, this.gitDir]) localDisk.machine.handOver?.(folder);
  }

  discard(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }

  git(args: readonly string[], streams: Pick<GitCall, "input" | "output"> = {}): Promise<string> {
    const env = {
      ...this.#call.env,
      GIT_DIR: this.gitDir,
      GIT_OBJECT_DIRECTORY: join(this.folder, "objects"),
    };
    return runGit(args, { ...this.#call, env, ...streams }).catch((error) => {
      throw new CairnError(
        "REMOTE_UNREACHABLE",
        `git ${args[0]} failed for ${this.name}: ${withoutCredentials(messageOf(error)).slice(0, 1000)}`,
        "Check that `git fetch` and `git push` work for that remote. With no right to push, add --pull-only.",
      );
    });
  }
}

async function settingsAt(cwd: string): Promise<{ name: string; value: string; isLocal: boolean }[]> {
  const fields = splitOnNul(
    await runGit(["config", "--list", "--show-scope", "-z"], { cwd }).catch(() => ""),
  );
  return fields.flatMap((scope, index) => {
    const [, name = "", value = "true"] =
      /^([^\n]*)(?:\n(.*))?$/s.exec(Buffer.from(fields[index + 1] ?? "", "latin1").toString()) ?? [];
    return index % 2 === 0 ? [{ name, value, isLocal: scope === "local" || scope === "worktree" }] : [];
  });
}

function withoutCredentials(text: string): string {
  return text.replace(/(?<=:\/\/)[^/\s]*@/g, "");
}
