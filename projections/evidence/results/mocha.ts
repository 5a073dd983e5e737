// Mocha's spec and dot reporters. Both end with the counts, and then the failures under their full titles.

import { Batch, type Entry, Outline, type Reader } from "./collector.js";

export const readMocha: Reader = (stream) => {
  const batch = new Batch(stream, "mocha");
  const outline = new Outline();
  let previous = "";
  /** A summary is believed only after a tick or a dot for each test that it says has passed. */
  let ticks = 0;
  let dots = 0;
  let isCounting = false;
  let title: string[] | null = null;
  let failure: Entry | null = null;

  function readFailure(line: string, failed: number): boolean {
    const next = `  ${batch.seen.failed + 1}) `;
    if (batch.seen.failed < failed && line.startsWith(next)) title = [];
    if (title !== null) {
      const part = title.length === 0 ? line.slice(next.length) : line.trim();
      if (line !== "" && title.length < 100) title.push(part);
      else {
        failure = batch.add([title.join(" > ").replace(/:$/, "")], null, "failed");
        title = null;
      }
    } else if (failure !== null && ((line === "" && previous === "") || !batch.explain(failure, line))) {
      failure = null;
    }
    return failure !== null || batch.seen.failed < failed;
  }

  function read(line: string): void {
    const [, count, word] = /^ {2}(\d+) (passing(?= \(\d+\w+\)$)|pending$|failing$)/.exec(line) ?? [];
    if (word === "passing" && previous === "" && Number(count) <= Math.max(ticks, dots)) {
      if (batch.summary !== null) batch.end();
      batch.summarize({ passed: Number(count), failed: 0, skipped: 0 });
      [ticks, dots, isCounting, failure] = [0, 0, true, null];
      outline.close(0);
      return;
    }
    isCounting &&= word !== undefined;
    if (batch.summary !== null) {
      if (isCounting) batch.summary[word === "pending" ? "skipped" : "failed"] = Number(count);
      if (isCounting || readFailure(line, batch.summary.failed)) return;
      batch.end();
    }
    if (/[✔✓√] /.test(line)) ticks += 1;
    if (dots > 0 || /^ {2}[.․,!]/.test(line)) dots += line.split(/[.․,!]/).length - 1;
    const [, indent, mark, text = ""] = /^((?: {2})+)(?:([✔✓√-]|\d+\)) )?(\S.*)/.exec(line) ?? [];
    if (indent === undefined || mark?.endsWith(")")) return;
    if (mark === undefined) {
      // Tests print indented lines too, but an outermost title follows only an empty line or a test outside any suite.
      if (indent.length > 2 || /^(?:$| {2}(?:[✔✓√-]|\d+\)) )/.test(previous))
        outline.open(indent.length, text);
    } else {
      const path = outline.path(indent.length, text.replace(/ \(\d+ms\)$/, ""));
      batch.add(path, null, mark === "-" ? "skipped" : "passed");
    }
  }

  return (line) => {
    read(line);
    previous = line;
  };
};
