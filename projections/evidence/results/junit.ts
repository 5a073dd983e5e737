// JUnit XML, read piece by piece from one "<" to the next, so that no document is held. The test cases are
// counted, since the totals in a suite's attributes are often missing or wrong.

import { distinct } from "../../kernel/lists.js";
import { Batch, type Collector, type TestStatus } from "./collector.js";

const PIECE_LENGTH = 16_000;
const MAX_DEPTH = 100;
const ENTITIES: Readonly<Record<string, string>> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };
const TAG = /^(\/?)([\w:.-]+)([^>"']*(?:(?:"[^"]*"?|'[^']*'?)[^>"']*)*)>?/;

function decoded(text: string): string {
  return text.replace(/&(?:(lt|gt|amp|quot|apos)|#(\d{1,7}|x[\da-fA-F]{1,6}));/g, (all, name, number) => {
    const code = Number(`0${number}`);
    return ENTITIES[name] ?? (code <= 0x10ffff ? String.fromCodePoint(code) : all);
  });
}

function attributesOf(text: string): Map<string | undefined, string> {
  const pairs = text.matchAll(/\s([\w:.-]+)\s*=\s*(?:"([^"]*)"?|'([^']*)'?)/g);
  return new Map([...pairs].map(([, key, double, single]) => [key, decoded(double ?? single ?? "")]));
}

export class JUnitReader {
  readonly #batch: Batch;
  /** The names of the open suites, with "" for the list around them. */
  readonly #suites: string[] = [];
  #piece = "";
  /** What ends the open comment or CDATA section. */
  #terminator: string | null = null;
  #test: { path: string[]; file: string | null; status: TestStatus; message: string; body: string } | null =
    null;
  #isInFailure = false;

  constructor(collector: Collector) {
    this.#batch = new Batch({ collector, batches: new Set() }, "junit");
  }

  get isOpen(): boolean {
    return this.#suites.length > 0 || this.#piece.startsWith("testsuite");
  }

  write(text: string): void {
    text.split("<").forEach((part, index) => {
      if (index > 0 && this.#terminator === null) {
        this.#flush();
        this.#terminator = part.startsWith("![CDATA[") ? "]]>" : part.startsWith("!--") ? "-->" : null;
      } else if (index > 0 && this.#piece.length < PIECE_LENGTH) this.#piece += "<";
      if (this.#piece.length < PIECE_LENGTH) this.#piece += part.slice(0, PIECE_LENGTH);
      if (this.#terminator !== null && part.includes(this.#terminator)) this.#terminator = null;
    });
    if (/^(?:\/testsuites?\s*|testsuite[^>]*\/)>/.test(this.#piece)) this.#flush();
  }

  /** A report that was cut off does not count, and leaves the others incomplete. */
  end(): void {
    this.#batch.end();
  }

  #flush(): void {
    const piece = this.#piece;
    this.#piece = "";
    const [tag = "", slash, name, rest = ""] = TAG.exec(piece) ?? [];
    if (slash === "") this.#open(name, attributesOf(rest));
    if (slash === "/" || rest.endsWith("/")) this.#close(name);
    if (this.#test === null || !this.#isInFailure || this.#test.body.length >= PIECE_LENGTH) return;
    if (piece.startsWith("![CDATA[")) this.#test.body += piece.slice("![CDATA[".length).replace("]]>", "");
    else if (tag !== "") this.#test.body += decoded(piece.slice(tag.length));
  }

  #open(tag: string | undefined, attributes: Map<string | undefined, string>): void {
    const name = attributes.get("name") ?? "";
    if (tag === "testsuites" || tag === "testsuite") {
      this.#batch.hasBegun = true;
      if (this.#suites.length < MAX_DEPTH) this.#suites.push(tag === "testsuite" ? name : "");
    } else if (tag === "testcase" && this.#suites.length > 0) {
      // Vitest gives the file as the class, and node:test gives "test".
      const group = attributes.get("classname") ?? "";
      const file = attributes.get("file") ?? (/\.[cm]?[jt]sx?$/.test(group) ? group : null);
      const groups = [...this.#suites, group === "test" || group === name ? "" : group];
      const path = [...distinct(groups).filter((part) => part !== "" && part !== file), name];
      this.#test = { path, file, status: "passed", message: "", body: "" };
    } else if (this.#test !== null && (tag === "failure" || tag === "error")) {
      // node:test reports a todo that fails as both.
      if (this.#test.status === "passed") this.#test.status = "failed";
      this.#test.message ||= attributes.get("message") ?? "";
      this.#isInFailure = true;
    } else if (this.#test?.status === "passed" && tag === "skipped") this.#test.status = "skipped";
  }

  #close(tag: string | undefined): void {
    this.#isInFailure = false;
    if (tag === "testcase" && this.#test !== null) {
      const { path, file, status, message, body } = this.#test;
      const test = this.#batch.add(path, file, status);
      if (status === "failed") (message || body).split("\n").every((line) => this.#batch.explain(test, line));
      this.#test = null;
    } else if (tag === "testsuites" || tag === "testsuite") {
      if (this.#suites.pop() === undefined || this.#suites.length > 0) return;
      this.#batch.summary = this.#batch.seen;
      this.#batch.end();
    }
  }
}
