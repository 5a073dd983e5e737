// Finds the transcripts to import, and adds up their counts.
import { existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { sightings } from "../../../projections/activity/sightings.js";
import { activities, isRelativePath } from "../../../projections/activity/state.js";
import { CairnError, messageOf } from "../../../projections/kernel/errors.js";
import { edits } from "../../../projections/team/edits.js";
import { findRepository } from "../../engine/locate.js";
import type { CallOptions, LedgerContext } from "../../operation/context.js";
import type { Workspace } from "../../platform/workspace.js";
import type { Imported } from "./import.js";
import { type ImportRequest, importTranscript } from "./importing.js";
import { realPath, TreePaths } from "./paths.js";
import { hookSettings } from "./settings.js";
import { claude } from "./transcripts/claude.js";
import { codex } from "./transcripts/codex.js";
import { folderOf, type Transcript, transcriptsAt } from "./transcripts/find.js";
import type { TranscriptFormat } from "./transcripts/reader.js";

export async function importTranscripts(
  { journal, workspace }: LedgerContext,
  agent: "claude" | "codex",
  path: string | undefined,
  { onProgress, signal }: CallOptions,
): Promise<Imported> {
  const here = workspace();
  const format: TranscriptFormat = { claude, codex }[agent];
  const places =
    path === undefined ? format.homes().filter((home) => existsSync(home)) : [resolve(here.cwd, path)];
  const problems: string[] = [];
  const tolerantly = async (file: string, action: () => Promise<void>): Promise<void> => {
    try {
      await action();
    } catch (error) {
      if (error instanceof CairnError || signal?.aborted) throw error;
      if (file === places[0]) throw unreadable(file, error);
      problems.push(unreadable(file, error).message);
    }
  };

  const located: Pick<ImportRequest, "transcript" | "worktree" | "paths">[] = [];
  for (const transcript of places.flatMap(listed)) {
    await tolerantly(transcript.path, async () => {
      const folder = await folderOf(format, transcript.path);
      const tree = folder === null ? null : worktreeContaining(folder, here);
      if (folder !== null && tree !== null)
        located.push({ transcript, worktree: tree.worktree, paths: TreePaths.within(tree.root, folder) });
      else if (path !== undefined)
        located.push({ transcript, worktree: here.worktree, paths: new TreePaths(folder ?? here.root) });
    });
  }

  const { excerpts: keepsExcerpts } = await here.setting(hookSettings);
  const total = located.reduce((sum, { transcript }) => sum + transcript.bytes, 0);
  const counts = { appended: 0, toolCalls: 0, failedToolResults: 0, unparsableLines: 0, unknownLines: 0 };
  const edited = new Set<string>();
  const warnings: string[] = [];
  let done = 0;
  for (const entry of located) {
    await tolerantly(entry.transcript.path, async () => {
      const { tally, unparsableLines, unknownLines, knownLines } = await importTranscript(journal, {
        ...entry,
        format,
        keepsExcerpts,
        signal,
        onProgress: (bytes) => onProgress?.({ label: "Importing", done: done + bytes, total }),
        onAppended: (events) => {
          counts.appended += events;
        },
      });
      counts.toolCalls += tally.calls;
      counts.failedToolResults += tally.failed.size;
      counts.unparsableLines += unparsableLines;
      counts.unknownLines += unknownLines;
      for (const file of tally.edited) edited.add(file);
      if (knownLines === 0 && unparsableLines + unknownLines > 0)
        warnings.push(
          `${entry.transcript.path} is not a transcript of ${agent}: UTF-8, with a JSON object on each line.`,
        );
    });
    done += entry.transcript.bytes;
  }
  // Updates the snapshots now, or the next hook would have to replay the whole import.
  if (counts.appended > 0) await journal.query({ sightings, activities, edits }, () => null);
  if (located.length === 0) {
    const whose = path === undefined ? " of this repository" : "";
    warnings.push(
      `There are no transcripts${whose} in ${(path === undefined ? format.homes() : places).join(" or ")}.`,
    );
  }
  return { transcripts: located.length, ...counts, filesEdited: edited.size, warnings, problems };
}

function listed(place: string): Transcript[] {
  try {
    return transcriptsAt(place);
  } catch (error) {
    throw unreadable(place, error);
  }
}

function unreadable(path: string, cause: unknown): CairnError {
  const hint = "Give a .jsonl or .jsonl.zst file, or a folder of them.";
  return new CairnError("INVALID_INPUT", `${path} cannot be read: ${messageOf(cause)}.`, hint, cause);
}

/** The worktree of this repository that a session's folder lies in. The folder itself may be gone. */
function worktreeContaining(folder: string, here: Workspace): Workspace | null {
  if (!isAbsolute(folder)) return null;
  const ours = findRepository(here.root);
  if (ours === null) return isRelativePath(new TreePaths(here.root).of(realPath(folder))) ? here : null;
  try {
    const theirs = findRepository(realPath(folder));
    return theirs && realPath(theirs.commonDir) === realPath(ours.commonDir) ? here.at(theirs.root) : null;
  } catch {
    // The worktree's repository is gone, so it cannot be this repository.
    return null;
  }
}
