// Collects what the readers find, in bounded memory.

import { append } from "../../kernel/lists.js";
import { clip } from "../../kernel/text.js";
import type { TestResult, TestRun } from "./run.js";

export const MAX_TESTS = 50_000;
export const MAX_MESSAGES = 200;
const MESSAGE_LENGTH = 1_000;
const NAME_LENGTH = 500;
/** Readers also hold lines that may turn out to be another runner's, so together they get more room. */
const MAX_HELD = 3 * MAX_TESTS;

export type TestStatus = TestResult["status"];
export type Counts = Record<TestStatus, number>;
export type Entry = { -readonly [Key in keyof TestResult]: TestResult[Key] };
/** The lines of one package, or of the whole command. */
export interface Stream {
  readonly collector: Collector;
  readonly batches: Set<Batch>;
}
/** Makes the function that reads one runner's lines. */
export type Reader = (stream: Stream) => (line: string) => void;

/** A slice of a string keeps the whole string in memory, and a copy does not. */
const copy = (text: string, length: number): string => ` ${clip(text, length)}`.slice(1);

export function extended(message: string | null, line: string): string {
  if (message === null || message === "") return copy(line.trim(), MESSAGE_LENGTH);
  if (message.length >= MESSAGE_LENGTH || line.trim() === "") return message;
  return copy(`${message}\n${line.trim()}`, MESSAGE_LENGTH);
}

/** Adds up the numbers before the given words, in a summary such as "1 failed, 2 passed". */
export function countOf(summary: string, ...words: readonly string[]): number {
  const parts = [...summary.matchAll(/\b(\d+) (\w+)/g)];
  return parts.reduce((sum, [, count, word = ""]) => sum + (words.includes(word) ? Number(count) : 0), 0);
}

/** The sum of all runs. */
export class Collector {
  held = 0;
  isComplete = true;
  readonly #runners = new Set<string>();
  readonly #counts: Counts = { passed: 0, failed: 0, skipped: 0 };
  readonly #failed: TestResult[] = [];
  readonly #others: TestResult[] = [];

  add(run: TestRun): void {
    for (const runner of run.runner.split(", ")) this.#runners.add(runner);
    for (const status of ["passed", "failed", "skipped"] as const) this.#counts[status] += run[status];
    this.isComplete &&= run.isComplete;
    for (const test of run.tests) {
      const isFull = this.#failed.length + this.#others.length >= MAX_TESTS;
      const isBrief = test.status === "failed" && this.#failed.length >= MAX_MESSAGES;
      if (isFull || isBrief) this.isComplete = false;
      if (isFull && (test.status !== "failed" || this.#others.pop() === undefined)) continue;
      const message = isBrief ? null : test.message || null;
      (test.status === "failed" ? this.#failed : this.#others).push({ ...test, message });
    }
  }

  total(): TestRun | null {
    if (this.#runners.size === 0) return null;
    const tests = [...this.#failed, ...this.#others];
    return { runner: [...this.#runners].join(", "), ...this.#counts, tests, isComplete: this.isComplete };
  }
}

/** The tests of one run of one runner. They count only if it has a summary when it ends. */
export class Batch {
  /** The runner's own counts. A later summary replaces an earlier one, which a test must have printed. */
  summary: Counts | null = null;
  /** Counts every test that was added, kept or not. */
  seen: Counts = { passed: 0, failed: 0, skipped: 0 };
  /** Set when the run is known to have begun, or to have left tests out. */
  hasBegun = false;
  isPartial = false;
  #tests: Entry[] = [];
  #failures = new Map<string, Entry[]>();
  #explained = new Set<Entry>();

  constructor(
    readonly stream: Stream,
    readonly runner: string,
  ) {
    stream.batches.add(this);
  }

  /** `key` is what the runner calls the test when it comes to explain the failure. */
  add(path: readonly string[], file: string | null, status: TestStatus, key?: string): Entry {
    const name = copy(path.join(" > "), NAME_LENGTH);
    const test = { name, file: file === null ? null : copy(file, NAME_LENGTH), status, message: null };
    this.seen[status] += 1;
    const isFull = this.#tests.length >= MAX_TESTS || this.stream.collector.held >= MAX_HELD;
    if (isFull && (status !== "failed" || this.seen.failed > MAX_MESSAGES)) return test;
    this.stream.collector.held += 1;
    this.#tests.push(test);
    if (status === "failed") append(this.#failures, copy(key ?? name, NAME_LENGTH), test);
    return test;
  }

  /** Finds a failed test that was named before, or adds it. */
  failure(path: readonly string[], file: string | null, key: string = path.join(" > ")): Entry {
    const named = this.#failures.get(clip(key, NAME_LENGTH))?.slice(0, MAX_MESSAGES) ?? [];
    const fitting = named.filter((test) => file === null || test.file === null || test.file === file);
    const test = fitting.find(({ message }) => message === null) ?? (file === null ? undefined : fitting[0]);
    if (test === undefined) return this.add(path, file, "failed", key);
    if (file !== null) test.file = copy(file, NAME_LENGTH);
    return test;
  }

  /** Adds a line to a failure's message. False where the stack begins, and the message is over. */
  explain(test: Entry, line: string): boolean {
    if (/^\s+at \S/.test(line)) return false;
    if (this.#explained.size < MAX_MESSAGES) this.#explained.add(test);
    if (this.#explained.has(test)) test.message = extended(test.message, line);
    return true;
  }

  summarize(counts: Counts): void {
    this.summary = counts;
    // Runners share marks such as ✔, so the other readers may have taken this run's lines for their own.
    for (const other of this.stream.batches) if (other.summary === null && !other.hasBegun) other.end();
  }

  /** `file` is for a runner that names it only after the tests. */
  end(file: string | null = null): void {
    const { summary, seen } = this;
    for (const test of this.#tests) test.file ??= file;
    if (summary !== null) {
      // With more names than tests, there is no telling which of them a test printed.
      const tests = this.#tests.filter(
        ({ status }) => status === "failed" || seen[status] <= summary[status],
      );
      const isComplete =
        !this.isPartial &&
        seen.failed === summary.failed &&
        tests.length === summary.passed + summary.failed + summary.skipped;
      this.stream.collector.add({ runner: this.runner, ...summary, tests, isComplete });
    } else if (this.hasBegun) this.stream.collector.isComplete = false;
    this.stream.collector.held -= this.#tests.length;
    this.summary = null;
    this.seen = { passed: 0, failed: 0, skipped: 0 };
    this.hasBegun = this.isPartial = false;
    this.#tests = [];
    this.#failures.clear();
    this.#explained.clear();
  }
}

/** The groups around a line, for runners that show them by indentation. */
export class Outline {
  readonly #groups: { readonly indent: number; readonly name: string }[] = [];

  open(indent: number, name: string): void {
    this.close(indent);
    this.#groups.push({ indent, name });
  }

  /** Leaves the groups at this indentation or deeper, and gives the name of the one that was exactly at it. */
  close(indent: number): string | undefined {
    const index = this.#groups.findIndex((group) => group.indent >= indent);
    const [left] = index === -1 ? [] : this.#groups.splice(index);
    return left?.indent === indent ? left.name : undefined;
  }

  path(indent: number, name: string): string[] {
    this.close(indent);
    return [...this.#groups.map((group) => group.name), name];
  }
}
