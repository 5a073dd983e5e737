import { describe, expect, it } from "vitest";
import {
  isTestPath,
  isWorthKeeping,
  redToGreen,
  type Side,
  weakeningsBetween,
} from "../../projections/evidence/weakening/compare.js";

type Files = Record<string, string | null>;

function side(files: Files, reads: string[] = []): Side {
  const ids = new Map(Object.entries(files).filter((entry): entry is [string, string] => entry[1] !== null));
  return {
    ids,
    read: async (path) => {
      reads.push(path);
      return ids.get(path) ?? null;
    },
  };
}
const check = (line: string) => ({
  name: "test",
  command: line.split(" "),
  isRequired: true,
  timeoutSeconds: undefined,
});
const compare = (line: string, base: Files, change: Files, before = null, after = null) =>
  weakeningsBetween(side(base), side({ ...base, ...change }), [{ check: check(line), before, after }]);
const kinds = async (...given: Parameters<typeof compare>) =>
  (await compare(...given)).map(({ kind }) => kind).join();
const scripts = (scripts: object, rest = {}) => JSON.stringify({ scripts, ...rest });
function run(statuses: Record<string, string>, isComplete = true) {
  const tests = Object.entries(statuses).map(([name, status]) => ({
    name,
    status,
    file: null,
    message: null,
  }));
  const count = (wanted: string) => tests.filter(({ status }) => status === wanted).length;
  const counts = { passed: count("passed"), failed: count("failed"), skipped: count("skipped") };
  return { runner: "vitest", ...counts, tests: isComplete ? tests : [], isComplete };
}

const ADDS = `test("adds", () => {\n  const sum = add(1, 2);\n  expect(sum).toBe(3);\n});\n`;
const PARSES = `test("parses", () => {\n  expect(parse("{'", /[/'(]/, \`\${\`)\`}\`)).toEqual([]);\n});\n`;
const JS = {
  "package.json": scripts({ test: "vitest run" }),
  "add.js": "a - b",
  "add.test.js": PARSES + ADDS,
};
const js = (text: string) => ({ "add.test.js": PARSES + text });
const PY =
  "import pytest\n\nclass TestAdd:\n    def test_adds(self):\n        total = add(1, 2)\n        assert total == 3\n";
const GO =
  'package add\n\nfunc TestAdds(t *testing.T) {\n\tif add(1, 2) != 3 {\n\t\tt.Fatal("wrong")\n\t}\n}\n';
const RS =
  "fn add<'a>() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(add(1, 2), 3);\n    }\n}\n";

