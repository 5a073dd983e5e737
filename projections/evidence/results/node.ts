// The spec reporter of node:test. It lists the tests, then the counts, then the failures again with their errors.

import { Batch, type Entry, Outline, type Reader } from "./collector.js";

const SUMMARY = ["tests", "suites", "pass", "fail", "cancelled", "skipped", "todo"];
const RESULT = /^( *)([✔✖﹣⚠▶]) (.*?)( \([\d.]+ms\))?( # .*)?$/;

export const readNode: Reader = (stream) => {
  const batch = new Batch(stream, "node:test");
  const outline = new Outline();
  let numbers: number[] = [];
  let listed = 0;
  let file: string | null = null;
  let failure: Entry | null = null;

  return (line) => {
    if (line.startsWith("ℹ ")) {
      const [, word, count] = line.split(" ");
      numbers = word === SUMMARY[numbers.length] ? [...numbers, Number(count)] : [];
      const [tests = 0, , passed = 0, failed = 0, cancelled = 0, skipped = 0, todo = 0] = numbers;
      if (numbers.length !== SUMMARY.length || !(tests <= listed) || (tests === 0 && listed > 0)) return;
      if (batch.summary !== null) batch.end();
      batch.summarize({ passed, failed: failed + cancelled, skipped: skipped + todo });
      listed = 0;
      return;
    }
    if (batch.summary !== null) {
      if (line === "✖ failing tests:") return;
      if (line.startsWith("test at ")) file = line.slice("test at ".length).replace(/:\d+:\d+$/, "");
      if (failure !== null && (!/^(?: {2}|$)/.test(line) || !batch.explain(failure, line))) failure = null;
      if (failure !== null) return;
    }
    const match = RESULT.exec(line);
    if (match === null) return;
    const [, { length: indent } = "", mark, text = "", duration, directive] = match;
    if (file !== null) {
      failure = directive === undefined ? batch.failure([text], file) : null;
      file = null;
      return;
    }
    // Linters and other runners use the same marks.
    if (duration === undefined && directive === undefined && mark !== "▶") {
      if (mark === "✖") listed += 1;
      return;
    }
    if (batch.summary !== null) batch.end();
    if (mark === "▶" && duration === undefined) return outline.open(indent, text);
    listed += 1;
    if (outline.close(indent) === text) return;
    const status = directive !== undefined || mark === "﹣" ? "skipped" : mark === "✔" ? "passed" : "failed";
    batch.add(outline.path(indent, text), null, status, text);
  };
};
