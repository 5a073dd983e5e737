// Runs a program against a session's recording. No step's function is called, and nothing is written.

import { CairnError } from "../../../projections/kernel/errors.js";
import { compareText } from "../../../projections/kernel/lists.js";
import { counted } from "../../../projections/kernel/text.js";
import {
  type Prompt,
  type Step,
  type StepRecord,
  sessionNamed,
  stepsIn,
  type Turn,
  type TurnRecord,
  turnsOf,
} from "../../../projections/runtime/records.js";
import { sessions } from "../../../projections/runtime/sessions.js";
import { differs } from "../../../projections/runtime/steps.js";
import type { Journal } from "../../engine/replay/journal.js";
import { type StepOptions, stepCall } from "./calls.js";
import { recordedFailure } from "./failures.js";
import { stepResult } from "./step-records.js";
import type { Steering } from "./turns.js";

export interface Divergence {
  /**
   * `added`: the recording has no such step. `changed`: it has one, with other input. `skipped`: the program left
   * out a step, or put it after a later one. `unfinished`: the recording ends in this step, with no result.
   */
  readonly kind: "added" | "changed" | "skipped" | "unfinished";
  readonly key: string;
  /** The first recorded step that the program had not asked for by then. */
  readonly expected: Step | null;
  /** How many steps matched before it. */
  readonly matched: number;
  readonly message: string;
}

export interface Replayed<Result> {
  /** Null if the program did just what was recorded. */
  readonly divergence: Divergence | null;
  readonly matched: number;
  /** What the program returned, unless it was stopped by a divergence. */
  readonly result: Result | undefined;
}

/** How long a step waits for a parallel branch to ask for one that the recording has before it. */
const BRANCH_WAIT_MS = 250;

const PROBLEMS: Readonly<Record<Divergence["kind"], string>> = {
  added: "is not in the recording",
  changed: "was recorded with other input",
  skipped: "is in the recording, and the program did not ask for it here",
  unfinished: "began in the recording, and has no result",
};

export class Recording {
  readonly turns: readonly Turn[];
  readonly #journal: Journal;
  readonly #steps: ReadonlyMap<string, StepRecord>;
  /** The steps that the program has yet to ask for, in the order in which they ended. */
  readonly #due: Map<string, Step>;
  readonly #matched = new Set<string>();
  readonly #waiting = new Set<() => void>();
  #divergence: Divergence | null = null;

  private constructor(journal: Journal, turns: readonly TurnRecord[], steps: readonly StepRecord[]) {
    this.turns = turns.map(({ turn }) => turn);
    this.#journal = journal;
    this.#steps = new Map(steps.map((record) => [record.step.key, record]));
    // Nested steps are never asked for, since a replay does not call the outer step's function.
    const ended = steps
      .map(({ step }) => step)
      .filter(({ isNested, endedBy }) => !isNested && endedBy !== null);
    ended.sort((one, other) => compareText(one.endedBy as string, other.endedBy as string));
    this.#due = new Map(ended.map((step) => [step.key, step]));
  }

  static async of(journal: Journal, session: string): Promise<Recording> {
    const [turns, steps] = await journal.query({ sessions }, ({ sessions: rows }) =>
      structuredClone([turnsOf(rows, sessionNamed(rows, session)), [...stepsIn(rows, session)]] as const),
    );
    return new Recording(journal, turns, steps);
  }

  get hasDiverged(): boolean {
    return this.#divergence !== null;
  }

  /** A step that ended in failure fails again, with the same message. */
  async step(key: string, options?: StepOptions): Promise<unknown> {
    return this.#answer(key, "step", stepCall(key, options).input);
  }

  async boundary(key: string): Promise<Steering> {
    return { messages: (await this.#answer(key, "boundary", null)) as Prompt[] };
  }

  async #answer(key: string, kind: Step["kind"], input: string | null): Promise<unknown> {
    const record = this.#steps.get(key);
    if (record === undefined) throw this.#diverge("added", key);
    if (differs(record, kind, input)) throw this.#diverge("changed", key);
    const { step } = record;
    while (!this.hasDiverged && (this.#firstDue()?.endedBy ?? step.startedBy) < step.startedBy) {
      if (!(await this.#progress())) this.#diverge("skipped", (this.#firstDue() as Step).key);
    }
    if (this.hasDiverged || step.status === "unknown") throw this.#diverge("unfinished", key);
    this.#due.delete(key);
    this.#matched.add(key);
    for (const wake of this.#waiting) wake();
    if (step.status === "failed") throw recordedFailure(record);
    return stepResult(this.#journal, record);
  }

  /** Call this once the program has ended. */
  conclude<Result>(result: Result | undefined): Replayed<Result> {
    const left = this.#firstDue();
    if (left !== undefined) this.#diverge("skipped", left.key);
    return { divergence: this.#divergence, matched: this.#matched.size, result };
  }

  #firstDue(): Step | undefined {
    return this.#due.values().next().value;
  }

  /** Says whether any step matched in time. */
  #progress(): Promise<boolean> {
    return new Promise((resolve) => {
      const finish = (isWoken = true): void => {
        clearTimeout(timer);
        this.#waiting.delete(finish);
        resolve(isWoken);
      };
      const timer = setTimeout(finish, BRANCH_WAIT_MS, false);
      this.#waiting.add(finish);
    });
  }

  /** Only the first divergence is kept, since later ones may follow from it. */
  #diverge(kind: Divergence["kind"], key: string): CairnError {
    const expected = this.#firstDue() ?? null;
    const matched = this.#matched.size;
    const instead = kind === "added" && expected !== null ? `, which has "${expected.key}" next` : "";
    const message = `After ${counted(matched, "matching step")}, "${key}" ${PROBLEMS[kind]}${instead}.`;
    this.#divergence ??= { kind, key, expected, matched, message };
    return new CairnError("RUN_DIVERGED", this.#divergence.message, "Look at what the program does there.");
  }
}