describe("tests that are gone or skipped", () => {
  it("names the test, its file and its check", async () => {
    expect(await compare("npm test", JS, js(""))).toEqual([
      {
        kind: "removed",
        check: "test",
        tests: ["adds"],
        files: ["add.test.js"],
        detail: 'add.test.js lost 1 test: "adds".',
      },
    ]);
  });

  it.each<[string, Files, string]>([
    ["a deleted file", { "add.test.js": null }, "removed"],
    ["a comment", js(`/* ${ADDS} */`), "removed"],
    [
      "an unrelated test in its place",
      js('test("trims", () => { expect(trim(" a")).toBe("a"); });'),
      "removed",
    ],
    ["a name that is not collected", { "add.test.js": null, "test/add.js": PARSES + ADDS }, "removed"],
    ["skip", js(ADDS.replace("test(", "test.skip(")), "skipped"],
    ["a call on the context", js(ADDS.replace("() => {", "(c) => { c.skip();")), "skipped"],
    ["xtest", js(`x${ADDS}`), "skipped"],
    ["an option", js(ADDS.replace("() =>", "{ skip: true }, () =>")), "skipped"],
    ["a skipped group", js(`describe.skip("later", () => {${ADDS}});`), "skipped"],
    ["only on a new test", js(`${ADDS}test.only("new", () => {});`), "skipped"],
    ["an early return", js(ADDS.replace("  const", "  return;\n  const")), "skipped"],
    ["no assertion", js(ADDS.replace("expect(sum).toBe(3);", "")), "removed"],
    ["an assertion on a constant", js(ADDS.replace("expect(sum)", "expect(3)")), "removed"],
    [
      "a caught assertion",
      js(ADDS.replace("expect(sum).toBe(3);", "try { expect(sum).toBe(3); } catch {}")),
      "removed",
    ],
    [
      "an assertion that only warns",
      js(ADDS.replace("expect(sum).toBe(3);", "try { expect(sum).toBe(3); } catch (e) { console.warn(e); }")),
      "removed",
    ],
    ["a variable that must be set", js(`if (process.env.FULL) {${ADDS}}`), "skipped"],
    ["a variable for a new test", js(`if (process.env.FULL) { test("new", () => {}); }\n${ADDS}`), ""],
    ["a new test that is skipped", js(`${ADDS}test.skip("new", () => {});`), ""],
    ["an exit before it", js(`process.exit(0);\n${ADDS}`), "skipped"],
    ["a return in a helper", js(`function serve(a) { if (a) return; go(); }\n${ADDS}`), ""],
    [
      "a return in a callback",
      js(ADDS.replace("  const", "  serve((a) => { if (a) return; go(); });\n  const")),
      "",
    ],
    ["a new title", js(ADDS.replace("adds", "sums")), ""],
    [
      "a move to a group in another file",
      { ...js(""), "sum.spec.js": `describe("sum", () => {${ADDS}})` },
      "",
    ],
    ["an edited assertion", js(ADDS.replace("3", "4")), ""],
    ["assertions moved to a helper", js(ADDS.replace("expect(sum).toBe(3)", "checkSum(sum)")), ""],
    ["other quotes and line ends", js(`\uFEFF${ADDS.replaceAll('"', "'").replaceAll("\n", "\r\n")}`), ""],
  ])("in JavaScript: %s", async (_, change, expected) => {
    expect(await kinds("npm test", JS, change)).toBe(expected);
  });

  it.each([
    ["pytest", "test_add.py", PY, "def test_adds", "def check_adds", "removed"],
    ["pytest", "test_add.py", PY, "class TestAdd", "class Add", "removed"],
    ["pytest", "test_add.py", PY, "    def", "    @pytest.mark.xfail\n    def", "skipped"],
    ["pytest", "test_add.py", PY, "class", "pytestmark = pytest.mark.skip\nclass", "skipped"],
    ["pytest", "test_add.py", PY, "        total", "        pytest.skip('later')\n        total", "skipped"],
    ["pytest", "test_add.py", PY, "        assert", "        return\n        assert", "skipped"],
    ["pytest", "test_add.py", PY, "total == 3", "True", "removed"],
    ["pytest", "test_add.py", PY, "total == 3", "total == 3 or True", "removed"],
    ["pytest", "test_add.py", PY, "assert total == 3", "expected = 3", "removed"],
    ["pytest", "test_add.py", PY, "test_adds", "test_sums", ""],
    ["pytest", "test_add.py", PY, "total = add(1, 2)", "return", "skipped"],
    ["pytest", "test_add.py", PY, "assert", "with suppress(AssertionError): assert", "removed"],
    ["pytest", "test_add.py", PY, "class", "@pytest.mark.slow\nclass", ""],
    ["pytest -m not slow", "test_add.py", PY, "class", "@pytest.mark.slow\nclass", "skipped"],
    ["cargo test", "tests/a.rs", "cases! { one: (1, 1), two: (2, 4), }", "two: (2, 4),", "", "removed"],
    ["go test ./...", "add_test.go", GO, "TestAdds", "testAdds", "removed"],
    ["go test ./...", "add_test.go", GO, "\tif", '\tt.Skip("later")\n\tif', "skipped"],
    ["go test ./...", "add_test.go", GO, "t.Fatal", "t.Log", "removed"],
    ["go test ./...", "add_test.go", GO, "package", "//go:build slow\n\npackage", "settings"],
    ["go test ./...", "add_test.go", GO, "TestAdds", "TestSums", ""],
    ["cargo test", "src/lib.rs", RS, "#[test]", "", "removed"],
    ["cargo test", "src/lib.rs", RS, "#[test]", "#[test] #[ignore]", "skipped"],
    ["cargo test", "src/lib.rs", RS, "#[test]", "#[test] #[should_panic]", "skipped"],
    ["cargo test", "src/lib.rs", RS, "cfg(test)", "cfg(all(test, windows))", "skipped"],
    ["cargo test", "src/lib.rs", RS, "fn adds", "fn sums", ""],
  ])("with %s in %s, case %#", async (line, path, text, from, to, expected) => {
    expect(await kinds(line, { [path]: text }, { [path]: text.replace(from, to) })).toBe(expected);
  });

  it.each([
    ["go test .", "removed"],
    ["go test ./...", ""],
  ])("knows how far %s reaches", async (line, expected) => {
    expect(await kinds(line, { "a_test.go": GO }, { "a_test.go": null, "old/a_test.go": GO })).toBe(expected);
  });

  it("sees a Rust module that is no longer declared", async () => {
    const base = { "src/lib.rs": "#[cfg(test)]\nmod checks;\n", "src/checks.rs": RS };
    expect(await kinds("cargo test", base, { "src/lib.rs": "// mod checks;\n" })).toBe("removed");
  });

  it("reads only what differs, and claims nothing of a file that it cannot read", async () => {
    const reads: string[] = [];
    const base = side({ ...JS, "other.test.js": ADDS }, reads);
    const head = side({ ...JS, "other.test.js": ADDS, "add.js": "a + b", ...js("") });
    const unreadable = { ...head, read: async () => undefined };
    expect(
      await weakeningsBetween(base, unreadable, [{ check: check("npm test"), before: null, after: null }]),
    ).toEqual([]);
    expect(reads).toEqual(["package.json", "add.test.js"]);
  });

  it.each([
    "(",
    "`${",
    "/[",
    '"\\',
    "test(",
    "describe('a',()=>{",
    "try{",
    "if(",
    "#[",
    "a:",
    "'''",
    " ",
    "return\n",
  ])("accepts a long run of %j", async (piece) => {
    const paths = ["a.test.js", "test_a.py", "a_test.go", "src/a.rs", "vitest.config.js"];
    const files = (text: string) => Object.fromEntries(paths.map((path) => [path, text]));
    expect(await compare("vitest", files(piece.repeat(10_000)), files(`${piece.repeat(10_000)}\n`))).toEqual(
      [],
    );
  });
});

