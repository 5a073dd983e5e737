// `cargo test`: one run for each binary, and one for the doc tests. Tests that a filter leaves out count as skipped.

import { Batch, countOf, type Entry, type Reader } from "./collector.js";

export const readCargo: Reader = (stream) => {
  const batch = new Batch(stream, "cargo test");
  let target: string | null = null;
  let file: string | null = null;
  let announced = 0;
  let isExplaining = false;
  let failure: Entry | null = null;

  /** A doc test's line number is left out, so that an edit above it does not rename it. */
  function located(text: string): [path: string[], file: string | null] {
    const [, source, item = ""] = /^(\S+) - (.*)\(line \d+\)/.exec(text) ?? [];
    if (source !== undefined) return [(item.trim() || source).split("::"), source];
    return [text.replace(/ - should panic$/, "").split("::"), file];
  }

  return (line) => {
    target = /^ +Running (?:unittests )?(\S+) \(/.exec(line)?.[1] ?? target;
    const running = /^running (\d+) tests?$/.exec(line);
    if (running !== null && !(isExplaining && batch.summary === null)) {
      batch.end();
      [batch.hasBegun, announced, file, target] = [true, Number(running[1]), target, null];
      [isExplaining, failure] = [false, null];
    } else if (!batch.hasBegun) return;
    else if (line.startsWith("test result: ")) {
      if (countOf(line, "passed", "failed", "ignored", "measured") !== announced) return;
      batch.summarize({
        passed: countOf(line, "passed", "measured"),
        failed: countOf(line, "failed"),
        skipped: countOf(line, "ignored", "filtered"),
      });
    } else if (line === "failures:") [isExplaining, failure] = [true, null];
    else if (isExplaining) {
      const name = /^---- (.+) stdout ----$/.exec(line)?.[1];
      const panic = /^thread '[^']*' (?:\(\d+\) )?panicked at (?:'(.*))?/.exec(line);
      if (name !== undefined) failure = batch.failure(...located(name));
      else if (/^(?:note: run with|stack backtrace:)/.test(line)) failure = null;
      else if (failure !== null) {
        // What the test printed before it panicked is not the reason.
        if (panic !== null) failure.message = null;
        batch.explain(failure, (panic === null ? line : (panic[1] ?? "")).replace(/', \S+:\d+:\d+$/, ""));
      }
    } else {
      const [, name, word] = /^test (.+?) \.\.\. (ok|FAILED|ignored)\b/.exec(line) ?? [];
      if (name === undefined) return;
      batch.add(...located(name), word === "ok" ? "passed" : word === "FAILED" ? "failed" : "skipped");
    }
  };
};
