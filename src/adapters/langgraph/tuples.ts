import {
  type Checkpoint,
  type CheckpointMetadata,
  type CheckpointPendingWrite,
  type CheckpointTuple,
  compareWritesSortKeys,
  maxChannelVersion,
  TASKS,
  type WritesSortKey,
} from "@langchain/langgraph-checkpoint";
import { threads } from "../../../projections/runtime/threads.js";
import type { Journal } from "../../engine/replay/journal.js";
import type { Codec } from "./codec.js";
import { type CheckpointPayload, type Known, Payloads, type WritesPayload } from "./payloads.js";
import { configOf, type FoundCheckpoint, find } from "./places.js";

/** The newest value that was seen of each channel of one thread and namespace. */
export type Channels = Map<string, Known>;

/** Reads checkpoints back, for one call of the saver. */
export class Tuples {
  readonly #journal: Journal;
  readonly #codec: Codec;
  readonly #payloads: Payloads;

  constructor(journal: Journal, codec: Codec) {
    this.#journal = journal;
    this.#codec = codec;
    this.#payloads = new Payloads(journal);
  }

  find(
    thread: string,
    namespace: string,
    checkpoint: string | undefined,
  ): Promise<FoundCheckpoint | undefined> {
    return this.#journal.query({ threads }, (states) => find(states.threads, thread, namespace, checkpoint));
  }

  async metadata({ entry }: FoundCheckpoint): Promise<CheckpointMetadata> {
    const { metadata } = await this.#payloads.parse<CheckpointPayload>(...entry);
    return (await this.#codec.load(metadata)) as CheckpointMetadata;
  }

  /** A checkpoint's values. They come from `known` where possible, and the others are added to it. */
  async recall({ entry }: FoundCheckpoint, known: Channels): Promise<[string, Known][]> {
    const recalled: [string, Known][] = [];
    for (const [name, value] of (await this.#payloads.parse<CheckpointPayload>(...entry)).channels) {
      const last = known.get(name);
      const isKnown = last?.event === (typeof value === "string" ? value : entry[0]);
      const current = isKnown ? last : await this.#payloads.resolve(entry[0], name, value);
      known.set(name, current);
      recalled.push([name, current]);
    }
    return recalled;
  }

  /** With no `known`, nothing is remembered, so that listing old checkpoints does not evict the current values. */
  async tuple(found: FoundCheckpoint, known: Channels | null): Promise<CheckpointTuple> {
    const [thread, namespace] = found.place;
    const payload = await this.#payloads.parse<CheckpointPayload>(...found.entry);
    const loading = (await this.recall(found, known ?? new Map())).map(async ([name, { serialized }]) => [
      name,
      await (known ? this.#codec.loadAndRemember(serialized) : this.#codec.load(serialized)),
    ]);
    const values = Object.fromEntries(await Promise.all(loading));
    const checkpoint = {
      ...((await this.#codec.load(payload.checkpoint)) as Checkpoint),
      channel_values: values,
    };
    // Before version 4, what was sent to a node was kept among the parent's writes.
    const sender =
      checkpoint.v < 4 && found.parent !== null && (await this.find(thread, namespace, found.parent));
    if (sender) {
      const sent = (await this.#writes(sender)).filter(([, channel]) => channel === TASKS);
      const versions = Object.values(checkpoint.channel_versions);
      values[TASKS] = sent.map(([, , value]) => value);
      checkpoint.channel_versions[TASKS] = versions.length > 0 ? maxChannelVersion(...versions) : 1;
    }
    return {
      config: configOf(found.place),
      checkpoint,
      metadata: await this.metadata(found),
      pendingWrites: await this.#writes(found),
      ...(found.parent !== null && { parentConfig: configOf([thread, namespace, found.parent]) }),
    };
  }

  /** A task's first write at an index wins. Errors and interrupts have negative indexes, and there the last wins. */
  async #writes({ writes: entries }: FoundCheckpoint): Promise<CheckpointPendingWrite[]> {
    const kept = new Map<string, [WritesSortKey, CheckpointPendingWrite]>();
    for (const entry of entries) {
      const { task, path, writes } = await this.#payloads.parse<WritesPayload>(...entry);
      for (const [channel, index, value] of writes) {
        if (index >= 0 && kept.has(`${index} ${task}`)) continue;
        const { serialized } = await this.#payloads.resolve(entry[0], channel, value);
        kept.set(`${index} ${task}`, [
          [path, task, index],
          [task, channel, await this.#codec.load(serialized)],
        ]);
      }
    }
    return [...kept.values()]
      .sort(([one], [other]) => compareWritesSortKeys(one, other))
      .map(([, write]) => write);
  }
}
