import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { describe, expect, it } from "vitest";
import { readJUnit, TestOutputReader } from "../../projections/evidence/results/reader.js";
import { PACKAGE_ROOT, Project } from "../support/scratch.js";
import { CARGO, GO, JEST, MOCHA, NODE, PYTEST, TAPE, VITEST } from "./projects.js";

const RUNNERS = join(PACKAGE_ROOT, "test/runners/node_modules");
const ENVIRONMENT = {
  PATH: [join(RUNNERS, ".bin"), join(PACKAGE_ROOT, "node_modules/.bin"), process.env.PATH].join(":"),
  HOME: process.env.HOME,
  TMPDIR: process.env.CAIRN_TEST_ROOT,
  NODE_PATH: RUNNERS,
  LANG: "C.UTF-8",
  GOPROXY: "off",
  CARGO_NET_OFFLINE: "true",
  // rustup looks for its toolchains in the home folder, and the tests have a scratch one.
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(userInfo().homedir, ".rustup"),
};

const shell = (command, cwd) =>
  spawnSync("sh", ["-c", `exec 2>&1; ${command}`], { cwd, env: ENVIRONMENT, encoding: "utf8" });

/** Tests that need a runner are skipped without it, except where that would hide a gap. */
const lacks = (probe) => process.env.CAIRN_TEST_NO_SKIPS === undefined && shell(probe).status !== 0;

function run(files, command) {
  const { stdout } = shell(command, new Project().write(files).root);
  const reader = new TestOutputReader();
  for (const line of stripVTControlCharacters(stdout).split("\n")) reader.line(line);
  const result = reader.finish();
  expect(result, stdout).not.toBeNull();
  return result;
}

const counts = ({ passed, failed, skipped }) => [passed, failed, skipped];
const named = (result, status) =>
  result.tests
    .filter((test) => test.status === status)
    .map(({ name }) => name)
    .sort();
const find = (result, name) => result.tests.find((test) => test.name.endsWith(name));

function expectMath(result, isComplete) {
  expect(result.isComplete).toBe(isComplete);
  expect(find(result, "divides")).toMatchObject({ name: "math > deep > divides", status: "failed" });
  expect(find(result, "divides").message).toMatch(/7.*8|8.*7/s);
  expect(find(result, "divides").message).not.toMatch(/math(\.test)?\.js|\|/);
  if (!isComplete) return;
  expect(named(result, "passed")).toEqual(["alone", "math > adds", "math > deep > rounds #1 & <up>"]);
  expect(named(result, "skipped")).toEqual(["math > later", "math > some day"]);
}

describe("node:test", () => {
  it.each(["", "--test-reporter=tap", "--test-reporter=spec", "--test-reporter=junit"])(
    "node --test %s",
    (flag) => {
      const result = run(NODE, `node --test ${flag}`);
      expect(counts(result)).toEqual([3, 2, 2]);
      expectMath(result, true);
      expect(find(result, "broken.test.js").status).toBe("failed");
    },
  );
});

describe("Vitest", () => {
  it.each([
    ["vitest run", false],
    ["CI=true vitest run", false],
    ["vitest run --reporter=verbose", true],
    ["CI=true vitest run --reporter=verbose", true],
    ["vitest run --reporter=default --reporter=junit", true],
  ])("%s", (command, isComplete) => {
    const result = run(VITEST, command);
    expect(counts(result)).toEqual([3, 2, 2]);
    expectMath(result, isComplete);
    expect(find(result, "divides").file).toBe("math.test.js");
    expect(find(result, "broken.test.js").message).toContain("cannot load");
  });
});

describe.skipIf(lacks("jest --version"))("Jest", () => {
  it.each([
    ["jest", false],
    ["CI=true jest", false],
    ["jest --verbose", true],
    ["jest --verbose --colors", true],
  ])("%s", (command, isComplete) => {
    const result = run(JEST, command);
    expect(counts(result)).toEqual([3, 2, 2]);
    expectMath(result, isComplete);
    expect(find(result, "divides").file).toBe("math.test.js");
    expect(find(result, "broken.test.js").message).toBe("cannot load");
  });
});

