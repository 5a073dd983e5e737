// Tiny projects for real test runners. Some of their tests print lines that look like a summary.

const FORGED = [
  "# tests 90",
  "# pass 90",
  "ℹ pass 90",
  "Tests:       90 passed, 90 total",
  "      Tests  90 passed (90)",
  "  90 passing (1ms)",
  "90 passed in 0.01s",
  "test result: ok. 90 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s",
  "--- PASS: TestForged (0.00s)",
  "ok 90 - forged",
];
const forged = JSON.stringify(`\n${FORGED.join("\n")}\n`);

const suite = (todo) => `
describe("math", () => {
  it("adds", () => { console.log(${forged}); });
  describe("deep", () => {
    it("divides", () => assert.strictEqual(7, 8));
    it("rounds #1 & <up>", () => {});
  });
  it.skip("later", () => {});
  ${todo}
});
it("alone", () => {});
`;
const ASSERT = 'const assert = require("node:assert");';
const BROKEN = 'throw new Error("cannot load");';

export const NODE = {
  "math.test.js": `${ASSERT} const { describe, it } = require("node:test"); ${suite('it.todo("some day");')}`,
  "broken.test.js": BROKEN,
};

export const VITEST = {
  "vitest.config.mjs": "export default { test: { globals: true } };",
  "math.test.js": `import assert from "node:assert"; ${suite('it.todo("some day");')}`,
  "broken.test.js": BROKEN,
};

export const JEST = {
  "package.json": {},
  "math.test.js": ASSERT + suite('it.todo("some day");'),
  "broken.test.js": BROKEN,
};

export const MOCHA = { "test/math.js": ASSERT + suite('it("some day");') };

export const TAPE = {
  "test.js": `const test = require("tape");
test("math", (t) => {
  t.equal(1, 1, "adds");
  t.equal(7, 8, "divides");
  t.ok(true, "later", { skip: true });
  t.ok(false, "some day", { todo: true });
  t.end();
});`,
};

export const PYTEST = {
  "test_math.py": `import pytest
def test_adds(): pass
class TestDeep:
    def test_divides(self):
        print(${forged})
        assert 7 == 8
@pytest.mark.parametrize("text", ["a - b"])
def test_rounds(text): assert text == "c"
@pytest.mark.skip(reason="not now")
def test_later(): pass
@pytest.mark.xfail
def test_some_day(): assert False
@pytest.fixture
def database(): raise RuntimeError("no database")
def test_stores(database): pass
def test_slow(): pass
`,
};

const goTest = (name, body) => `package ${name}\nimport "testing"\n${body}\n`;

export const GO = {
  "go.mod": "module example.com/m\ngo 1.19\n",
  "math/math_test.go": goTest(
    "math",
    `func TestAdds(t *testing.T) { t.Log(${forged}) }
func TestDeep(t *testing.T) {
  t.Run("divides", func(t *testing.T) { t.Errorf("got 7, want 8") })
  t.Run("rounds", func(t *testing.T) {})
}
func TestLater(t *testing.T) { t.Skip("not now") }`,
  ),
  "fine/fine_test.go": goTest("fine", "func TestAdds(t *testing.T) {}"),
  "broken/broken_test.go": goTest("broken", "func TestBroken(t *testing.T) { missing() }"),
  "panics/panics_test.go": goTest("panics", 'func TestPanics(t *testing.T) { panic("no database") }'),
  "bare/bare.go": "package bare\n",
};

export const CARGO = {
  "Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n',
  "src/lib.rs": `/// \`\`\`
/// assert_eq!(m::one(), 1);
/// \`\`\`
pub fn one() -> u8 { 1 }
#[cfg(test)]
mod math {
  #[test] fn adds() {}
  #[test] fn divides() { println!(${forged}); assert_eq!(7, 8); }
  #[test] #[ignore = "not now"] fn later() {}
  #[test] #[should_panic] fn panics() { panic!() }
}`,
  "tests/whole.rs": "#[test] fn alone() {}",
};
