// pytest. A failure can be named three times: in the list of -v, above its traceback, and in the short summary.

import { Batch, countOf, type Entry, type Reader } from "./collector.js";

const SUMMARY =
  /^(=+ )?((?:\d+ [a-z ]+, )*\d+ [a-z ]+|no tests ran) in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$/;
const PROGRESS = /^[.FEsxXu,-]+ +\[ *\d+%\]$/;
const VERBOSE = /^([^\s:]+::.*?) (PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)(?: |$)/;
const PARALLEL = /^\[gw\d+\] \[ *\d+%\] ([A-Z]+) (\S.*)/;

/** Splits `file::Class::test[parameters]`. A file that failed to load is named by itself. */
function located(id: string): [path: string[], file: string] {
  const [head = ""] = id.split("[", 1);
  const [file = "", ...path] = head.split("::");
  return [[(path.join(" > ") || file) + id.slice(head.length)], file];
}

export const readPytest: Reader = (stream) => {
  const batch = new Batch(stream, "pytest");
  let isOpen = false;
  let section = "";
  let nested = 0;
  let failure: Entry | null = null;

  function begin(hasBanner: boolean): void {
    batch.end();
    [isOpen, batch.hasBegun, section, failure] = [true, hasBanner, "", null];
  }

  return (line) => {
    const heading = /^=+ (.+) =+$/.exec(line)?.[1];
    const hasTracebacks = section === "FAILURES" || section === "ERRORS";
    const isRunning = isOpen && batch.summary === null;
    if (heading === "test session starts") {
      // The output of a failed test can hold a whole session of its own.
      if (hasTracebacks && isRunning) nested += 1;
      else begin(true);
      return;
    }
    if (!isRunning && (PROGRESS.test(line) || (heading === "ERRORS" && !hasTracebacks))) begin(false);
    if (!isOpen) return;
    const summary = SUMMARY.exec(line);
    if (nested > 0) nested -= summary === null ? 0 : 1;
    else if (summary !== null && (summary[1] !== undefined) === batch.hasBegun) {
      batch.summarize({
        passed: countOf(line, "passed", "xpassed"),
        failed: countOf(line, "failed", "error", "errors"),
        skipped: countOf(line, "skipped", "xfailed", "deselected"),
      });
    } else if (heading !== undefined) section = heading;
    else if (hasTracebacks) {
      const title = /^_+ (?:ERROR (collecting|at \w+ of) )?([^_ ].*|_\S.*) _+$/.exec(line);
      if (title !== null) {
        const [, cause, text = ""] = title;
        const name = text.replace(/^[^[]+/, (head) => head.replaceAll(".", " > "));
        failure = cause === "collecting" ? batch.failure([text], text) : batch.failure([name], null);
      } else if (/^-+ Captured /.test(line)) failure = null;
      else if (failure !== null && line.startsWith("E ")) batch.explain(failure, line.slice(1));
    } else if (section === "short test summary info") {
      const [, id, message] = /^(?:FAILED|ERROR) ([^\s[]+(?:\[.*?\])?)(?: - (.*))?$/.exec(line) ?? [];
      const test = id === undefined ? null : batch.failure(...located(id));
      if (test?.message === null && message !== undefined) batch.explain(test, message);
    } else if (section === "") {
      const [, id, word] = VERBOSE.exec(line) ?? [];
      const [, outcome = word, test = id] = PARALLEL.exec(line) ?? [];
      if (outcome === undefined || test === undefined || outcome === "RERUN") return;
      const status = outcome.includes("PASS") ? "passed" : /^[FE]/.test(outcome) ? "failed" : "skipped";
      batch.add(...located(test.trimEnd()), status);
    }
  };
};
