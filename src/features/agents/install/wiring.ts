// Which agents are wired to Cairn, in a project or in the user's settings, and the changes that wire them.
import { join, resolve } from "node:path";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { CairnError } from "../../../../projections/kernel/errors.js";
import { distinct } from "../../../../projections/kernel/lists.js";
import { suggest } from "../../../../projections/kernel/nearest.js";
import { Redactor } from "../../../../projections/kernel/redaction/redact.js";
import { slug } from "../../../../projections/kernel/text.js";
import { findRepository } from "../../../engine/locate.js";
import type { LedgerContext } from "../../../operation/context.js";
import { pathToText } from "../../../platform/entries.js";
import { git } from "../../../platform/git.js";
import type { Workspace } from "../../../platform/workspace.js";
import { checksSetting } from "../../evidence/settings.js";
import { stateFile } from "../paths.js";
import { Files } from "./files.js";
import { findLauncher, PORTABLE } from "./launcher.js";
import type { Installed, InstallRequest } from "./operation.js";
import type { Piece, PieceState } from "./piece.js";
import { proposeChecks } from "./proposals.js";
import { type InstallSite, type InstallTarget, isInUse, piecesOf } from "./target.js";
import { TARGETS } from "./targets.js";

const OTHER_NAMES: Readonly<Record<string, string>> = {
  "vs-code": "vscode",
  copilot: "vscode",
  "open-code": "opencode",
};

export interface InspectedPiece {
  readonly piece: Piece;
  readonly state: PieceState;
  /** The same for every shell, if the piece is in the form that only a POSIX shell runs. */
  readonly upgrade: Piece | undefined;
}

export class Wiring {
  readonly site: InstallSite;
  readonly files: Files;

  private constructor(site: InstallSite, files: Files) {
    this.site = site;
    this.files = files;
  }

  static async at(here: Workspace, isUser: boolean): Promise<Wiring> {
    const root = isUser ? null : here.root;
    const repository = root === null ? null : findRepository(root);
    const hooks =
      repository && (await git(here.root, ["rev-parse", "--git-path", "hooks"]).catch(() => null));
    const gitHooks = hooks && resolve(here.root, pathToText(hooks).replace(/\n$/, ""));
    const record = repository
      ? join(repository.commonDir, "cairn-install.json")
      : stateFile("install.json", root ?? "");
    return new Wiring(
      { root, launcher: findLauncher(here.cwd, root), gitHooks },
      new Files(record, here.root),
    );
  }

  /** Each piece and its state. A portable launcher is accepted too, since a teammate may have committed it. */
  inspect(target: InstallTarget): InspectedPiece[] {
    const launchers = [this.site.launcher, ...PORTABLE];
    const forms = [false, true].flatMap((isPosixOnly) =>
      launchers.map((launcher) => piecesOf(target, { ...this.site, launcher: { ...launcher, isPosixOnly } })),
    );
    return (forms[0] ?? []).map((own, index) => {
      const pieces = forms.map((form) => form[index] as Piece);
      const found = pieces.findIndex((form) => this.files.state(form) !== "changed");
      const piece = pieces[found] ?? own;
      return { piece, state: this.files.state(piece), upgrade: pieces[found - launchers.length] };
    });
  }

  /** Instructions do not count, since agents share them. */
  isInstalled(target: InstallTarget): boolean {
    return piecesOf(target, this.site).some((piece) => piece.part !== "instructions" && this.#holds(piece));
  }

  /** A file that never mentions Cairn is not parsed, so it may be broken. */
  #holds(piece: Piece): boolean {
    return this.files.mentionsCairn(piece) && this.files.state(piece) !== "missing";
  }

  #piecesOf(targets: readonly InstallTarget[]): Piece[] {
    return targets.flatMap((target) => piecesOf(target, this.site));
  }

  install(targets: readonly InstallTarget[], replaces: boolean): void {
    for (const { piece, upgrade } of targets.flatMap((target) => this.inspect(target))) {
      if (upgrade === undefined) continue;
      this.files.take(piece);
      this.files.put(upgrade);
    }
    for (const piece of this.#piecesOf(targets)) {
      if (replaces && this.files.state(piece) === "changed") this.files.take(piece);
      this.files.put(piece);
    }
  }

  remove(targets: readonly InstallTarget[]): void {
    const pieces = this.#piecesOf(targets).filter((piece) => this.#holds(piece));
    const staying = TARGETS.filter((target) => !targets.includes(target) && this.isInstalled(target));
    const shared = this.#piecesOf(staying).map((piece) => this.files.pathOf(piece));
    for (const piece of pieces.reverse())
      if (!shared.includes(this.files.pathOf(piece))) this.files.take(piece);
  }
}

