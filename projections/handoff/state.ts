import type { EventOf } from "../kernel/event.js";
import type { Projection } from "../kernel/projection.js";
import { builtInProjection } from "../shared/projections.js";
import { type Attention, HandoffRecorded, NoteAdded } from "./events.js";

export interface HandoffMessage {
  readonly id: string;
  readonly at: string;
  readonly actor: string;
  readonly workflow: string | null;
  readonly attention: Attention;
  readonly files: readonly string[];
  readonly risks: readonly string[];
}

export interface Note extends HandoffMessage {
  readonly text: string;
}

export type Handoff = HandoffMessage & EventOf<typeof HandoffRecorded>["data"];

/** The last handoff and the recent notes of one workflow or worktree. The log keeps the rest. */
export interface Trail {
  readonly handoff: Handoff | null;
  /** Newest first, and so are `flagged`. */
  readonly notes: readonly Note[];
  /** Notes with a risk or a call for attention, kept apart so that chatter cannot push them out. */
  readonly flagged: readonly Note[];
  readonly noteCount: number;
}

/** The key of the trail for notes and handoffs that belong to no workflow. */
export const PROJECT = "project";
const MAX_NOTES = 40;

export const EMPTY_TRAIL: Trail = { handoff: null, notes: [], flagged: [], noteCount: 0 };

export function noteOf({ id, at, actor, data }: EventOf<typeof NoteAdded>): Note {
  const { text, workflow = null, attention = "note", files = [], risks = [] } = data;
  return { id, at, actor, workflow, attention, text, files, risks };
}

export function isFlagged({ attention, risks }: Note): boolean {
  return attention !== "note" || risks.length > 0;
}

export function handoffOf({ id, at, actor, data }: EventOf<typeof HandoffRecorded>): Handoff {
  return { id, at, actor, ...data };
}

/** By workflow. A handoff with none is also kept by worktree, so that other worktrees cannot hide it. */
export const trails: Projection<Trail, "keyed"> = builtInProjection({
  name: "cairn.trails",
  events: [NoteAdded, HandoffRecorded],
  initial: EMPTY_TRAIL,
  key: (event) =>
    event.data.workflow ?? (event.type === "note.added" ? PROJECT : [PROJECT, event.data.worktree]),
  evolve: (trail, event) => {
    if (event.type === "handoff.recorded") return { ...trail, handoff: handoffOf(event) };
    const note = noteOf(event);
    const list = isFlagged(note) ? "flagged" : "notes";
    return {
      ...trail,
      [list]: [note, ...trail[list].slice(0, MAX_NOTES - 1)],
      noteCount: trail.noteCount + 1,
    };
  },
});
