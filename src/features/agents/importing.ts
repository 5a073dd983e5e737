// Imports one transcript, from where the last import stopped.
import { unseen } from "../../../projections/activity/decide.js";
import { ToolSettled } from "../../../projections/activity/events.js";
import { outcomeOf, sightings } from "../../../projections/activity/sightings.js";
import type { ObservedEvent } from "../../../projections/activity/state.js";
import { parseObject, textOf } from "../../../projections/kernel/json.js";
import { parseTime } from "../../../projections/kernel/time.js";
import type { Journal } from "../../engine/replay/journal.js";
import { isCompressed, linesOf } from "../../platform/lines.js";
import type { TreePaths } from "./paths.js";
import { ActivityRecorder } from "./recorder.js";
import { atStart, type Bookmark, Bookmarks } from "./transcripts/bookmark.js";
import type { Transcript } from "./transcripts/find.js";
import { Calls, type TranscriptFormat } from "./transcripts/reader.js";

export interface ImportRequest {
  readonly format: TranscriptFormat;
  readonly transcript: Transcript;
  readonly worktree: string;
  readonly paths: TreePaths;
  readonly keepsExcerpts: boolean;
  readonly signal: AbortSignal | undefined;
  onProgress(bytes: number): void;
  onAppended(events: number): void;
}

/** In a file written this recently, a call may still get its result. */
const LIVE_MS = 10 * 60 * 1000;

/** The bookmark that it returns counts the whole file, including what earlier imports read. */
export async function importTranscript(journal: Journal, request: ImportRequest): Promise<Bookmark> {
  const { format, transcript, worktree, paths, keepsExcerpts, signal } = request;
  const { agent } = format;
  const compressed = isCompressed(transcript.path);
  const bookmarks = new Bookmarks(journal.store.cache, transcript, [agent, worktree, keepsExcerpts]);
  const saved = bookmarks.load();
  const isRecorded = (sighting: string): Promise<boolean> =>
    journal.query({ sightings }, (states) => outcomeOf(states.sightings, sighting) !== undefined);
  const mark = saved !== null && (await isRecorded(saved.sighting ?? "")) ? saved : atStart(format);
  const recorder = new ActivityRecorder(
    { agent, worktree },
    paths,
    journal.author.surroundings,
    keepsExcerpts,
  );
  const calls = new Calls(recorder, mark.tally);

  const commit = async (): Promise<void> => {
    const drafts = recorder.take().map((given) => ({ ...given, event: { ...given.event, actor: agent } }));
    if (drafts.length === 0) return;
    const { events } = await journal.transact({ sightings }, (states) => unseen(states.sightings, drafts));
    request.onAppended(events.length);
    const last = drafts.findLast(({ definition }) => definition !== ToolSettled);
    mark.sighting = (last?.event as ObservedEvent | undefined)?.data.sighting ?? mark.sighting;
  };
  const read = (bytes: Buffer | null): boolean => {
    const text = bytes?.toString();
    const line = parseObject(text ?? "");
    if (line === null) return text?.trim() === "";
    mark.lastTime = textOf(line.timestamp) ?? mark.lastTime;
    mark[format.read(line, bytes as Buffer, mark.memory, calls) ? "knownLines" : "unknownLines"]++;
    return true;
  };

  const from = mark.offset;
  let isCutShort = false;
  const batches = from === transcript.bytes ? [] : linesOf(transcript.path, from);
  for await (const { lines, rest, offset } of batches) {
    signal?.throwIfAborted();
    for (const bytes of lines) {
      if (!read(bytes)) mark.unparsableLines++;
      if (recorder.isFull) await commit();
    }
    // A last line that is whole JSON needs no line feed. Any other is left for the next import.
    isCutShort = rest !== null && !read(rest);
    mark.offset = offset + (isCutShort || compressed ? 0 : (rest?.length ?? 0));
    request.onProgress(offset);
  }
  // A fresh copy of an old session is not live, unless the copying is still under way.
  const lastLineMs = isCutShort ? null : parseTime(mark.lastTime ?? "");
  const writtenMs = Math.min(transcript.modifiedMs, lastLineMs ?? Number.POSITIVE_INFINITY);
  const isLive = Date.now() - writtenMs < LIVE_MS && !compressed;
  format.finish(mark.memory, calls, isLive);
  if (!isLive) calls.recordUnfinished();
  await commit();
  const result = { ...mark, unparsableLines: mark.unparsableLines + Number(isCutShort) };
  if (mark.sighting !== null && mark.offset !== from) bookmarks.save(compressed ? result : mark);
  return result;
}