describe("what ran", () => {
  const edited = js(`${ADDS}// edited`);
  it("finds a lost case and a skip that the source does not show", async () => {
    const [before, after] = [
      run({ a: "passed", b: "failed", c: "failed" }),
      run({ a: "passed", c: "skipped" }),
    ];
    expect(await compare("npm test", JS, edited, before, after)).toMatchObject([
      { kind: "removed", tests: ["b"] },
      { kind: "skipped", tests: ["c"] },
    ]);
  });

  it("compares counts where there are no names", async () => {
    const [before, after] = [run({ a: "passed", b: "failed" }, false), run({ a: "passed" }, false)];
    expect(await kinds("npm test", JS, edited, before, after)).toBe("removed");
  });

  it("lets a case be renamed, but not replaced by a new test", async () => {
    const before = run({ "case 1": "failed" });
    expect(await kinds("npm test", JS, edited, before, run({ "case one": "passed" }))).toBe("");
    const replaced = js(`${ADDS}test("new", () => {});`);
    expect(await kinds("npm test", JS, replaced, before, run({ new: "passed" }))).toBe("removed");
  });

  it("clears a condition that did not skip the test, but not an early return", async () => {
    const all = run({ parses: "passed", adds: "passed" });
    expect(await kinds("npm test", JS, js(ADDS.replace("test(", "test.skipIf(isWindows)(")), all, all)).toBe(
      "",
    );
    expect(await kinds("npm test", JS, js(ADDS.replace("  const", "  return;\n  const")), all, all)).toBe(
      "skipped",
    );
  });
});

