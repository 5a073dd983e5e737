// Which agents changed which files a short while ago, as their hooks saw it.

import { ToolCalled } from "../activity/events.js";
import type { EventOf } from "../kernel/event.js";
import type { Projection } from "../kernel/projection.js";
import { builtInProjection, defineIndex } from "../shared/projections.js";
import { type Index, rowKind } from "../shared/rows.js";
import { ChangesSeen } from "./events.js";

/** Two conversations of one program share an actor's name, and differ in session. */
export interface Editor {
  readonly actor: string;
  readonly session: string | null;
  readonly worktree: string;
}

export interface Edit extends Editor {
  readonly path: string;
  readonly at: string;
}

const RECENT_MS = 30 * 60 * 1000;
const MAX_EDITORS = 4;
const MAX_LATEST = 64;

const EDITS = rowKind<readonly Edit[]>("edits");
const LATEST = rowKind<readonly Edit[], []>("latest");

function isSameEditor(one: Editor, other: Editor): boolean {
  const isSameSession = one.session === null || other.session === null || one.session === other.session;
  return one.actor === other.actor && isSameSession;
}

function isRecent(at: string, now: string): boolean {
  return Math.abs(Date.parse(now) - Date.parse(at)) < RECENT_MS;
}

export const edits: Projection<unknown, "keyed"> = defineIndex({
  name: "cairn.index.edits",
  events: [ToolCalled],
  apply: (rows, { actor, session = null, at, data: { kind, outcome, files, worktree } }) => {
    if (kind !== "edit" || outcome === "failed") return;
    for (const path of files.map((file) => file.normalize())) {
      const edit = { path, actor, session, worktree, at };
      const isKept = (old: Edit): boolean => old.path !== path || !isSameEditor(old, edit);
      const withEdit = (earlier: readonly Edit[] = []): Edit[] => [edit, ...earlier.filter(isKept)];
      EDITS.set(rows, path, withEdit(EDITS.get(rows, path)).slice(0, MAX_EDITORS));
      LATEST.set(rows, [], withEdit(LATEST.get(rows, [])).slice(0, MAX_LATEST));
    }
  },
});

/** Other agents' recent edits of a file since this editor last changed it. Newest first. */
export function conflictingEdits(rows: Index, path: string, editor: Editor, now: string): Edit[] {
  const all = EDITS.get(rows, path.normalize()) ?? [];
  const own = all.findIndex((edit) => isSameEditor(edit, editor));
  return all.slice(0, own === -1 ? undefined : own).filter(({ at }) => isRecent(at, now));
}

/** The newest few edits, if they are recent. */
export function latestEdits(rows: Index, now: string): Edit[] {
  return (LATEST.get(rows, []) ?? []).filter(({ at }) => isRecent(at, now));
}

/** The edits of each file that several agents changed recently. */
export function clashes(rows: Index, now: string): Edit[][] {
  const paths = new Set(latestEdits(rows, now).map(({ path }) => path));
  return [...paths]
    .map((path) => (EDITS.get(rows, path) ?? []).filter(({ at }) => isRecent(at, now)))
    .filter(({ length }) => length > 1);
}

type Look = EventOf<typeof ChangesSeen>["data"] & { readonly at: string };

/** What each actor last saw: anywhere, and under `lookKey` in one worktree. */
export const looks: Projection<Look | null, "keyed"> = builtInProjection({
  name: "cairn.index.looks",
  events: [ChangesSeen],
  initial: null as Look | null,
  key: ({ actor, data }) => [lookKey(actor, ""), lookKey(actor, data.worktree)],
  evolve: (_, { at, data }) => ({ ...data, at }),
});

export function lookKey(actor: string, worktree: string): string {
  return `${worktree} ${actor}`;
}
