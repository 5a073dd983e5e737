import { CairnError, uncertainOutcome } from "../../../projections/kernel/errors.js";
import type { LogName } from "../../../projections/kernel/event.js";
import { PrunedMeanwhile } from "../log/damage.js";
import { nextId } from "../log/ids.js";
import { MAX_COMMIT_BYTES } from "../log/limits.js";
import { Burst } from "./burst.js";
import type { CorrectedStore } from "./corrected.js";
import type { PreparedEvent } from "./prepare.js";

export interface PreparedCommit {
  readonly events: readonly PreparedEvent[];
  /** Whether the answer confirms stored events, which must then be durable too. */
  readonly needsSync: boolean;
}

interface CommitRequest<Outcome extends PreparedCommit> {
  /** Called again whenever another writer got there first. `idAt` gives the id that its nth event will have. */
  decide(idAt: (index: number) => string): Outcome | Promise<Outcome>;
  /** Whether the decision could depend on this event. If so, the event is committed first. */
  readonly dependsOn: ((event: PreparedEvent["event"]) => boolean) | null;
}

interface Waiting extends CommitRequest<PreparedCommit> {
  resolve(decision: PreparedCommit): void;
  reject(error: unknown): void;
}

interface Member {
  readonly caller: Waiting;
  readonly decision: PreparedCommit;
}

/** How long the chain stays open for a next write. A lock cycle costs more than a sync. */
const LINGER_MS = 4;
const MAX_LOST_RACES = 1000;
const MAX_CALLERS_PER_COMMIT = 1024;

/** One log's writer in this process. Callers that wait together share one commit and one sync. */
export class Writer {
  readonly #store: CorrectedStore;
  readonly #log: LogName;
  readonly #prefix: string;
  #queue: Waiting[] = [];
  #draining: Promise<void> | null = null;
  #burst: Burst | null = null;
  #stopLingering = (): void => {};
  /** The first id of the commit that is being decided, once a decision has asked for an id. */
  #firstId: string | undefined;

  constructor(store: CorrectedStore, log: LogName, prefix = "") {
    this.#store = store;
    this.#log = log;
    this.#prefix = prefix;
  }

  /** Resolves once the decision's events are durable and have their ids. */
  propose<Outcome extends PreparedCommit>({ decide, dependsOn }: CommitRequest<Outcome>): Promise<Outcome> {
    return new Promise((resolve, reject) => {
      this.#queue.push({ decide, dependsOn, resolve: resolve as Waiting["resolve"], reject });
      this.#draining ??= this.#drain();
    });
  }

  async close(): Promise<void> {
    await this.#draining;
    this.#stopLingering();
    this.#burst?.close();
  }

  async #drain(): Promise<void> {
    this.#stopLingering();
    const { host } = this.#store;
    // Each pause lets callers gather, and lets the host's event loop turn between synchronous writes.
    for (await host.sleep(); this.#queue.length > 0; await host.sleep()) await this.#commitNextGroup();
    this.#draining = null;
    this.#stopLingering = host.defer(LINGER_MS, () => this.#burst?.close());
  }

  async #commitNextGroup(): Promise<void> {
    let group: Member[] | null = null;
    try {
      for (let lostRaces = 0; lostRaces < MAX_LOST_RACES; lostRaces++) {
        const burst = await this.#currentBurst().catch((error) => {
          throw lostRaces === 0 ? error : inDoubt(error);
        });
        group = await this.#decideGroup(burst);
        if (await this.#commit(burst, group)) {
          for (const { caller, decision } of group) caller.resolve(decision);
          return;
        }
        this.#queue = [...group.map(({ caller }) => caller), ...this.#queue];
        group = null;
      }
      throw new CairnError(
        "LEDGER_BUSY",
        "Other writers kept winning the log. Nothing was recorded.",
        "Try again.",
      );
    } catch (error) {
      this.#burst?.close();
      for (const caller of group?.map((member) => member.caller) ?? this.#queue.splice(0))
        caller.reject(error);
    }
  }

  async #currentBurst(): Promise<Burst> {
    const unlessPruned = (error: unknown): boolean => {
      if (error instanceof PrunedMeanwhile) return false;
      throw error;
    };
    do {
      if (this.#burst === null || this.#burst.isOver)
        this.#burst = await Burst.after(this.#burst, this.#store, this.#log, this.#prefix);
    } while (!(await this.#burst.findHead().catch(unlessPruned)));
    return this.#burst;
  }

  /** Takes callers in order, up to one that has to see this group's events or does not fit beside them. */
  async #decideGroup(burst: Burst): Promise<Member[]> {
    const group: Member[] = [];
    let bytes = 0;
    let taken = 0;
    this.#firstId = undefined;
    const idAt = (index: number): string => {
      this.#firstId ??= burst.nextId();
      const before = group.reduce((sum, { decision }) => sum + decision.events.length, 0);
      return Array.from({ length: before + index }).reduce(nextId, this.#firstId);
    };
    for (const caller of this.#queue) {
      const { dependsOn } = caller;
      if (dependsOn && group.some(({ decision }) => decision.events.some(({ event }) => dependsOn(event))))
        break;
      try {
        const decision = await caller.decide(idAt);
        for (const { encoded } of decision.events) bytes += encoded.length;
        if (bytes > MAX_COMMIT_BYTES && group.length > 0) break;
        group.push({ caller, decision });
      } catch (refusal) {
        caller.reject(refusal);
      }
      if (++taken === MAX_CALLERS_PER_COMMIT) break;
    }
    this.#queue.splice(0, taken);
    return group;
  }

  /** False if another writer's commit took the place that this one was decided for. */
  async #commit(burst: Burst, group: readonly Member[]): Promise<boolean> {
    const events =
      group.length === 1
        ? (group[0] as Member).decision.events
        : group.flatMap(({ decision }) => decision.events);
    if (events.length === 0) {
      if (group.some(({ decision }) => decision.needsSync)) await burst.sync();
      return true;
    }
    const ids = await burst.commit(
      events.map(({ encoded }) => encoded),
      this.#firstId ?? burst.nextId(),
    );
    if (ids === null) return false;
    events.forEach(({ event }, index) => {
      event.id = ids[index] as string;
    });
    return true;
  }
}

/** Until the winner of a race is durable, a power cut could lose it, and the losing commit would then count. */
function inDoubt(error: unknown): unknown {
  if (!(error instanceof CairnError)) return error;
  if (!["DISK_FULL", "LEDGER_UNREACHABLE", "LEDGER_READ_ONLY"].includes(error.code)) return error;
  return uncertainOutcome(`The write may or may not have been recorded. ${error.message}`, error.hint, error);
}