describe.skipIf(lacks("mocha --version"))("Mocha", () => {
  it.each([
    ["mocha", true],
    ["CI=true mocha", true],
    ["mocha --reporter dot", false],
  ])("%s", (command, isComplete) => {
    const result = run(MOCHA, command);
    expect(counts(result)).toEqual([3, 1, 2]);
    expectMath(result, isComplete);
  });

  it("adds up runners in a row", () => {
    const spec = "node --test --test-reporter=spec math.test.js";
    const result = run({ ...MOCHA, ...NODE }, `echo "✔ lint"; ${spec}; mocha; mocha; ${spec}`);
    expect(counts(result)).toEqual([12, 4, 8]);
    expect(result.isComplete).toBe(true);
  });
});

it.skipIf(lacks("command -v tape"))("reads tape", () => {
  const result = run(TAPE, "node test.js");
  expect(counts(result)).toEqual([1, 1, 2]);
  expect(result.tests[0]).toMatchObject({ name: "math > divides", message: "expected: 8\nactual: 7" });
});

describe.skipIf(lacks("pytest --version"))("pytest", () => {
  it.each([
    "pytest",
    "CI=true pytest",
    "pytest -q",
    "pytest -v",
    "pytest -s",
    "pytest -rs",
    "pytest --tb=no",
  ])("%s", (command) => {
    const result = run(PYTEST, `${command} -k "not slow"`);
    expect(counts(result)).toEqual([1, 3, 3]);
    expect(named(result, "failed")).toEqual(["TestDeep > test_divides", "test_rounds[a - b]", "test_stores"]);
    expect(find(result, "test_divides").message).toBe("assert 7 == 8");
    expect(find(result, "test_stores").message).toBe("RuntimeError: no database");
  });

  it("names every test with -v", () => {
    const result = run(PYTEST, "pytest -v");
    expect(result.isComplete).toBe(true);
    expect(find(result, "test_adds")).toMatchObject({ file: "test_math.py", status: "passed" });
  });

  it("counts a file that fails to load, in each of several runs", () => {
    const files = { ...PYTEST, "test_broken.py": "import missing" };
    const result = run(files, "pytest -q test_math.py; pytest -q; pytest -q test_math.py");
    expect(counts(result)).toEqual([4, 7, 4]);
    expect(find(result, "test_broken.py").message).toContain("No module named 'missing'");
  });

  it("reads its report file", () => {
    const { root } = new Project().write(PYTEST);
    shell("pytest --junitxml=report.xml", root);
    const result = readJUnit(readFileSync(join(root, "report.xml"), "utf8"));
    expect(counts(result)).toEqual([2, 3, 2]);
    expect(find(result, "test_divides").message).toBe("assert 7 == 8");
  });
});

describe.skipIf(lacks("go version"))("go test", () => {
  it.each([
    ["", [0, 4, 0]],
    ["-v", [3, 4, 1]],
    ["-json", [3, 4, 1]],
  ])("go test %s", { timeout: 180_000 }, (flag, expected) => {
    const result = run(GO, `go test ${flag} ./...`);
    expect(counts(result)).toEqual(expected);
    expect(result.isComplete).toBe(false);
    expect(find(result, "TestDeep > divides")).toMatchObject({
      file: "example.com/m/math",
      message: expect.stringMatching(/^math_test.go:\d+: got 7, want 8$/),
    });
    expect(find(result, "m/broken").message).toContain("undefined: missing");
    expect(find(result, "TestPanics").message).toContain("panic: no database");
    expect(find(result, "TestPanics").message).not.toContain("goroutine");
  });

  it("is complete only when it names the tests that pass", () => {
    expect(run(GO, "go test ./fine")).toMatchObject({ passed: 0, failed: 0, isComplete: false });
    expect(run(GO, "go test -v ./fine ./math ./bare")).toMatchObject({ passed: 3, isComplete: true });
  });
});

describe.skipIf(lacks("cargo --version"))("cargo test", () => {
  it.each([
    ["", true],
    ["-q", false],
  ])("cargo test %s", (flag, isComplete) => {
    const result = run(CARGO, `cargo test --no-fail-fast ${flag}`);
    expect(counts(result)).toEqual([4, 1, 1]);
    expect(result.isComplete).toBe(isComplete);
    expect(find(result, "math > divides").message).toMatch(/^assertion.*\nleft: `?7`?,?\nright: `?8`?$/);
    if (!isComplete) return;
    expect(named(result, "passed")).toEqual(["alone", "math > adds", "math > panics", "one"]);
    expect(find(result, "alone").file).toBe("tests/whole.rs");
  });
});
