import { existsSync, realpathSync } from "node:fs";
import { basename, isAbsolute, resolve } from "node:path";
import { CairnError, messageOf } from "../../projections/kernel/errors.js";
import { distinct } from "../../projections/kernel/lists.js";
import type { BranchOrigin, Place } from "../../projections/shared/place.js";
import { findPlainRoot, findRepository, type Repository } from "../engine/locate.js";
import { sha256Hex } from "../engine/log/digest.js";
import { LEDGER_FOLDERS } from "../engine/stores/file/layout.js";
import type { CommitRange } from "./changes.js";
import type { Config } from "./config.js";
import { type IsLedger, pathToText, textToPath } from "./entries.js";
import { nativePath, realPathWithin } from "./paths.js";
import { arrivalsIn, branchOf, checkoutsIn, headIn, originsOf, stashesIn } from "./reflog.js";
import type { Setting } from "./setting.js";
import type { Tree } from "./tree.js";

/** The working tree that a command runs in. Code that needs git or a parser is loaded on first use. */
export class Workspace {
  readonly cwd: string;
  readonly root: string;
  /** The sections that `cairn.json` may have. */
  readonly settingKeys: readonly string[];
  readonly #repository: Repository | null;
  readonly #ledger: string;
  #config: Promise<Config> | undefined;
  /** Git's latest listing of the tree. */
  #listing: Promise<string> | undefined;
  #staged: Promise<string[]> | undefined;

  constructor(cwd: string, ledger: string, settingKeys: readonly string[]) {
    this.settingKeys = settingKeys;
    this.cwd = cwd;
    this.#repository = findRepository(cwd);
    this.root = this.#repository?.root ?? findPlainRoot(cwd);
    this.#ledger = ledger;
  }

  /** Another working tree of the same ledger. */
  at(cwd: string): Workspace {
    return new Workspace(cwd, this.#ledger, this.settingKeys);
  }

  /** Names this worktree in the log without giving its path away. */
  get worktree(): string {
    return sha256Hex(this.root).slice(0, 16);
  }

  get folder(): string {
    return basename(this.root);
  }

  get isRepository(): boolean {
    return this.#repository !== null;
  }

  get branch(): string | null {
    return this.#repository && branchOf(this.#repository);
  }

  get place(): Place {
    const { worktree, folder, branch } = this;
    let origins: BranchOrigin[] | undefined;
    return {
      worktree,
      folder,
      branch,
      origins: () => {
        origins ??= branch === null ? [] : originsOf(this.#repository as Repository, branch);
        return origins;
      },
    };
  }

  /** What others changed, and this branch has taken in since a time. Git is started only if there is any. */
  async incoming(since: string): Promise<Map<string, string | null>> {
    const { branch } = this;
    const arrivals = branch === null ? [] : arrivalsIn(this.#repository as Repository, branch, since);
    if (branch === null || arrivals.length === 0) return new Map();
    return (await import("./revisions.js")).incomingEntries(this.root, branch, arrivals);
  }

  /** The messages of the stashes, newest first. */
  get stashes(): string[] {
    return this.#repository === null ? [] : stashesIn(this.#repository);
  }

  /** Grows whenever git moves the working tree. */
  get checkouts(): number {
    return this.#repository === null ? 0 : checkoutsIn(this.#repository);
  }

  /** A path as typed here, made relative to the top of the tree if it lies inside. */
  pathInTree(path: string): string {
    return realPathWithin(this.root, resolve(this.cwd, nativePath(path))) ?? path;
  }

  /** Read once, since several steps of one operation ask for it. */
  config(): Promise<Config> {
    this.#config ??= import("./config.js").then(({ readConfig }) => readConfig(this.root, this.settingKeys));
    return this.#config;
  }

  async setting<Value>(setting: Setting<Value>): Promise<Value> {
    return (await this.config()).get(setting);
  }

  async tree(): Promise<Tree> {
    try {
      if (this.#repository !== null) {
        const listing = await this.#list();
        return await (await import("./git-tree.js")).gitTree(this.#repository, listing, this.#isLedger());
      }
      const [{ Tree }, { plainEntries }] = [await import("./tree.js"), await import("./plain-tree.js")];
      return Tree.of(await plainEntries(this.root, this.#isLedger()));
    } catch (cause) {
      if (cause instanceof CairnError) throw cause;
      const hint = "Make that file readable, or list it in .gitignore.";
      throw new CairnError(
        "TREE_UNREADABLE",
        `The working tree cannot be read: ${messageOf(cause)}.`,
        hint,
        cause,
      );
    }
  }

  /** The uncommitted paths (as of the last `tree()`, if any), and the paths that the given commits changed. */
  async changed(commits: CommitRange = {}): Promise<string[]> {
    if (this.#repository === null) return [];
    const isLedger = this.#isLedger();
    const listing = await (this.#listing ?? this.#list());
    const { committedPaths, uncommittedIn } = await import("./changes.js");
    const paths = [
      ...(await uncommittedIn(this.root, listing, this.#staged)),
      ...(await committedPaths(this.root, commits)),
    ];
    return distinct(paths.filter((path) => !isLedger(path))).map(pathToText);
  }

  /** Lets git list the staged files while other work goes on, for a call of `changed` that follows. */
  prefetchStaged(): void {
    this.#staged = import("./changes.js").then(({ stagedIn }) => stagedIn(this.root));
    this.#staged.catch(() => {});
  }

  /** The short id and the subject of HEAD, if it was made in this worktree. */
  get head(): string | null {
    return this.#repository && headIn(this.#repository);
  }

  #list(): Promise<string> {
    this.#listing = import("./git-tree.js").then(({ listFiles }) => listFiles(this.root));
    return this.#listing;
  }

  /** A ledger that was put inside the tree must not make its own receipts stale. */
  #isLedger(): IsLedger {
    if (!isAbsolute(this.#ledger)) return () => false;
    const ledger = existsSync(this.#ledger) ? realpathSync.native(this.#ledger) : this.#ledger;
    const prefixes = LEDGER_FOLDERS.map((folder) =>
      textToPath(`${this.pathInTree(resolve(ledger, folder))}/`),
    );
    const ownIgnoreFile =
      ledger === this.root ? null : textToPath(this.pathInTree(resolve(ledger, ".gitignore")));
    return (path) => path === ownIgnoreFile || prefixes.some((prefix) => path.startsWith(prefix));
  }
}
