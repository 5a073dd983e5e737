// Jest. It names the tests that pass only when it is verbose, or runs a single file.

import { Batch, countOf, type Entry, Outline, type Reader } from "./collector.js";

const NOT_LOADED = "Test suite failed to run";

export const readJest: Reader = (stream) => {
  const batch = new Batch(stream, "jest");
  const outline = new Outline();
  let previous = "";
  let file: string | null = null;
  let hasFailed = false;
  let isListing = false;
  let isRepeating = false;
  let failedSuites = 0;
  let failure: Entry | null = null;

  return (line) => {
    const before = previous;
    previous = line;
    const header = /^(?:(PASS|FAIL)| (PASS|FAIL) ) (?:.* )?(\S+\.\w+)(?: \(\d[^()]*\))?$/.exec(line);
    if (before.startsWith("Test Suites: ") && line.startsWith("Tests: ")) {
      batch.summarize({
        passed: countOf(line, "passed"),
        failed: countOf(line, "failed") + failedSuites,
        skipped: countOf(line, "skipped", "todo"),
      });
      batch.end();
      [file, failure, failedSuites, isRepeating] = [null, null, 0, false];
    } else if (line === "Summary of all failing tests") isRepeating = true;
    else if (isRepeating) return;
    else if (header !== null) {
      file = header[3]?.replace(/^\.\//, "") ?? null;
      [hasFailed, isListing, failure] = [(header[1] ?? header[2]) === "FAIL", true, null];
      outline.close(0);
    } else if (file === null) return;
    else if (line.startsWith("  ● ")) {
      const title = line.slice("  ● ".length);
      const known = batch.seen.failed;
      isListing = false;
      failure =
        hasFailed && title !== "Console"
          ? batch.failure(title === NOT_LOADED ? [file] : title.split(" › "), file)
          : null;
      if (title === NOT_LOADED) failedSuites += batch.seen.failed - known;
    } else if (isListing) {
      const [, indent, mark, text = ""] = /^( +)(?:([✓√✕×]|○ skipped|✎ todo) )?(.*)/.exec(line) ?? [];
      if (indent === undefined) isListing = false;
      else if (mark === undefined) outline.open(indent.length, text);
      else {
        const status = "✓√".includes(mark) ? "passed" : "✕×".includes(mark) ? "failed" : "skipped";
        batch.add(outline.path(indent.length, text.replace(/ \(\d+(?:\.\d+)? ?m?s\)$/, "")), file, status);
      }
    } else if (failure !== null && (/^(?:\S| +(?:> +)?\d+ \|)/.test(line) || !batch.explain(failure, line))) {
      failure = null;
    }
  };
};
