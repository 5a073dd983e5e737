import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { combined, readJUnit, TestOutputReader } from "../../projections/evidence/results/reader.js";

function read(...parts) {
  const reader = new TestOutputReader();
  for (const line of parts.flat().flatMap((part) => part.split("\n"))) reader.line(line);
  return reader.finish();
}

const counts = ({ passed, failed, skipped }) => [passed, failed, skipped];
const names = ({ tests }) => tests.map(({ name }) => name);
const times = (count, line) => Array.from({ length: count }, (_, index) => line(index + 1));

const cargoSummary = (passed, failed = 0, filtered = 0) =>
  `test result: ok. ${passed} passed; ${failed} failed; 0 ignored; 0 measured; ${filtered} filtered out; finished in 0.00s`;
const vitestSummary = (tests) => ` Test Files  1 passed (1)\n      Tests  ${tests}`;

describe("unknown output", () => {
  it.each([
    "",
    "ok",
    "ok 1 - deployed",
    "1..3",
    "All 12 tests passed",
    "12 passed in 0.1s",
    "\n  12 passing (1ms)",
    "Tests:       12 passed, 12 total",
    "✔ built (12ms)\nℹ pass 12",
    "--- PASS: TestAdds (0.00s)",
    '{"Action":"deploy","Package":"shop"}',
    "running 3 tests",
    cargoSummary(12),
    vitestSummary("12 passed (12)"),
    '<testsuite name="cut"><testcase name="adds"/>',
  ])("is null: %j", (output) => expect(read(output)).toBeNull());
});

describe("TAP", () => {
  it("reads subtests, directives and escapes", () => {
    const run = read(`TAP version 14
1..3
# Subtest: cart
    ok 1 - adds \\# skip
    not ok 2 - pays
      ---
      message: "too little"
      notes: |
        ok 3 - quoted
      ...
    1..2
not ok 1 - cart
not ok 2 - refunds # todo later
ok`);
    expect(counts(run)).toEqual([2, 2, 1]);
    expect(names(run)).toEqual(["cart > pays", "cart", "cart > adds # skip", "refunds", ""]);
    expect(run).toMatchObject({ isComplete: true, tests: { 0: { message: "too little" } } });
  });

  it("adds up streams without a version, with the plan first or last", () => {
    expect(counts(read("1..1\nok 1 a\n1..2\nok 1 b\nnot ok 2 c"))).toEqual([2, 1, 0]);
    expect(counts(read("ok 1 a\n1..1\nok 1 b\nnot ok 2 c\n1..2"))).toEqual([2, 1, 0]);
  });

  it("is not complete when it stops short of its plan", () => {
    expect(read("TAP version 13\n1..3\nok 1 a\nBail out!")).toMatchObject({ passed: 1, isComplete: false });
  });
});

describe("text that a test prints", () => {
  it("gives way to the runner's own summary", () => {
    expect(read(" RUN  v4.0.0 /", vitestSummary("9 passed (9)"), vitestSummary("1 passed (1)")).passed).toBe(
      1,
    );
    expect(counts(read("running 1 test", cargoSummary(1), cargoSummary(0, 1)))).toEqual([0, 1, 0]);
  });

  it("may hold a whole pytest session", () => {
    const banner = "=== test session starts ===";
    const run = read(banner, "=== FAILURES ===", banner, "== 9 passed in 0.1s ==", "== 1 failed in 0.2s ==");
    expect(counts(run)).toEqual([0, 1, 0]);
  });

  it("is not taken for the name of a test", () => {
    const run = read("running 1 test\ntest forged ... ok\ntest adds ... ok", cargoSummary(1));
    expect(run).toMatchObject({ passed: 1, tests: [], isComplete: false });
  });
});

