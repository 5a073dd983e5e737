// Turns what a peer kept into ordinary events. Nothing that it makes is approved, a receipt or a policy.
import { DecisionRecorded } from "../../../projections/decisions/events.js";
import { type Attention, HandoffRecorded, NoteAdded } from "../../../projections/handoff/events.js";
import { PROJECT, trails } from "../../../projections/handoff/state.js";
import { type Draft, draft, type EventDefinition, type EventOf } from "../../../projections/kernel/event.js";
import { textOf } from "../../../projections/kernel/json.js";
import { compareText } from "../../../projections/kernel/lists.js";
import { clip } from "../../../projections/kernel/text.js";
import { parseTime } from "../../../projections/kernel/time.js";
import { type Peer, PeerReported } from "../../../projections/peers/events.js";
import { roster } from "../../../projections/workflow/roster.js";
import { sha256Hex } from "../../engine/log/digest.js";
import { MAX_EVENT_BYTES } from "../../engine/log/limits.js";
import type { Journal } from "../../engine/replay/journal.js";
import type { Workspace } from "../../platform/workspace.js";
import type { PeerFolder } from "./folder.js";

/** A record's time, and a value that identifies it across imports. A peer's own ids are not unique. */
interface ImportOrigin {
  readonly identity: unknown;
  readonly at: unknown;
}

/** The workflow that a handoff belongs to, and the time of its current handoff. */
interface HandoffTarget {
  readonly workflow: string | null;
  readonly handedOverAt: string | null;
}

type DecisionData = EventOf<typeof DecisionRecorded>["data"];

const MAX_TEXT_LENGTH = 20_000;
/** With room for the envelope, and for what redaction adds. */
const MAX_BYTES = MAX_EVENT_BYTES * 0.75;
/** Each commit brings a snapshot of the keys with it, so there should be few. */
const MAX_BATCH_EVENTS = 8000;
const MAX_BATCH_CHARACTERS = 2_000_000;

export function textIn(value: unknown): string | null {
  const text = textOf(value);
  return text && clip(text.trim(), MAX_TEXT_LENGTH);
}

/** A list of texts, or one text. */
export function textsIn(value: unknown): string[] {
  return [value].flat().flatMap((item) => textIn(item) ?? []);
}

export function sentence(...parts: readonly unknown[]): string {
  return parts.flatMap((part) => textIn(part)?.replace(/(?<![.!?])$/, ".") ?? []).join(" ");
}

export function importedTime(value: unknown): string | undefined {
  const timeMs = typeof value === "string" ? parseTime(value) : null;
  return timeMs === null ? undefined : new Date(timeMs).toISOString();
}

export class ImportBatch {
  readonly peer: Peer;
  readonly folder: PeerFolder;
  readonly here: Workspace;
  readonly journal: Journal;
  readonly types: Record<string, number> = {};
  redactions = 0;
  #drafts: Draft[] = [];
  #characters = 0;

  constructor(peer: Peer, folder: PeerFolder, here: Workspace, journal: Journal) {
    this.peer = peer;
    this.folder = folder;
    this.here = here;
    this.journal = journal;
  }

  /** Keys are not sorted: that would double the cost of an import, and a peer always writes a record the same way. */
  hashOf(identity: unknown): string {
    return sha256Hex(JSON.stringify([this.peer, identity])).slice(0, 32);
  }

  add<Data>(
    definition: EventDefinition<string, Data>,
    data: NoInfer<Data>,
    origin: ImportOrigin,
    actor: string = this.peer,
  ): void {
    const json = JSON.stringify(data);
    if (Buffer.byteLength(json) > MAX_BYTES) {
      this.folder.leaveOut(`A record that is too large for one ${definition.type} event`);
      return;
    }
    if (json.length > MAX_TEXT_LENGTH && json.includes("…"))
      this.folder.leaveOut(`The end of a text of over ${MAX_TEXT_LENGTH} characters`);
    const envelope = { actor, at: importedTime(origin.at), key: `import:${this.hashOf(origin.identity)}` };
    this.#drafts.push({ ...draft(definition, data, envelope), yieldsToFirst: true });
    this.#characters += json.length;
  }

