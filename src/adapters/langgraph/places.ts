// Finds checkpoints in the threads' index.
import type { RunnableConfig } from "@langchain/core/runnables";
import { CairnError } from "../../../projections/kernel/errors.js";
import type { Stored } from "../../../projections/runtime/stored.js";
import {
  fromMember,
  PAYLOADS,
  type Place,
  SAVED,
  THREAD_SETS,
  WRITES,
} from "../../../projections/runtime/threads.js";
import type { Index } from "../../../projections/shared/rows.js";
import { membersBackwards, membersOf, take } from "../../../projections/shared/sorted.js";

/** What a config says, of which any part may be missing. */
export interface Address {
  readonly thread: string | undefined;
  readonly namespace: string | undefined;
  readonly checkpoint: string | undefined;
}

export type Entry = readonly [event: string, stored: Stored];

export interface Found {
  readonly place: Place;
  readonly parent: string | null;
  readonly entry: Entry;
  readonly writes: readonly Entry[];
}

export function addressOf({ configurable = {} }: RunnableConfig = {}): Address {
  const {
    thread_id: thread,
    checkpoint_ns: namespace,
    checkpoint_id: id,
    thread_ts: legacyId,
  } = configurable;
  return {
    thread: thread?.toString(),
    namespace: namespace ?? undefined,
    checkpoint: id || legacyId || undefined,
  };
}

export function configOf([thread_id, checkpoint_ns, checkpoint_id]: Place): RunnableConfig {
  return { configurable: { thread_id, checkpoint_ns, checkpoint_id } };
}

export function required(value: string | undefined, name: string): string {
  if (value !== undefined) return value;
  const hint = `Give it in the config, as in { configurable: { ${name}: "…" } }.`;
  throw new CairnError("INVALID_INPUT", `The graph's state cannot be saved without a ${name}.`, hint);
}

/** With no checkpoint, the newest. */
export function find(
  rows: Index,
  thread: string,
  namespace: string,
  checkpoint: string | undefined,
): Found | undefined {
  const id =
    checkpoint ?? take(membersBackwards(rows, THREAD_SETS.checkpoints(thread, namespace)), 1)[0] ?? "";
  const place: Place = [thread, namespace, id];
  const saved = SAVED.get(rows, place);
  const entry = (event: string): Entry => [event, PAYLOADS.get(rows, event) as Stored];
  return (
    saved && {
      place,
      parent: saved.parent,
      entry: entry(saved.event),
      writes: (WRITES.get(rows, place) ?? []).map(entry),
    }
  );
}

/** Newest first, over every thread and namespace that the address leaves open. */
export function placesAt(rows: Index, address: Address, before: string | undefined, limit: number): Place[] {
  const either = (given: string | undefined, set: string): string[] =>
    given === undefined ? Array.from(membersOf(rows, set), fromMember) : [given];
  const isWanted = (id: string): boolean =>
    (before === undefined || id < before) && id === (address.checkpoint ?? id);
  const places = either(address.thread, THREAD_SETS.threads).flatMap((thread) =>
    either(address.namespace, THREAD_SETS.namespaces(thread)).flatMap((namespace) =>
      take(membersBackwards(rows, THREAD_SETS.checkpoints(thread, namespace)), limit, isWanted).map(
        (id): Place => [thread, namespace, id],
      ),
    ),
  );
  return places.sort(([, , one], [, , other]) => (one > other ? -1 : 1));
}
