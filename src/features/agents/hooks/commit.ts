import { GitCommitted } from "../../../../projections/activity/events.js";
import { draft } from "../../../../projections/kernel/event.js";
import type { LedgerContext } from "../../../operation/context.js";
import { pathToText } from "../../../platform/entries.js";
import { git } from "../../../platform/git.js";

const MAX_FILES = 100;

/** Records the commit that git has just made. */
export async function recordCommit({ journal, workspace }: LedgerContext): Promise<void> {
  const { root, worktree, branch } = workspace();
  const format = ["--format=%H%x00%s", "--name-only", "--no-renames", "--no-show-signature", "-z"];
  const shown = pathToText(await git(root, ["show", ...format]));
  const [commit = "", subject = "", ...names] = shown.split(/\0\n?/);
  const files = names.filter((name) => name !== "").slice(0, MAX_FILES);
  await journal.append([draft(GitCommitted, { worktree, commit, subject, branch, files })]);
}
