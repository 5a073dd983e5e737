import { isDeepStrictEqual } from "node:util";
import type { RunnableConfig } from "@langchain/core/runnables";
import {
  BaseCheckpointSaver,
  type ChannelVersions,
  type Checkpoint,
  type CheckpointListOptions,
  type CheckpointMetadata,
  type CheckpointPendingWrite,
  type CheckpointTuple,
  compareWritesSortKeys,
  maxChannelVersion,
  type PendingWrite,
  type SerializerProtocol,
  TASKS,
  WRITES_IDX_MAP,
  type WritesSortKey,
} from "@langchain/langgraph-checkpoint";
import { draft, type RecordedEvent } from "../../../projections/kernel/event.js";
import {
  ThreadCheckpointed,
  ThreadDeleted,
  ThreadWritten,
  threads,
} from "../../../projections/runtime/threads.js";
import { storeJson } from "../../operations/runtime/values.js";
import type { Journal } from "../../replay/journal.js";
import { journalOf, type Ledger } from "../../sdk/ledger.js";
import { Codec } from "./codec.js";
import {
  type CheckpointPayload,
  type Known,
  Payloads,
  type Value,
  valueFor,
  type WritesPayload,
} from "./payloads.js";
import { addressOf, configOf, type Found, find, placesAt, required } from "./places.js";

/** The newest value that was seen of each channel of one thread and namespace. */
type Channels = Map<string, Known>;

const MOST_THREADS_REMEMBERED = 32;

/** Keeps a graph's checkpoints in a ledger's activity log. Each is on disk before `put` resolves. */
export class CairnSaver extends BaseCheckpointSaver {
  readonly #journal: Journal;
  readonly #codec: Codec;
  /** The least recently used comes first. */
  readonly #remembered = new Map<string, Channels>();

  constructor(ledger: Pick<Ledger, "step">, serde?: SerializerProtocol) {
    super(serde);
    this.#journal = journalOf(ledger);
    this.#codec = new Codec(this.serde, serde === undefined);
  }

  async getTuple(config: RunnableConfig): Promise<CheckpointTuple | undefined> {
    const { thread, namespace = "", checkpoint } = addressOf(config);
    const found = thread === undefined ? undefined : await this.#find(thread, namespace, checkpoint);
    return (
      found && this.#tuple(found, new Payloads(this.#journal), this.#channels(found.place[0], namespace))
    );
  }

