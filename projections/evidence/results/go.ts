// `go test`, as text or JSON. A package stands for the file. Without -v or -json, Go neither names nor counts
// the tests that pass or are skipped, so those counts are 0 and the run is not complete.

import {
  Batch,
  type Entry,
  extended,
  MAX_TESTS,
  type Reader,
  type Stream,
  type TestStatus,
} from "./collector.js";

const STATUSES: Readonly<Record<string, TestStatus>> = { pass: "passed", fail: "failed", skip: "skipped" };
const VERDICT = /^(ok {2}|FAIL)\t(\S+)(?:\t[\d.]+s|\t\(cached\)| \[(?:build|setup) failed\])/;
const MAX_PACKAGES = 1_000;

class Package {
  readonly batch: Batch;
  /** What each running test has printed. */
  readonly #running = new Map<string, string>();
  #current = "";
  #failure: Entry | null = null;
  #crash: string | null = null;
  #isInStack = false;
  #isVerbose = false;

  constructor(stream: Stream) {
    this.batch = new Batch(stream, "go test");
  }

  start(test: string): void {
    this.batch.hasBegun = this.#isVerbose = true;
    if (this.#running.size < MAX_TESTS) this.#running.set(test, "");
    this.resume(test);
  }

  resume(test: string): void {
    [this.#current, this.#failure] = [test, null];
  }

  print(line: string): void {
    const printed = this.#running.get(this.#current);
    if (/^(?:panic|fatal error): /.test(line)) this.#crash ??= line;
    this.#isInStack ||= this.#crash !== null && line === "";
    if (this.#isInStack || /^(?:FAIL$|PASS$|exit status |coverage: )/.test(line)) return;
    if (this.#failure !== null) this.batch.explain(this.#failure, line);
    else if (printed !== undefined) this.#running.set(this.#current, extended(printed, line));
  }

  result(test: string, status: TestStatus): void {
    const printed = this.#running.get(test);
    if (!this.#running.delete(test) && (this.#isVerbose || status !== "failed")) return;
    const entry = this.batch.add(test.split("/"), null, status);
    this.batch.hasBegun = true;
    this.#failure = status === "failed" ? entry : null;
    if (status === "failed" && printed !== undefined) this.batch.explain(entry, printed);
  }

  end(name: string, hasFailed: boolean, buildError: string | undefined): void {
    const { batch } = this;
    batch.isPartial = !this.#isVerbose || this.#crash !== null || this.#running.size > 0;
    if (hasFailed && batch.seen.failed === 0) {
      batch.explain(batch.add([name], name, "failed"), buildError ?? this.#crash ?? "");
    }
    batch.summary = batch.seen;
    batch.end(name);
    batch.stream.batches.delete(batch);
  }
}

function fieldsOf(line: string): Readonly<Record<string, string | undefined>> {
  try {
    const fields = Object.entries(JSON.parse(line) as object);
    return Object.fromEntries(fields.filter(([, value]) => typeof value === "string"));
  } catch {
    return {};
  }
}

export const readGo: Reader = (stream) => {
  /** Packages take turns in JSON. In text each is named only at its end, and until then is under "". */
  const packages = new Map<string, Package>();
  const buildErrors = new Map<string, string>();
  let building: string | undefined;

  function open(name: string): Package {
    const found = packages.get(name) ?? new Package(stream);
    packages.set(name, found);
    return found;
  }

  function end(key: string, name: string, hasFailed: boolean): void {
    open(key).end(name, hasFailed, buildErrors.get(name));
    packages.delete(key);
    buildErrors.delete(name);
  }

  function readBuild(line: string): void {
    if (line.startsWith("# ")) building = line.split(" ", 2)[1]?.replace(/_test$/, "");
    else if (building !== undefined && /^\S+\.go:\d/.test(line) && buildErrors.size < MAX_PACKAGES) {
      buildErrors.set(building, extended(buildErrors.get(building) ?? null, line));
    }
  }

  function readEvent(line: string): void {
    const { Action: action = "", Package: name, Test: test, Output: output = "" } = fieldsOf(line);
    const status = Object.hasOwn(STATUSES, action) ? STATUSES[action] : undefined;
    if (action === "build-output") readBuild(output.trimEnd());
    if (name === undefined || (packages.size >= MAX_PACKAGES && !packages.has(name))) return;
    if (test !== undefined && action === "run") open(name).start(test);
    else if (test !== undefined && status !== undefined) open(name).result(test, status);
    else if (status === "passed" || status === "failed") end(name, name, status === "failed");
    else if (action === "output" && !/^(?: *--- |=== |(?:ok {2}|FAIL)\t)/.test(output)) {
      packages.get(name)?.resume(test ?? "");
      packages.get(name)?.print(output.trimEnd());
    }
  }

  return (line) => {
    if (/^\{"(?:Time|Action|ImportPath)":/.test(line)) return readEvent(line);
    const [, event, running] = /^=== (RUN|CONT|NAME|PAUSE) +(\S+)$/.exec(line) ?? [];
    const [, outcome = "", test] = /--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$/.exec(line) ?? [];
    const [, verdict, name] = VERDICT.exec(line) ?? [];
    if (running !== undefined) open("")[event === "RUN" ? "start" : "resume"](running);
    else if (test !== undefined) open("").result(test, STATUSES[outcome.toLowerCase()] ?? "failed");
    else if (name !== undefined) end("", name, verdict === "FAIL");
    else {
      readBuild(line);
      (line.startsWith("panic: ") ? open("") : packages.get(""))?.print(line);
    }
  };
};
