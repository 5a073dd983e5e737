import { expect, test } from "vitest";
import { CacheLost, keyHash, pack, unpack } from "../../src/engine/replay/segment.js";

test("a packed value is lost if it is changed, or found in another place", () => {
  const packed = pack("rows#1", new Map([["a", 1]]));
  expect(unpack("rows#1", packed)).toEqual(new Map([["a", 1]]));
  expect(() => unpack("rows#2", packed)).toThrow(CacheLost);
  for (const index of packed.keys()) {
    const changed = packed.map((byte, at) => (at === index ? byte ^ 1 : byte));
    expect(() => unpack("rows#1", changed)).toThrow(CacheLost);
  }
});

test.each([
  ["counters", (index) => String(index)],
  ["a long shared prefix", (index) => `${"session/".repeat(20)}${index}`],
  ["a long shared suffix", (index) => `${index}${":step".repeat(20)}`],
  ["letters that differ only in their high bits", (index) => String.fromCharCode(index & 0xff00, index << 8)],
])("keys with %s spread over the buckets", (_, keyOf) => {
  const sizes = new Array(4096).fill(0);
  for (let index = 0; index < 8 * sizes.length; index++) sizes[keyHash(keyOf(index)) % sizes.length]++;
  expect(Math.max(...sizes)).toBeLessThan(30);
});