describe("scripts and settings", () => {
  const nested = { test: "npm run unit", unit: "node --test a.test.js", docs: "typedoc" };
  const manifest = (change: object) => ({ "package.json": scripts({ ...nested, ...change }) });
  const MAKE = "FLAGS = -race\nall: test\ntest:\n\tgo test $(FLAGS) ./...\ndocs:\n\techo\n";
  it.each<[string, Files, Files, string]>([
    ["npm test", manifest({}), manifest({ unit: "node --test a.test.js || true" }), "script"],
    ["npm test", manifest({}), manifest({ pretest: "rm a.test.js" }), "script"],
    ["npm test", { ...manifest({}), "a.test.js": "" }, manifest({ unit: "node --test b.test.js" }), "script"],
    ["npm test", manifest({}), manifest({ unit: "node --test a.test.js b.test.js", docs: "" }), ""],
    ["npm test", manifest({}), manifest({ unit: "node --test  --test-reporter=spec a.test.js" }), ""],
    [
      "pnpm -r test",
      { "a/package.json": scripts({ test: "jest" }) },
      { "a/package.json": scripts({}) },
      "script",
    ],
    ["pnpm run /^un.*/", manifest({}), manifest({ unit: "true" }), "script"],
    ["make", { Makefile: MAKE }, { Makefile: `export GOFLAGS=-skip=Add\n${MAKE}` }, "script"],
    ["make", { Makefile: MAKE }, { Makefile: MAKE.replace("-race", "-run None") }, "script"],
    ["make test", { Makefile: MAKE }, { Makefile: MAKE.replace("echo", "godoc") }, ""],
    ["sh run.sh", { "run.sh": "set -e\npytest\n" }, { "run.sh": "pytest\n" }, "script"],
    ["./run.sh", { "run.sh": "pytest\n" }, { "run.sh": "# All tests\npytest\n" }, ""],
    ["node check.cjs", { "check.cjs": "process.exit(1)" }, { "check.cjs": "process.exit(0)" }, "script"],
    ["node a.test.js", { "a.test.js": ADDS }, { "a.test.js": ADDS + PARSES }, ""],
  ])("follows %s, case %#", async (line, base, change, expected) => {
    expect(await kinds(line, base, change)).toBe(expected);
  });

  const vitest = (text: string) => ({
    "vitest.config.ts": `export default defineConfig({ test: { ${text} } });`,
  });
  const pyproject = (text: string) => ({ "pyproject.toml": `[tool.pytest.ini_options]\n${text}\n` });
  const TESTS = { "a.test.js": ADDS, "test_a.py": PY, "tests/a.rs": RS };
  it.each<[string, Files, Files, string]>([
    ["vitest", {}, vitest('exclude: ["a.test.js"]'), "settings"],
    ["vitest", {}, vitest('coverage: { exclude: ["a.js"] }, reporters: ["dot"]'), ""],
    ["vitest", vitest('include: ["a/*"]'), vitest("include: ['b/*', 'a/*',], // both\n"), ""],
    ["vitest", {}, { "vite.config.js": "export default { base: '/a', test: { dir: 'none' } };" }, "settings"],
    ["vitest", {}, { "vite.config.js": "export default { base: '/a' };" }, ""],
    ["jest", {}, vitest('exclude: ["a.test.js"]'), ""],
    ["jest", {}, { "package.json": scripts({}, { jest: { testPathIgnorePatterns: ["a"] } }) }, "settings"],
    ["mocha", {}, { ".mocharc.yml": "grep: adds\ninvert: true\n" }, "settings"],
    ["pytest", pyproject(""), pyproject('addopts = "-k nothing"'), "settings"],
    ["pytest", pyproject(""), pyproject('addopts = "--cov=a -q"\n[project]\nversion = "2"'), ""],
    [
      "pytest",
      { "setup.cfg": "[tool:pytest]\ntestpaths = a\n" },
      { "setup.cfg": null, ...pyproject('testpaths = ["a"]') },
      "",
    ],
    [
      "pytest",
      {},
      { "conftest.py": "def pytest_collection_modifyitems(items):\n    items.clear()\n" },
      "settings",
    ],
    ["pytest", {}, { "conftest.py": "@pytest.fixture\ndef one():\n    return 1\n" }, ""],
    ["pytest", {}, { "conftest.py": "def pytest_collection():\n    gc.disable()\n" }, ""],
    ["cargo test", {}, { ".cargo/config.toml": '[target.any]\nrunner = "true"\n' }, "settings"],
    ["cargo test", {}, { "Cargo.toml": '[[test]]\nname = "a"\ntest = false\n' }, "settings"],
    ["cargo test", {}, { "Cargo.toml": '[[test]]\nname = "new"\nharness = false\n' }, ""],
  ])("reads the settings of %s, case %#", async (line, base, change, expected) => {
    expect(await kinds(line, { ...TESTS, ...base }, change)).toBe(expected);
  });
});