export async function rewire(
  { journal, workspace }: LedgerContext,
  request: InstallRequest,
): Promise<Installed> {
  const { agents = [], user = false, dryRun, status, repair = false, remove } = request;
  if ([status, repair, remove].filter(Boolean).length > 1)
    throw new CairnError(
      "INVALID_INPUT",
      "--status, --repair and --remove exclude each other.",
      "Give one of them.",
    );
  const here = workspace();
  const wiring = await Wiring.at(here, user);
  const { site, files } = wiring;
  const isSelected = (target: InstallTarget): boolean =>
    remove || ((status || repair) && wiring.isInstalled(target)) || (!repair && isInUse(target, site.root));
  const targets = agents.length > 0 ? distinct(agents.map(targetNamed)) : TARGETS.filter(isSelected);
  const shown =
    remove && agents.length === 0 ? targets.filter((target) => wiring.isInstalled(target)) : targets;
  if (remove) wiring.remove(targets);
  else if (!status) wiring.install(installable(targets, site, repair), repair);

  const redactor = new Redactor(journal.author.surroundings);
  const changes = files.changes.map(({ path: absolute, before, after }) => {
    const path = here.pathInTree(absolute);
    const [from, to] = [before === null ? "/dev/null" : path, after === null ? "/dev/null" : path];
    const layout = { context: 2, headerOptions: FILE_HEADERS_ONLY };
    // The lines around a change may hold the user's keys.
    const diff = redactor.text(
      createTwoFilesPatch(from, to, before ?? "", after ?? "", undefined, undefined, layout),
    );
    const change = before === null ? "added" : after === null ? "deleted" : "modified";
    return { path, change, diff } as const;
  });
  const states = shown.map((target) => ({
    agent: target.name,
    parts: wiring
      .inspect(target)
      .map(({ piece, state }) => ({ part: piece.part, path: here.pathInTree(piece.path), state })),
  }));
  // Codex's sandbox runs no command while a folder that it is to open in `.git` is missing.
  const opensLedger = !remove && states.some(({ parts }) => parts.some(({ part }) => part === "sandbox"));
  if (!dryRun && !status && opensLedger) await journal.requireWritable("activity");
  if (!dryRun && !status) files.write();
  const notes = remove || changes.length === 0 ? [] : notesFor(targets, site);
  const proposes = !remove && !status && !user && (await lacksChecks(here));
  return { agents: states, changes, notes, proposedChecks: proposes ? proposeChecks(here.root) : {} };
}

/** A broken `cairn.json` does not stop an install. `doctor` reports it. */
async function lacksChecks(here: Workspace): Promise<boolean> {
  try {
    return (await here.setting(checksSetting)).length === 0;
  } catch (error) {
    if (error instanceof CairnError) return false;
    throw error;
  }
}

function targetNamed(typed: string): InstallTarget {
  const name = OTHER_NAMES[slug(typed)] ?? slug(typed).replace(/(?:-code|-cli)+$/, "");
  const names = TARGETS.map((target) => target.name);
  const target = TARGETS[names.indexOf(name)];
  if (target === undefined)
    throw new CairnError("NOT_FOUND", `Cairn knows no agent "${typed}".`, suggest(typed, names));
  return target;
}

function installable(
  targets: readonly InstallTarget[],
  { gitHooks }: InstallSite,
  isRepair: boolean,
): readonly InstallTarget[] {
  if (targets.length === 0) {
    const problem = isRepair
      ? "Cairn is not installed for any agent here."
      : "No agent seems to be in use here.";
    const hint = `Name one, as in "cairn install claude". Known: ${TARGETS.map(({ name }) => name).join(", ")}.`;
    throw new CairnError("NOT_FOUND", problem, hint);
  }
  if (gitHooks === null && targets.some(({ name }) => name === "git"))
    throw new CairnError("NOT_FOUND", "Git's hooks need a repository.", "Run this in one, without --user.");
  return targets;
}

function notesFor(targets: readonly InstallTarget[], site: InstallSite): string[] {
  const { launcher } = site;
  const notes = targets.flatMap(({ afterwards, caution }) =>
    [afterwards ?? [], caution?.(site) ?? []].flat(),
  );
  if (launcher.is !== "script") return notes;
  const fix = "To share them, install cairnlog in the project or globally, and run: cairn install --repair";
  return [...notes, `The commands name ${launcher.script}, so they work on this machine only. ${fix}`];
}