  async report(origin: ImportOrigin, kind: unknown, text: unknown, files?: unknown): Promise<void> {
    const words = { kind: textIn(kind) ?? "event", text: textIn(text) ?? "(no text)", files: textsIn(files) };
    this.add(PeerReported, { peer: this.peer, ...words }, origin);
    await this.flushIfFull();
  }

  note(origin: ImportOrigin, text: string, rest: { files?: string[]; attention?: Attention } = {}): void {
    this.add(NoteAdded, { text, ...rest }, origin);
  }

  /** A handoff goes to the imported workflow if that is open, else to this worktree's, where `status` shows it. */
  async handoffTarget(imported: string | null = null): Promise<HandoffTarget> {
    await this.flush();
    return this.journal.query({ roster, trails }, (states) => {
      const { open } = states.roster;
      const entry =
        open.find(({ id }) => id === imported) ??
        open.find(({ worktree }) => worktree === this.here.worktree);
      const handedOverAt = states.trails.get(entry?.id ?? PROJECT)?.handoff?.at ?? null;
      return { workflow: entry?.id ?? null, handedOverAt };
    });
  }

  /** A handoff that is older than the current one becomes a note, so that it cannot replace it. */
  handoff(
    origin: ImportOrigin,
    { workflow, handedOverAt }: HandoffTarget,
    words: { summary: string; next: string | null; files: string[]; risks: string[]; attention: Attention },
  ): void {
    const { summary, next, files, attention } = words;
    const facts = { workflow, worktree: this.here.worktree, tree: null };
    const asNote = (): string =>
      sentence(`An earlier handoff: ${summary}`, next && `Next: ${next}`, ...words.risks);
    if (handedOverAt !== null && (importedTime(origin.at) ?? "") < handedOverAt)
      this.note(origin, asNote(), { files, attention });
    else this.add(HandoffRecorded, { ...facts, ...words, next: next ?? "No next step was given" }, origin);
  }

  /** The importer becomes the decision's author, and so cannot approve it. */
  decision(
    origin: ImportOrigin,
    words: Pick<DecisionData, "title" | "reason"> &
      Partial<Pick<DecisionData, "alternatives" | "constraints" | "files">>,
    place: Pick<DecisionData, "workflow" | "phase"> = { workflow: null, phase: null },
  ): void {
    const { actor: author } = this.journal.author;
    const facts = { ...place, supersedes: null, effect: null, isApproved: false, sources: [], author };
    const blanks = { alternatives: [], constraints: [], files: [], paths: [], commands: [] };
    this.add(DecisionRecorded, { ...facts, ...blanks, ...words }, origin);
  }

  async flushIfFull(): Promise<void> {
    if (this.#drafts.length >= MAX_BATCH_EVENTS || this.#characters >= MAX_BATCH_CHARACTERS)
      await this.flush();
  }

  /** A commit touches one log. */
  async flush(): Promise<void> {
    const drafts = this.#drafts;
    [this.#drafts, this.#characters] = [[], 0];
    for (const log of ["work", "activity"] as const) {
      const batch = drafts.filter(({ definition }) => definition.log === log);
      if (batch.length === 0) continue;
      const { events, duplicates, redactions } = await this.journal.append(batch);
      // The new events are the newest, since the rest were stored before.
      const newest = [...new Map(events.map(({ id, type }) => [id, type]))].sort(([one], [other]) =>
        compareText(other, one),
      );
      for (const [, type] of newest.slice(0, events.length - duplicates)) this.count(type);
      if (duplicates < events.length) this.redactions += redactions;
    }
  }

  count(type: string): void {
    this.types[type] = (this.types[type] ?? 0) + 1;
  }
}