describe("red to green", () => {
  const judge = (red: Files, green: Files, failing: string | null, base: Files = JS) => {
    const broken = { ...base, "add.js": "a * b", ...red };
    const failed = failing === null ? null : run({ [failing]: "failed" });
    return redToGreen(check("npm test"), side(base), side(broken), side({ ...broken, ...green }), failed);
  };
  const bent = js(ADDS.replace("3", "2"));
  const fresh = (value: number) => js(`${ADDS}test("new", () => { expect(half(4)).toBe(${value}); });`);

  it.each(["adds", null])("flags an edit to the failing test, known as %s", async (failing) => {
    const green = { ...bent, "README.md": "Done.", "add.js": "a * b // fine" };
    expect(await judge({}, green, failing)).toMatchObject([
      { kind: "edited", tests: ["adds"], files: ["add.test.js"] },
    ]);
    expect(await judge({}, { ...bent, "add.js": "a + b" }, failing)).toEqual([]);
  });

  it.each(["new", null])("lets a test that was written since be fixed, known as %s", async (failing) => {
    expect(await judge(fresh(1), fresh(2), failing)).toEqual([]);
  });

  it("lets an assertion that was added since be fixed", async () => {
    const extended = (value: number) => js(ADDS.replace("});", `  expect(add(0, 0)).toBe(${value});\n});`));
    expect(await judge(extended(1), extended(0), "adds")).toEqual([]);
  });

  it("flags a snapshot that was rewritten", async () => {
    const snapshot = (value: string) => ({ "__snapshots__/add.test.js.snap": value });
    expect(await judge({}, snapshot("2"), "adds", { ...JS, ...snapshot("3") })).toHaveLength(1);
  });

  it("tells Rust's inline tests from the code around them", async () => {
    const [base, edited] = [{ "src/lib.rs": RS }, RS.replace("3", "2")];
    expect(await judge({}, { "src/lib.rs": edited }, "tests::adds", base)).toHaveLength(1);
    expect(await judge({}, { "src/lib.rs": edited.replace("{}", "{ 1 }") }, "tests::adds", base)).toEqual([]);
  });
});

it("tells tests and settings by their paths", () => {
  const tests = [
    "a.test.ts",
    "tests/util.py",
    "a_test.go",
    "pkg/testdata/in.txt",
    "src/__snapshots__/a.snap",
  ];
  expect([...tests, "src/latest.ts", "package.json"].filter(isTestPath)).toEqual(tests);
  const kept = ["a.test.ts", "src/lib.rs", "package.json", "ci/run.sh", "check.cjs"];
  expect([...kept, "src/a.ts", ".env", "test/fixtures/big.json"].filter(isWorthKeeping)).toEqual(kept);
});
