import { isDeepStrictEqual } from "node:util";
import type { RunnableConfig } from "@langchain/core/runnables";
import {
  BaseCheckpointSaver,
  type ChannelVersions,
  type Checkpoint,
  type CheckpointListOptions,
  type CheckpointMetadata,
  type CheckpointTuple,
  type PendingWrite,
  type SerializerProtocol,
  WRITES_IDX_MAP,
} from "@langchain/langgraph-checkpoint";
import { draft, type RecordedEvent } from "../../../projections/kernel/event.js";
import {
  ThreadCheckpointed,
  ThreadDeleted,
  ThreadWritten,
  threads,
} from "../../../projections/runtime/threads.js";
import type { Journal } from "../../engine/replay/journal.js";
import { storeJson } from "../../features/runtime/values.js";
import { journalOf, type Ledger } from "../../sdk/ledger.js";
import { Codec } from "./codec.js";
import {
  type CheckpointPayload,
  type Known,
  MIN_SHARED_LENGTH,
  type PayloadValue,
  valueFor,
  type WritesPayload,
} from "./payloads.js";
import { checkpointAddress, configOf, placesAt, required } from "./places.js";
import { type Channels, Tuples } from "./tuples.js";

const MAX_REMEMBERED = 64;
/** A namespace is `node:id`, or several of those with `|` between. */
const TASK_IDS = /:[^|]*/g;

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
    const { thread, namespace = "", checkpoint } = checkpointAddress(config);
    const tuples = new Tuples(this.#journal, this.#codec);
    const found = thread === undefined ? undefined : await tuples.find(thread, namespace, checkpoint);
    return found && tuples.tuple(found, this.#channels(found.place[0], namespace));
  }

  async *list(config: RunnableConfig, options: CheckpointListOptions = {}): AsyncGenerator<CheckpointTuple> {
    const filter = Object.entries(options.filter ?? {}).filter(([, wanted]) => wanted !== undefined);
    let left = options.limit ?? Number.POSITIVE_INFINITY;
    const most = filter.length === 0 ? left : Number.POSITIVE_INFINITY;
    const places = await this.#journal.query({ threads }, (states) =>
      placesAt(states.threads, checkpointAddress(config), checkpointAddress(options.before).checkpoint, most),
    );
    const tuples = new Tuples(this.#journal, this.#codec);
    for (const place of places) {
      if (left <= 0) return;
      const found = await tuples.find(...place);
      if (found === undefined) continue;
      const fields: Record<string, unknown> | undefined = await tuples.metadata(found);
      if (!filter.every(([name, wanted]) => isDeepStrictEqual(fields?.[name], wanted))) continue;
      left--;
      yield tuples.tuple(found, null);
    }
  }

  async put(
    config: RunnableConfig,
    { channel_values: values = {}, ...rest }: Checkpoint,
    metadata: CheckpointMetadata,
    newVersions?: ChannelVersions,
  ): Promise<RunnableConfig> {
    const { namespace = "", checkpoint: parent = null, ...address } = checkpointAddress(config);
    const thread = required(address.thread, "thread_id");
    const isForgotten = !this.#remembered.has(JSON.stringify([thread, namespace]));
    const known = this.#channels(thread, namespace);
    // LangGraph's contract: a checkpoint with no parent omits the channels whose version is not new.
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
    if (isForgotten && parent !== null) {
      // Load the parent's values, so that the new ones can be stored as edits of them.
      const tuples = new Tuples(this.#journal, this.#codec);
      const found = await tuples.find(thread, namespace, parent);
      if (found !== undefined) await tuples.recall(found, known);
    }

    const channels = dumped.map(
      ([name, serialized]) => [name, valueFor(serialized, known.get(name))] as const,
    );
    const payload: CheckpointPayload = { checkpoint, metadata: described, channels };
    const stored = await storeJson(this.#journal, JSON.stringify(payload));
    const data = { thread, namespace, checkpoint: rest.id, parent, ...stored };
    const { events } = await this.#journal.append([draft(ThreadCheckpointed, data)]);
    const { id } = events[0] as RecordedEvent;
    for (const [index, [name, serialized]] of dumped.entries()) {
      const value = channels[index]?.[1] as PayloadValue;
      const [event, { weight }] = typeof value === "string" ? [value, known.get(name) as Known] : [id, value];
      // A subgraph starts with empty channels. They must not replace the remembered values, which it is about to get.
      if (weight >= MIN_SHARED_LENGTH) known.set(name, { event, serialized, weight });
    }
    return configOf([thread, namespace, rest.id]);
  }

  async putWrites(config: RunnableConfig, writes: PendingWrite[], task: string, path = ""): Promise<void> {
    const { namespace = "", ...address } = checkpointAddress(config);
    const thread = required(address.thread, "thread_id");
    const checkpoint = required(address.checkpoint, "checkpoint_id");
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

  /** Each call of a subgraph has a namespace of its own, which starts from what the last such call left. */
  #channels(thread: string, namespace: string): Channels {
    const keys = [namespace, namespace.replace(TASK_IDS, "")].map((name) => JSON.stringify([thread, name]));
    const [own, ofLastCall] = keys.map((key) => this.#remembered.get(key));
    const channels: Channels = own ?? new Map(ofLastCall);
    for (const key of keys) {
      this.#remembered.delete(key);
      this.#remembered.set(key, channels);
    }
    for (const oldest of this.#remembered.keys()) {
      if (this.#remembered.size <= MAX_REMEMBERED) break;
      this.#remembered.delete(oldest);
    }
    return channels;
  }
}
