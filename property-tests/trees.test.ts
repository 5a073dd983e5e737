import fc from "fast-check";
import { expect, test } from "vitest";
import { Tree } from "../src/platform/tree.js";

const path = fc.string({
  unit: fc.constantFrom("a", "b", "/", " ", "\t", "\n", "0"),
  minLength: 1,
  maxLength: 4,
});
// The first of these ids begins a piece of the listing.
const entry = fc.constantFrom("100644 001f", "100644 9c2e", "100755 9c2e", "120000 77ab");
const mapOf = (value) => fc.array(fc.tuple(path, value), { maxLength: 30 }).map((pairs) => new Map(pairs));

test("amending a listing gives the tree of the whole, and names just what was amended", () => {
  fc.assert(
    fc.property(mapOf(entry), mapOf(fc.option(entry)), (staged, amendments) => {
      const before = Tree.of(staged);
      const after = Tree.of(amendments, Buffer.concat(before.pieces()).toString("latin1"));
      const whole = [...new Map([...staged, ...amendments])].filter(([, kept]) => kept !== null);
      expect([...after.entries()]).toEqual(whole.sort(([one], [other]) => (one < other ? -1 : 1)));
      expect(after.fingerprint).toBe(Tree.of(new Map(whole)).fingerprint);
      const changed = [...amendments].filter(([name, now]) => now !== (staged.get(name) ?? null));
      expect(after.changesSince(before).map(({ path }) => path)).toEqual(
        changed.map(([name]) => name).sort(),
      );
    }),
  );
});
