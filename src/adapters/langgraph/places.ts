// Finds checkpoints in the threads' index.
import type { RunnableConfig } from "@langchain/core/runnables";
import { CairnError } from "../../../projections/kernel/errors.js";
import type { Stored } from "../../../projections/runtime/stored.js";
import {
  fromMember,
  PAYLOADS,
  SAVED,
  THREAD_SETS,
  THREAD_WRITES,
  type ThreadPosition,
} from "../../../projections/runtime/threads.js";
import type { Index } from "../../../projections/shared/rows.js";
import { membersBackwards, membersOf, take } from "../../../projections/shared/sorted.js";

/** The checkpoint that a config names. Any part may be missing. */
interface Address {
  readonly thread: string | undefined;
  readonly namespace: string | undefined;
  readonly checkpoint: string | undefined;
}

type CheckpointEntry = readonly [event: string, stored: Stored];

export interface FoundCheckpoint {
  readonly place: ThreadPosition;
  readonly parent: string | null;
  readonly entry: CheckpointEntry;
  readonly writes: readonly CheckpointEntry[];
}

export function checkpointAddress({ configurable = {} }: RunnableConfig = {}): Address {
  const { thread_id, checkpoint_ns, checkpoint_id, thread_ts: legacyId } = configurable;
  return {
    thread: thread_id?.toString(),
    namespace: checkpoint_ns ?? undefined,
    checkpoint: checkpoint_id || legacyId || undefined,
  };
}

export function configOf([thread_id, checkpoint_ns, checkpoint_id]: ThreadPosition): RunnableConfig {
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
): FoundCheckpoint | undefined {
  const id =
    checkpoint ?? take(membersBackwards(rows, THREAD_SETS.checkpoints(thread, namespace)), 1)[0] ?? "";
  const place: ThreadPosition = [thread, namespace, id];
  const saved = SAVED.get(rows, place);
  if (saved === undefined) return undefined;
  const entry = (event: string): CheckpointEntry => [event, PAYLOADS.get(rows, event) as Stored];
  const writes = (THREAD_WRITES.get(rows, place) ?? []).map(entry);
  return { place, parent: saved.parent, entry: entry(saved.event), writes };
}

/** Newest first, over every thread and namespace that the address leaves open. */
export function placesAt(
  rows: Index,
  address: Address,
  before: string | undefined,
  limit: number,
): ThreadPosition[] {
  const either = (given: string | undefined, set: string): string[] =>
    given === undefined ? Array.from(membersOf(rows, set), fromMember) : [given];
  const isWanted = (id: string): boolean =>
    (before === undefined || id < before) && id === (address.checkpoint ?? id);
  const places = either(address.thread, THREAD_SETS.threads).flatMap((thread) =>
    either(address.namespace, THREAD_SETS.namespaces(thread)).flatMap((namespace) =>
      take(membersBackwards(rows, THREAD_SETS.checkpoints(thread, namespace)), limit, isWanted).map(
        (id): ThreadPosition => [thread, namespace, id],
      ),
    ),
  );
  return places.sort(([, , one], [, , other]) => (one > other ? -1 : 1));
}