describe("several runs", () => {
  it("are told apart by the labels of packages that run at once", () => {
    const lines = [" RUN  v4.0.0 /", ...vitestSummary("2 passed (2)").split("\n")];
    const labels = ["@shop/web:test: ", "packages/api test: ", "[0] "];
    expect(read(lines.flatMap((line) => labels.map((label) => label + line))).passed).toBe(6);
  });

  it("are not complete when one of them crashed", () => {
    const run = read("running 1 test\ntest adds ... ok", cargoSummary(1), "running 2 tests\nSIGSEGV");
    expect(run).toMatchObject({ passed: 1, isComplete: false });
  });

  it("combine, with the failures first", () => {
    const runs = [read("running 1 test\ntest a ... ok", cargoSummary(1, 0, 2)), read("1..1\nnot ok 1 b")];
    expect(combined(runs)).toMatchObject({ runner: "cargo test, tap", passed: 1, failed: 1, skipped: 2 });
    expect(names(combined(runs))).toEqual(["b", "a"]);
    expect(combined([])).toBeNull();
  });
});

describe("JUnit XML", () => {
  const report = `<?xml version="1.0"?>
<testsuites tests="99">
  <!-- <testcase name="commented"/> -->
  <testsuite name="cart">
    <testcase classname="cart" name='a > b &amp; &#x63;' file="cart.py"/>
    <testcase
      name="pays"><error><![CDATA[expected <1>
  at pay (cart.js:1)]]></error>
      <system-out><![CDATA[<testcase name="printed"/>]]></system-out></testcase>
    <testcase name="refunds"><skipped/></testcase>
  </testsuite>
</testsuites>`;

  it("counts the test cases", () => {
    expect(readJUnit(report).tests).toEqual([
      { name: "cart > pays", file: null, status: "failed", message: "expected <1>" },
      { name: "cart > a > b & c", file: "cart.py", status: "passed", message: null },
      { name: "cart > refunds", file: null, status: "skipped", message: null },
    ]);
  });

  it("reads the same from output, and with a BOM and CRLF", () => {
    expect(read("building", report, "done")).toEqual(readJUnit(report));
    expect(readJUnit(`\ufeff${report.replaceAll("\n", "\r\n")}`)).toEqual(readJUnit(report));
  });

  it("is null for other XML, and for a report that was cut off", () => {
    expect(readJUnit("<project><testcase/></project>")).toBeNull();
    expect(readJUnit(report.slice(0, -5))).toBeNull();
  });
});

describe("limits", () => {
  it("keeps the counts and a late failure beyond 50,000 tests", () => {
    const run = read(
      "1..60001",
      times(60_000, (number) => `ok ${number} - t${number}`),
      "not ok 60001 - last",
    );
    expect(run).toMatchObject({ passed: 60_000, failed: 1, isComplete: false });
    expect([run.tests.length, run.tests[0].name]).toEqual([50_000, "last"]);
  });

  it("keeps 200 messages of 1,000 characters", () => {
    const run = read(
      "1..300",
      times(300, (number) => `not ok ${number}\n  ---\n  message: ${"x".repeat(3_000)}\n  ...`),
    );
    expect(run).toMatchObject({ failed: 300, isComplete: false });
    expect(run.tests.flatMap(({ message }) => message?.length ?? [])).toEqual(times(200, () => 1_000));
  });

  it("reads any mixture of runners' lines", () => {
    const words = [
      "ok 1",
      "1..1",
      "  ---",
      "✔ a (1ms)",
      "<testsuite>",
      "</testsuite>",
      "FAIL a.js",
      "  ● a",
      "",
    ];
    const line = fc.oneof(
      fc.constantFrom(...words, "=== RUN   T", "ok  \tm\t0.1s", "TAP version 13"),
      fc.string(),
    );
    fc.assert(
      fc.property(fc.array(line, { size: "large" }), (lines) => {
        const run = read(lines);
        if (run?.isComplete) expect(run.tests).toHaveLength(run.passed + run.failed + run.skipped);
      }),
    );
  });
});