  async *list(config: RunnableConfig, options: CheckpointListOptions = {}): AsyncGenerator<CheckpointTuple> {
    const filter = Object.entries(options.filter ?? {}).filter(([, wanted]) => wanted !== undefined);
    let left = options.limit ?? Number.POSITIVE_INFINITY;
    const most = filter.length === 0 ? left : Number.POSITIVE_INFINITY;
    const places = await this.#journal.query({ threads }, (states) =>
      placesAt(states.threads, addressOf(config), addressOf(options.before).checkpoint, most),
    );
    const payloads = new Payloads(this.#journal);
    for (const place of places) {
      if (left <= 0) return;
      const found = await this.#find(...place);
      if (found === undefined) continue;
      const { metadata } = await payloads.parse<CheckpointPayload>(...found.entry);
      const fields = (await this.#codec.load(metadata)) as Record<string, unknown> | undefined;
      if (!filter.every(([name, wanted]) => isDeepStrictEqual(fields?.[name], wanted))) continue;
      left--;
      yield this.#tuple(found, payloads, null);
    }
  }

  async put(
    config: RunnableConfig,
    { channel_values: values = {}, ...rest }: Checkpoint,
    metadata: CheckpointMetadata,
    newVersions?: ChannelVersions,
  ): Promise<RunnableConfig> {
    const { namespace = "", checkpoint: parent = null, ...address } = addressOf(config);
    const thread = required(address.thread, "thread_id");
    const known = this.#channels(thread, namespace);
    // The contract: a checkpoint that continues nothing has no channel whose version is an old one.
    const isRoot = parent === null && metadata?.source !== "fork" && newVersions !== undefined;
    const isKept = (name: string): boolean =>
      !isRoot || name in newVersions || !(name in rest.channel_versions);
    const names = Object.keys(values).filter(isKept);
    const [checkpoint, described, dumped] = await Promise.all([
      this.#codec.dump(rest),
      this.#codec.dump(metadata),
      Promise.all(
        names.map(
          async (name) => [name, await this.#codec.dump(values[name], known.get(name)?.serialized)] as const,
        ),
      ),
    ]);
    const forgotten = known.size === 0 && parent !== null && (await this.#find(thread, namespace, parent));
    if (forgotten) await this.#recall(forgotten, new Payloads(this.#journal), known);

    const channels = dumped.map(
      ([name, serialized]) => [name, valueFor(serialized, known.get(name))] as const,
    );
    const payload: CheckpointPayload = { checkpoint, metadata: described, channels };
    const stored = await storeJson(this.#journal, JSON.stringify(payload));
    const data = { thread, namespace, checkpoint: rest.id, parent, ...stored };
    const [{ id }] = (await this.#journal.append([draft(ThreadCheckpointed, data)])).events as [
      RecordedEvent,
    ];
    for (const [index, [name, serialized]] of dumped.entries()) {
      const value = channels[index]?.[1] as Value;
      const last = known.get(name) as Known;
      known.set(
        name,
        typeof value === "string"
          ? { ...last, event: value, serialized }
          : { event: id, serialized, weight: value.weight },
      );
    }
    return configOf([thread, namespace, rest.id]);
  }

  async putWrites(config: RunnableConfig, writes: PendingWrite[], task: string, path = ""): Promise<void> {
    const { namespace = "", ...address } = addressOf(config);
    const [thread, checkpoint] = [
      required(address.thread, "thread_id"),
      required(address.checkpoint, "checkpoint_id"),
    ];
    const known = this.#channels(thread, namespace);
    const dumping = writes.map(async ([channel, value], index) => {
      const serialized = await this.#codec.dump(value, known.get(channel)?.serialized);
      const special = Object.hasOwn(WRITES_IDX_MAP, channel) ? WRITES_IDX_MAP[channel] : undefined;
      return [channel, special ?? index, valueFor(serialized, known.get(channel))] as const;
    });
    const payload: WritesPayload = { task, path, writes: await Promise.all(dumping) };
    const stored = await storeJson(this.#journal, JSON.stringify(payload));
    await this.#journal.append([draft(ThreadWritten, { thread, namespace, checkpoint, ...stored })]);
  }

  /** Hides the thread. Its events stay in the log until they are erased. */
  async deleteThread(thread: string): Promise<void> {
    await this.#journal.append([draft(ThreadDeleted, { thread: String(thread) })]);
    this.#remembered.clear();
  }

  #find(thread: string, namespace: string, checkpoint: string | undefined): Promise<Found | undefined> {
    return this.#journal.query({ threads }, (states) => find(states.threads, thread, namespace, checkpoint));
  }

  #channels(thread: string, namespace: string): Channels {
    const key = JSON.stringify([thread, namespace]);
    const channels: Channels = this.#remembered.get(key) ?? new Map();
    this.#remembered.delete(key);
    this.#remembered.set(key, channels);
    if (this.#remembered.size > MOST_THREADS_REMEMBERED)
      this.#remembered.delete(this.#remembered.keys().next().value as string);
    return channels;
  }

  /** A checkpoint's values, from `known` where that has them. It is given the others. */
  async #recall({ entry }: Found, payloads: Payloads, known: Channels): Promise<[string, Known][]> {
    const recalled: [string, Known][] = [];
    for (const [name, value] of (await payloads.parse<CheckpointPayload>(...entry)).channels) {
      const last = known.get(name);
      const isKnown = last?.event === (typeof value === "string" ? value : entry[0]);
      const current = isKnown ? last : await payloads.resolve(entry[0], name, value);
      known.set(name, current);
      recalled.push([name, current]);
    }
    return recalled;
  }

  /** With no `known`, nothing is remembered, so that a walk through history does not displace the present. */
  async #tuple(found: Found, payloads: Payloads, known: Channels | null): Promise<CheckpointTuple> {
    const [thread, namespace] = found.place;
    const payload = await payloads.parse<CheckpointPayload>(...found.entry);
    const loading = (await this.#recall(found, payloads, known ?? new Map())).map(
      async ([name, { serialized }]) => [
        name,
        await (known ? this.#codec.loadAndRemember(serialized) : this.#codec.load(serialized)),
      ],
    );
    const values = Object.fromEntries(await Promise.all(loading));
    const checkpoint = {
      ...((await this.#codec.load(payload.checkpoint)) as Checkpoint),
      channel_values: values,
    };
    // Before version 4, what was sent to a node was kept among the parent's writes.
    const sender =
      checkpoint.v < 4 && found.parent !== null && (await this.#find(thread, namespace, found.parent));
    if (sender) {
      const sent = (await this.#writes(sender, payloads)).filter(([, channel]) => channel === TASKS);
      const versions = Object.values(checkpoint.channel_versions);
      values[TASKS] = sent.map(([, , value]) => value);
      checkpoint.channel_versions[TASKS] =
        versions.length > 0 ? maxChannelVersion(...versions) : this.getNextVersion(undefined);
    }
    return {
      config: configOf(found.place),
      checkpoint,
      metadata: (await this.#codec.load(payload.metadata)) as CheckpointMetadata,
      pendingWrites: await this.#writes(found, payloads),
      ...(found.parent !== null && { parentConfig: configOf([thread, namespace, found.parent]) }),
    };
  }

  /** The first write of a task at an index stands. Errors and interrupts, whose indexes are negative, are replaced. */
  async #writes({ writes: entries }: Found, payloads: Payloads): Promise<CheckpointPendingWrite[]> {
    const kept = new Map<string, [WritesSortKey, CheckpointPendingWrite]>();
    for (const entry of entries) {
      const { task, path, writes } = await payloads.parse<WritesPayload>(...entry);
      for (const [channel, index, value] of writes) {
        if (index >= 0 && kept.has(`${index} ${task}`)) continue;
        const { serialized } = await payloads.resolve(entry[0], channel, value);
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
