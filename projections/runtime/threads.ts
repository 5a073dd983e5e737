// LangGraph's threads of checkpoints. The values are opaque: the index only says which event holds each.
import * as Schema from "effect/Schema";
import type { Projection } from "../kernel/projection.js";
import { defineIndex } from "../shared/projections.js";
import { type IndexRows, rowKind } from "../shared/rows.js";
import { Text } from "../shared/schema.js";
import { addMember, membersOf, removeMember } from "../shared/sorted.js";
import { blob, json, MaybeText, runtimeEvent } from "./events.js";
import { type Stored, storedOf } from "./stored.js";

const place = { thread: Schema.String, namespace: Schema.String, checkpoint: Text };

/** LangGraph saved a checkpoint of a thread. */
export const ThreadCheckpointed = runtimeEvent("thread.checkpointed", {
  facts: { ...place, parent: MaybeText, blob },
  words: { json },
  describe: ({ thread, checkpoint }) => `${thread}: ${checkpoint}`,
});

/** What one task of LangGraph wrote after a checkpoint. */
export const ThreadWritten = runtimeEvent("thread.written", {
  facts: { ...place, blob },
  words: { json },
  describe: ({ thread, checkpoint }) => `${thread}: after ${checkpoint}`,
});

/** A thread of LangGraph is hidden. */
export const ThreadDeleted = runtimeEvent("thread.deleted", {
  facts: { thread: Schema.String },
  words: {},
  describe: ({ thread }) => thread,
});

export type ThreadPosition = [thread: string, namespace: string, checkpoint: string];

export const SAVED = rowKind<{ readonly event: string; readonly parent: string | null }, ThreadPosition>(
  "saved",
);
/** The events of a checkpoint's writes, which may arrive before it does. */
export const THREAD_WRITES = rowKind<readonly string[], ThreadPosition>("writes");
/** The value of each event. It outlives a deleted thread, since a later value may be an edit of it. */
export const PAYLOADS = rowKind<Stored>("payload");

export const THREAD_SETS = {
  threads: "threads",
  namespaces: (thread: string): string => JSON.stringify([thread]),
  /** Checkpoint ids sort by time. */
  checkpoints: (thread: string, namespace: string): string => JSON.stringify([thread, namespace]),
  written: (thread: string, namespace: string): string => JSON.stringify([thread, namespace, "written"]),
} as const;

/** A name as a set's member, which must not be empty. */
const asMember = (name: string): string => `:${name}`;
export const fromMember = (member: string): string => member.slice(1);

function forget(rows: IndexRows, thread: string): void {
  const drain = (set: string): string[] => {
    const members = [...membersOf(rows, set)];
    for (const member of members) removeMember(rows, set, member);
    return members;
  };
  for (const namespace of drain(THREAD_SETS.namespaces(thread)).map(fromMember)) {
    for (const id of drain(THREAD_SETS.checkpoints(thread, namespace)))
      SAVED.set(rows, [thread, namespace, id], null);
    for (const id of drain(THREAD_SETS.written(thread, namespace)))
      THREAD_WRITES.set(rows, [thread, namespace, id], null);
  }
  removeMember(rows, THREAD_SETS.threads, asMember(thread));
}

export const threads: Projection<unknown, "keyed"> = defineIndex({
  name: "cairn.index.threads",
  events: [ThreadCheckpointed, ThreadWritten, ThreadDeleted],
  apply: (rows, event) => {
    if (event.type === "thread.deleted") return forget(rows, event.data.thread);
    const { thread, namespace, checkpoint } = event.data;
    const place: ThreadPosition = [thread, namespace, checkpoint];
    PAYLOADS.set(rows, event.id, storedOf(event));
    addMember(rows, THREAD_SETS.threads, asMember(thread));
    addMember(rows, THREAD_SETS.namespaces(thread), asMember(namespace));
    if (event.type === "thread.written") {
      THREAD_WRITES.set(rows, place, [...(THREAD_WRITES.get(rows, place) ?? []), event.id]);
      addMember(rows, THREAD_SETS.written(thread, namespace), checkpoint);
    } else {
      SAVED.set(rows, place, { event: event.id, parent: event.data.parent });
      addMember(rows, THREAD_SETS.checkpoints(thread, namespace), checkpoint);
    }
  },
});
