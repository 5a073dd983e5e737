// Vitest. Only its verbose reporter gives the full names of tests that pass.

import { Batch, countOf, type Entry, MAX_MESSAGES, type Reader } from "./collector.js";

/** A project's name may come before the file, between bars or as a label that has lost its colour. */
const RESULT = /^ (✓|×|↓|□|FAIL ) (?:\|[^|]+\| | \S+ {2})?(\S[^>[]*(?:\[[^ \]][^>[]*)*)(?:> (.*)|\[ .*)$/;
const MEASURES = / \d+ms(?: \((?:retry|repeat) x\d+\))*(?: \d+ MB heap used)?$/;

export const readVitest: Reader = (stream) => {
  const batch = new Batch(stream, "vitest");
  let previous = "";
  let failedSuites = 0;
  let failures: Entry[] = [];

  return (line) => {
    const before = previous;
    previous = line;
    const match = RESULT.exec(line);
    if (/^ RUN {2}v\d/.test(line)) {
      batch.end();
      batch.hasBegun = true;
      failedSuites = 0;
    } else if (!batch.hasBegun) return;
    else if (match !== null) {
      const [, mark, printed = "", name] = match;
      const file = printed.trim();
      if (mark === "FAIL ") {
        // Tests that fail with the same error are listed together above it.
        if (!before.startsWith(" FAIL ")) failures = [];
        const failure = batch.failure([name ?? file], file);
        if (failures.length < MAX_MESSAGES) failures.push(failure);
      } else if (name !== undefined) {
        const status = mark === "✓" ? "passed" : mark === "×" ? "failed" : "skipped";
        batch.add([name.replace(MEASURES, "")], file, status);
      }
    } else if (before.startsWith(" Test Files  ") && /^ +Tests {2}/.test(line)) {
      batch.summarize({
        passed: countOf(line, "passed"),
        failed: countOf(line, "failed") + failedSuites,
        skipped: countOf(line, "skipped", "todo", "expected"),
      });
    } else if (/^(?:⎯| ❯ | Test Files )/.test(line)) {
      failures = [];
      const suites = Number(/^⎯+ Failed Suites (\d+) ⎯/.exec(line)?.[1] ?? 0);
      failedSuites += suites;
      // Failures go to stderr, so they can arrive after the summary.
      if (batch.summary !== null) batch.summary.failed += suites;
    } else if (failures.length > 0) failures = failures.filter((failure) => batch.explain(failure, line));
  };
};
