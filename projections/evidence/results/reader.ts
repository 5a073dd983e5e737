// Finds test results in the output of a command, or in a report file.

import { readCargo } from "./cargo.js";
import { Collector, type Stream } from "./collector.js";
import { readGo } from "./go.js";
import { readJest } from "./jest.js";
import { JUnitReader } from "./junit.js";
import { readMocha } from "./mocha.js";
import { readNode } from "./node.js";
import { readPytest } from "./pytest.js";
import type { TestRun } from "./run.js";
import { readTap } from "./tap.js";
import { readVitest } from "./vitest.js";

const READERS = [readTap, readNode, readVitest, readJest, readMocha, readPytest, readGo, readCargo];

/** What Turborepo, pnpm and concurrently put before the lines of each package's test script. */
const LABEL = /^(?:[\w@./-]+[: ]test(?:[:-][\w-]+)*:|\[\d+\])(?: |$)/;
const MAX_LABELS = 1_000;

interface ReadStream extends Stream {
  readonly readers: readonly ((line: string) => void)[];
}

/** Every runner's reader sees every line, since one command may run any of them, in any order. */
export class TestOutputReader {
  readonly #text = new Collector();
  readonly #xml = new Collector();
  readonly #junit = new JUnitReader(this.#xml);
  readonly #streams = new Map<string, ReadStream>();

  line(text: string): void {
    if (this.#junit.isOpen || /^\s*(?:<\?xml[^>]*>\s*)?<testsuites?(?:[\s>]|$)/.test(text)) {
      this.#junit.write(`${text}\n`);
    }
    const label = LABEL.exec(text)?.[0] ?? "";
    const line = text.slice(label.length);
    for (const read of this.#streamOf(label.trimEnd()).readers) read(line);
  }

  /** Null if no runner was recognised. */
  finish(): TestRun | null {
    for (const { readers, batches } of this.#streams.values()) {
      // An empty line ends whatever a reader was waiting to see more of.
      for (const read of readers) read("");
      for (const batch of batches) batch.end();
    }
    this.#junit.end();
    const [text, xml] = [this.#text.total(), this.#xml.total()];
    // A runner with two reporters prints the same run twice.
    if (text !== null && text.passed === xml?.passed && text.failed === xml.failed) return xml;
    return combined([text, xml].filter((run) => run !== null));
  }

  #streamOf(label: string): ReadStream {
    const known = this.#streams.get(label);
    if (known !== undefined) return known;
    if (this.#streams.size >= MAX_LABELS && label !== "") return this.#streamOf("");
    const stream: Stream = { collector: this.#text, batches: new Set() };
    const created = { ...stream, readers: READERS.map((reader) => reader(stream)) };
    this.#streams.set(label, created);
    return created;
  }
}

/** Null unless the text holds a whole report. */
export function readJUnit(xml: string): TestRun | null {
  const collector = new Collector();
  const reader = new JUnitReader(collector);
  reader.write(xml);
  reader.end();
  return collector.total();
}

/** The sum of several runs. Its `runner` lists theirs, such as "jest, pytest". */
export function combined(runs: readonly TestRun[]): TestRun | null {
  const collector = new Collector();
  for (const run of runs) collector.add(run);
  return collector.total();
}
