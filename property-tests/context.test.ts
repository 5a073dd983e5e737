import fc from "fast-check";
import { expect, test } from "vitest";
import { overlap, stemOf, within } from "../projections/shared/paths.js";
import { openLedger } from "../src/sdk/index.js";
import { memoryStore } from "../src/sdk/testing.js";
import { agentMemory, lines, MANIFESTS, SNIPARA, snitch } from "../test/peers/fixtures.js";
import { Project } from "../test/support/scratch.js";

const joined = (...steps) =>
  fc.array(fc.constantFrom(...steps), { minLength: 1, maxLength: 3 }).map((parts) => parts.join("/"));
const path = joined("a", "A", "ab", "[a]", "#a", "!a", "a b", "a.md");
const pattern = joined("a", "ab", "*", "**", "*.md", "a?");

test("a scope with no wildcard holds exactly its file or folder", () => {
  const property = fc.property(path, path, (scope, file) => {
    expect(within([scope])(file)).toBe(`${file}/`.startsWith(`${scope}/`));
  });
  fc.assert(property, { numRuns: 2000 });
});

test("two scopes that hold the same file overlap", () => {
  const property = fc.property(pattern, pattern, path, (one, other, file) => {
    if (within([one])(file) && within([other])(file))
      expect(overlap([stemOf(one)], [stemOf(other)])).toBe(true);
  });
  fc.assert(property, { numRuns: 2000 });
});

/** Puts `junk` in the place of every so many values. */
function damaged(files, every, junk) {
  let seen = 0;
  const damage = (value) =>
    JSON.parse(JSON.stringify(value), (_, inner) =>
      ++seen % every === 0 ? junk[seen % junk.length] : inner,
    );
  const records = (text) =>
    text.split("\n").flatMap((line) => (/^\{.*\}$/.test(line) ? [damage(JSON.parse(line))] : []));
  return Object.fromEntries(
    Object.entries(files).map(([name, content]) => [
      name,
      name.endsWith(".jsonl")
        ? lines(...records(content))
        : name.endsWith(".json")
          ? JSON.stringify(damage(content))
          : content,
    ]),
  );
}

test.each([
  ["snipara", { ...SNIPARA, ...MANIFESTS }],
  ["agentMemory", agentMemory()],
  ["snitch", snitch("typescript")],
])("an import of %s takes any JSON in any place, and takes it once", async (peer, files) => {
  const junk = fc.array(
    fc.constantFrom(null, "", " ", "\0", "\ud800", -1, 1.5, true, [], [null], {}, [{}], "passed:"),
    { minLength: 1 },
  );
  const property = fc.asyncProperty(fc.integer({ min: 2, max: 23 }), junk, async (every, values) => {
    const ledger = await openLedger({
      cwd: new Project().write(damaged(files, every, values)).root,
      store: memoryStore(),
    });
    const { appended } = await ledger.import[peer]();
    expect([(await ledger.import[peer]()).appended, (await ledger.log({ all: true })).events.length]).toEqual(
      [0, appended],
    );
    await ledger.resume();
    await ledger.close();
  });
  await fc.assert(property, { numRuns: 40 });
});
