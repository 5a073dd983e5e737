import { isDeepStrictEqual } from "node:util";
import type {
  AgentInputItem,
  SessionHistoryTransactionArgs,
  SessionHistoryTransactionAwareSession,
} from "@openai/agents-core";
import { CairnError } from "../../../projections/kernel/errors.js";
import { type Draft, draft } from "../../../projections/kernel/event.js";
import {
  BATCHES,
  type History,
  HistoryChanged,
  histories,
  historyOf,
  newestStretches,
  OPERATIONS,
} from "../../../projections/runtime/histories.js";
import type { Stored } from "../../../projections/runtime/stored.js";
import { randomDigits } from "../../engine/log/ids.js";
import { decodeValue, encodeValue } from "../../engine/log/values.js";
import type { Journal } from "../../engine/replay/journal.js";
import { loadJson, storeJson } from "../../features/runtime/values.js";
import { journalOf, type Ledger } from "../../sdk/ledger.js";

export interface CairnSessionOptions {
  /** Give the same one again to carry a conversation on. Defaults to a new one. */
  readonly sessionId?: string | undefined;
}

/** An event's value. */
interface Batch {
  readonly items: AgentInputItem[];
  /** What a transaction expected them to replace. */
  readonly expected?: AgentInputItem[];
}

/** Keeps a conversation in a ledger's activity log. Each change is atomic, and on disk before it resolves. */
export class CairnSession implements SessionHistoryTransactionAwareSession {
  readonly #journal: Journal;
  readonly #id: string;

  constructor(
    ledger: Pick<Ledger, "step">,
    { sessionId = randomDigits(16).toLowerCase() }: CairnSessionOptions = {},
  ) {
    this.#journal = journalOf(ledger);
    this.#id = sessionId;
  }

  async getSessionId(): Promise<string> {
    return this.#id;
  }

  async getItems(limit = Number.POSITIVE_INFINITY): Promise<AgentInputItem[]> {
    return (await this.#newest(limit)).items;
  }

  async addItems(items: AgentInputItem[]): Promise<void> {
    if (items.length > 0) await this.#journal.append([await this.#change(0, { items })]);
  }

  async popItem(): Promise<AgentInputItem | undefined> {
    for (;;) {
      const { history, items } = await this.#newest(1);
      if (items.length === 0 || (await this.#commitAfter(history, await this.#change(1, { items: [] }))))
        return items[0];
    }
  }

  /** Hides the items. Their events stay in the log until they are erased. */
  clearSession(): Promise<void> {
    return this.replaceHistoryWithCompaction([]);
  }

  async replaceHistoryWithCompaction(items: AgentInputItem[]): Promise<void> {
    await this.#journal.append([await this.#change(null, { items })]);
  }

  async applyHistoryTransaction({ operationId, transaction }: SessionHistoryTransactionArgs): Promise<void> {
    const given =
      transaction.type === "append_items"
        ? [transaction.items, []]
        : [transaction.replacement, transaction.expectedSuffix];
    // As they will be read back, so that a field which is undefined does not tell two equal items apart.
    const [items = [], expected = []] = decodeValue(encodeValue(given, "The items")) as AgentInputItem[][];
    const change = await this.#change(expected.length, { items, expected }, operationId);
    for (;;) {
      const { history, items: suffix } = await this.#newest(expected.length);
      const earlier = await this.#journal.query({ histories }, ({ histories: rows }) =>
        BATCHES.get(rows, OPERATIONS.get(rows, [this.#id, history.clearedBy, operationId]) ?? ""),
      );
      if (earlier !== undefined) {
        if (isDeepStrictEqual(await this.#load(earlier.stored), { items, expected })) return;
        throw new CairnError(
          "KEY_REUSED",
          `Operation "${operationId}" was applied with other items.`,
          "Give it an id of its own.",
        );
      }
      if (!isDeepStrictEqual(suffix, expected)) {
        const problem = `Conversation ${this.#id} no longer ends in the items that were to be replaced.`;
        throw new CairnError("CONFLICT", problem, "Read it again, then decide again.");
      }
      if (await this.#commitAfter(history, change)) return;
    }
  }

  async #newest(limit: number): Promise<{ readonly history: History; readonly items: AgentInputItem[] }> {
    const { history, stretches } = await this.#journal.query({ histories }, ({ histories: rows }) => {
      const current = historyOf(rows, this.#id);
      return { history: current, stretches: newestStretches(rows, current, limit) };
    });
    const parts: AgentInputItem[][] = [];
    for (const { stored, from, to } of stretches)
      parts.push((await this.#load(stored)).items.slice(from, to));
    return { history, items: parts.flat() };
  }

  async #load(stored: Stored): Promise<Batch> {
    return decodeValue(await loadJson(this.#journal, stored, `A part of conversation ${this.#id}`)) as Batch;
  }

  async #change(dropped: number | null, batch: Batch, operation: string | null = null): Promise<Draft> {
    const stored = await storeJson(this.#journal, encodeValue(batch, "The conversation"));
    return draft(HistoryChanged, {
      conversation: this.#id,
      dropped,
      added: batch.items.length,
      operation,
      ...stored,
    });
  }

  /** False if the conversation has changed since it was read. */
  async #commitAfter({ revision }: History, change: Draft): Promise<boolean> {
    const { events } = await this.#journal.transact({ histories }, (states) =>
      historyOf(states.histories, this.#id).revision === revision ? [change] : [],
    );
    return events.length > 0;
  }
}
