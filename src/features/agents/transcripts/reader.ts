// What reading any transcript involves: pairing each call with its result, and counting.
import { addObservation, outcomeOf } from "../../../../projections/activity/sightings.js";
import type { JsonRecord } from "../../../../projections/kernel/json.js";
import { sha256Hex } from "../../../engine/log/digest.js";
import type { ActivityRecorder, KeptCall, KeptResult, SessionMoment } from "../recorder.js";
import { type ToolResult, UNKNOWN_RESULT } from "../results.js";
import type { ToolUse } from "../tools.js";

export interface TranscriptFormat<State = unknown> {
  readonly agent: string;
  /** The folders that hold the agent's transcripts. */
  homes(): string[];
  /** The session's working directory, if this line gives it. */
  folderOf(line: JsonRecord): string | null;
  /** What is carried from line to line. It is cached, so text in it must be redacted. */
  blank(): State;
  /** False for a line of unknown type. */
  read(line: JsonRecord, bytes: Uint8Array, state: State, calls: Calls): boolean;
  /** Records what was being held back. A live transcript may yet add to it. */
  finish(state: State, calls: Calls, isLive: boolean): void;
}

/** One line of a transcript, and everything needed to record it. */
export interface LineReading<State> {
  readonly moment: SessionMoment;
  readonly bytes: Uint8Array;
  readonly state: State;
  readonly calls: Calls;
}

interface Waiting {
  readonly moment: SessionMoment;
  readonly call: KeptCall;
  /** Digests of the paths that it edits, as they were written. */
  readonly edits: readonly string[];
  /** How it ended, if something other than its result has said so. */
  ending?: KeptResult;
}

/** Plain data, so that a later import can go on from it. */
export interface CallCounts {
  calls: number;
  /** The calls' ids, to count each once. Kept as digests, they take a fifth of the memory. */
  readonly called: Map<string, string>;
  readonly failed: Set<string>;
  readonly edited: Set<string>;
  readonly waiting: Map<string, Waiting>;
  /** Results that came before their calls. */
  readonly early: Map<string, KeptResult>;
}

/** Calls that never get a result must not pile up. */
const MAX_WAITING = 2000;

export function emptyTally(): CallCounts {
  return {
    calls: 0,
    called: new Map(),
    failed: new Set(),
    edited: new Set(),
    waiting: new Map(),
    early: new Map(),
  };
}

export class Calls {
  readonly recorder: ActivityRecorder;
  readonly #tally: CallCounts;

  constructor(recorder: ActivityRecorder, tally: CallCounts) {
    this.recorder = recorder;
    this.#tally = tally;
  }

  begin(moment: SessionMoment, given: unknown, use: ToolUse, cwd: string | null): void {
    const { called, waiting, early } = this.#tally;
    const id = this.recorder.id(given);
    if (id === null || this.#hasBegun(id)) return;
    addObservation(called, id);
    this.#tally.calls++;
    const edits =
      use.kind === "edit" && !use.isScripted ? use.files.map((path) => sha256Hex(path).slice(0, 16)) : [];
    waiting.set(id, { moment, call: this.recorder.keptCall(use, cwd), edits });
    const result = early.get(id);
    if (result !== undefined) this.#close(id, result, null);
    if (waiting.size > MAX_WAITING) this.#close(waiting.keys().next().value as string, null, null);
  }

  /** `read` is told what kind of tool was called, if that is known. */
  end(moment: SessionMoment, given: unknown, bytes: Uint8Array, read: (call?: KeptCall) => ToolResult): void {
    const { failed, waiting, early } = this.#tally;
    const id = this.recorder.id(given);
    if (id === null) return;
    const result = this.recorder.keptResult(read(waiting.get(id)?.call));
    if (result.outcome === "failed") failed.add(id);
    if (!this.#hasBegun(id) && early.size < MAX_WAITING) early.set(id, result);
    if (waiting.has(id)) this.#close(id, result, bytes);
    else this.recorder.settled(moment, id, result);
  }

  /** Notes how a call ended, from a line that is not its result. Says whether there is such a call. */
  settle(moment: SessionMoment, given: unknown, ending: ToolResult): boolean {
    const id = this.recorder.id(given) ?? "";
    const waiting = this.#tally.waiting.get(id);
    if (waiting !== undefined) waiting.ending = this.recorder.keptResult(ending);
    else this.recorder.settled(moment, id, this.recorder.keptResult(ending));
    return this.#hasBegun(id);
  }

  /** The calls stay in `waiting`, since a session can be resumed. Recording a call again does nothing. */
  recordUnfinished(): void {
    for (const [id, { moment, call, ending }] of this.#tally.waiting)
      this.recorder.called(moment, id, call, ending ?? this.recorder.keptResult(UNKNOWN_RESULT), null);
  }

  #hasBegun(id: string): boolean {
    return this.#tally.waiting.has(id) || outcomeOf(this.#tally.called, id) !== undefined;
  }

  #close(id: string, result: KeptResult | null, bytes: Uint8Array | null): void {
    const { waiting, edited } = this.#tally;
    const { moment, call, edits, ending } = waiting.get(id) as Waiting;
    waiting.delete(id);
    if (result !== null && result.outcome !== "failed") for (const path of edits) edited.add(path);
    const best = ending !== undefined && ending.outcome !== "unknown" ? ending : result;
    this.recorder.called(moment, id, call, best ?? this.recorder.keptResult(UNKNOWN_RESULT), bytes);
  }
}
