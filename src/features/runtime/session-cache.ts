// Reading the sessions' index costs more than a commit. So one reading serves a series of commits, until the writer
// finds that the log has moved.
import { toCairnError } from "../../../projections/kernel/errors.js";
import type { Draft, RecordedEvent } from "../../../projections/kernel/event.js";
import { SessionLeased } from "../../../projections/runtime/events.js";
import { sessions } from "../../../projections/runtime/sessions.js";
import type { Index } from "../../../projections/shared/rows.js";
import type { Journal } from "../../engine/replay/journal.js";
import { isCacheLost } from "../../engine/replay/segment.js";

/** What a write is about: one step of a session, or with no key the session itself. */
export interface Subject {
  readonly session: string;
  readonly key?: string;
  /** The session whose lease the writer needs. */
  readonly leased?: string | undefined;
}

interface Reading {
  readonly rows: Index;
  readonly sizes: readonly (readonly [chain: string, size: number])[];
  readonly corrections: object;
  /** By session, the steps that this ledger has written since. */
  readonly written: Map<string, Set<string>>;
  /** The sessions that it has changed in any other way. */
  readonly changed: Set<string>;
}

/** A caller that blocks for this long may have had news from another process. */
const RECENT_MS = 10;
/** Thrown inside the writer, to leave an append out of its commit. */
const DECLINED = new Error("Another write came first.");

const caches = new WeakMap<Journal, SessionCache>();

export class SessionCache {
  readonly #journal: Journal;
  /** By session, how many changes are decided and not yet committed. */
  readonly #changing = new Map<string, number>();
  #reading: Reading | null = null;
  /** When a step's commit ended, if that was in this turn of the event loop. */
  #committedAt: number | null = null;

  private constructor(journal: Journal) {
    this.#journal = journal;
  }

  static of(journal: Journal): SessionCache {
    if (!caches.has(journal)) caches.set(journal, new SessionCache(journal));
    return caches.get(journal) as SessionCache;
  }

  /** Whether a commit has only just shown that no other process has written. */
  get isRecent(): boolean {
    return this.#committedAt !== null && Date.now() - this.#committedAt < RECENT_MS;
  }

  /** Answers without reading, or gives undefined. The answer may lack what other processes have written since. */
  peek<Answer>(subject: Required<Subject>, ask: (rows: Index) => Answer): Answer | undefined {
    return this.#reading?.written.get(subject.session)?.has(subject.key)
      ? undefined
      : this.#ask(subject, ask);
  }

  /**
   * Appends if `allows` holds for the state that the commit follows, less this ledger's own newest steps. Gives the
   * first event's id, else null. Writes about different subjects share a commit.
   */
  async append(
    subject: Subject,
    drafts: readonly Draft[],
    allows: (rows: Index) => boolean,
  ): Promise<string | null> {
    const { session, key, leased } = subject;
    const changes: string[] = [];
    try {
      const { events } = await this.#journal.append(drafts, {
        check: async () => {
          const known = this.#isUnmoved() ? this.#ask(subject, allows) : undefined;
          if (!(known ?? (await this.#read(allows)))) throw DECLINED;
          if (key === undefined) changes.push(this.#beginChange(session));
        },
        dependsOn: (event) =>
          event.type === SessionLeased.type
            ? event.session === session || event.session === leased
            : event.session === session && (key === undefined || (event.data as Subject).key === key),
      });
      if (key !== undefined) this.#wrote(session, key);
      return (events[0] as RecordedEvent).id;
    } catch (error) {
      this.#reading = null;
      if (error === DECLINED) return null;
      throw toCairnError(error);
    } finally {
      this.#endChanges(changes);
    }
  }

  /** Any other write that may change a step goes through this, and names its session when it is decided. */
  async changing<Result>(write: (name: (session: string) => void) => Promise<Result>): Promise<Result> {
    const changes: string[] = [];
    return write((session) => changes.push(this.#beginChange(session))).finally(() =>
      this.#endChanges(changes),
    );
  }

  #beginChange(session: string): string {
    this.#changing.set(session, (this.#changing.get(session) ?? 0) + 1);
    return session;
  }

  #endChanges(changes: readonly string[]): void {
    for (const session of changes) {
      const left = (this.#changing.get(session) as number) - 1;
      if (left === 0) this.#changing.delete(session);
      else this.#changing.set(session, left);
      this.#reading?.changed.add(session);
    }
  }

  #wrote(session: string, key: string): void {
    const written = this.#reading?.written;
    written?.set(session, (written.get(session) ?? new Set<string>()).add(key));
    if (this.#committedAt === null)
      setImmediate(() => {
        this.#committedAt = null;
      });
    this.#committedAt = Date.now();
  }

  /**
   * The writer lists the chains before it follows anyone else's commit. A reading is made inside the writer and is
   * followed by a commit, or else dropped, so each later listing differs from it.
   */
  #isUnmoved(): boolean {
    const { corrected } = this.#journal;
    return (
      this.#reading?.corrections === corrected.corrections("activity") &&
      this.#reading.sizes.every(([chain, size]) => corrected.listedSize(chain) === size)
    );
  }

  #ask<Answer>({ session, leased = session }: Subject, ask: (rows: Index) => Answer): Answer | undefined {
    const reading = this.#reading;
    const isChanged = (name: string): boolean =>
      this.#changing.has(name) || reading?.changed.has(name) === true;
    if (reading === null || isChanged(session) || isChanged(leased)) return undefined;
    try {
      return ask(reading.rows);
    } catch (error) {
      if (isCacheLost(error)) return undefined;
      throw error;
    }
  }

  async #read(allows: (rows: Index) => boolean): Promise<boolean> {
    const { corrected } = this.#journal;
    const chains = await corrected.chains(["activity"]);
    const sizes = chains.map(({ chain }) => [chain, corrected.listedSize(chain)] as const);
    const corrections = corrected.corrections("activity");
    return this.#journal.query({ sessions }, ({ sessions: rows }) => {
      this.#reading = { rows, sizes, corrections, written: new Map(), changed: new Set() };
      return allows(rows);
    });
  }
}
