// The parts of a brief that come from the working tree and from git.

import { clip, code, counted, firstFew, prose } from "../kernel/text.js";
import type { Section, Shorten } from "../shared/budget.js";
import type { FileChange } from "../shared/paths.js";
import type { Landmark } from "../workflow/model.js";
import { bullets, RANKS, ranked } from "./entries.js";

export interface GitState {
  /** The commit's short id and subject. Null before the first commit. */
  readonly head: string | null;
  /** Null if git could not tell. */
  readonly uncommitted: readonly string[] | null;
  readonly stashes: readonly string[];
}

/** What the brief needs from outside the log. */
export interface Observations {
  /** Null if the working tree says nothing of this work. */
  readonly git: GitState | null;
  /** The changes since `baselineOf(situation)`. Null if they cannot be known here. */
  readonly changes: readonly FileChange[] | null;
  /** The last lines of each failed check's output, by the check's name. */
  readonly failures: ReadonlyMap<string, readonly string[]>;
}

export const MAX_CHANGES = 100;

export const MAX_STASHES = 3;

export function gitSection({ git, changes }: Observations): Section {
  const heading = "## Git";
  if (git === null || (git.head === null && git.stashes.length === 0)) return { heading, entries: [] };
  const { head, uncommitted, stashes } = git;
  const listed = new Set(changes?.slice(0, MAX_CHANGES).map(({ path }) => path));
  const others = (uncommitted ?? []).filter((path) => !listed.has(path));
  const amount =
    uncommitted === null || (others.length > 0 && others.length === uncommitted.length)
      ? ""
      : uncommitted.length === 0
        ? " All is committed."
        : ` Not committed: ${counted(uncommitted.length, "file")}.`;
  const named =
    others.length === 0
      ? []
      : [
          (shorten: Shorten) =>
            `- Not committed${listed.size > 0 ? ", from before" : ""}: ${firstFew(
              others.map((path) => code(shorten(path))),
              10,
            )}`,
        ];
  return {
    heading,
    entries: [
      ...ranked("details", RANKS.risks, [
        (shorten) => `- HEAD is ${code(shorten(clip(head ?? "unborn", 100)))}.${amount}`,
      ]),
      ...ranked("uncommitted files", RANKS.changes, named),
      ...ranked(
        "stashes",
        RANKS.changes,
        bullets(
          stashes.slice(0, MAX_STASHES).map((text) => clip(text, 100)),
          "Stash: ",
        ),
      ),
    ],
  };
}

export function changesSection(baseline: Landmark | null, seen: Observations): Section {
  const heading = `## Changed since ${prose(baseline?.label ?? "")}`;
  if (baseline === null) return { heading, entries: [] };
  if (seen.changes === null || seen.changes.length === 0) {
    const answer = seen.changes === null ? "Not known here." : "Nothing.";
    return { heading, entries: ranked("details", RANKS.changes, [() => answer]) };
  }
  const lines = seen.changes.slice(0, MAX_CHANGES).map(
    ({ change, path }) =>
      () =>
        `- ${change} ${code(path)}`,
  );
  return { heading, entries: ranked("changed files", RANKS.changes, lines) };
}
