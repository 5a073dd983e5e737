import { describe, expect, test } from "vitest";
import { canonical, findNonJson } from "../../src/engine/log/json.js";
import { lacksPublicData, publicJson } from "../support/public-data.js";

const problemIn = (value) => findNonJson(value, { allowsLoneSurrogates: false });

test("keys sort by code unit, integer-like ones too", () => {
  expect(canonical({ b: 1.5, 2: true, 10: [1e3, -0] })).toBe('{"10":[1000,0],"2":true,"b":1.5}');
  expect(canonical({ a: [{ z: 1, y: undefined, x: 2 }] })).toBe('{"a":[{"x":2,"z":1}]}');
  expect(canonical(JSON.parse('{"z":1,"__proto__":2}'))).toBe('{"__proto__":2,"z":1}');
});

test.each([
  [{ a: Number.NaN }, ".a is NaN"],
  [{ a: [1, undefined] }, ".a[1] is undefined"],
  [{ a: { b: new Map() } }, ".a.b is a Map"],
  [{ a: new Date(0) }, ".a is a Date"],
  [{ a: 1n }, ".a is a bigint"],
  [{ toJSON() {} }, ".toJSON is a function"],
  [{ a: "\ud800" }, ".a holds a lone surrogate"],
  [{ "\ud800": 1 }, " has a key with a lone surrogate"],
])("names what JSON would change: %o", (value, problem) => {
  expect(problemIn(value)).toBe(problem);
});

test("a cycle is named, not followed", () => {
  const cycle = {};
  cycle.next = cycle;
  expect(problemIn(cycle)).toMatch(/^(\.next){8} is circular/);
});

describe.skipIf(lacksPublicData)("RFC 8785 vectors", () => {
  test("documents", () => {
    const vectors = publicJson("vectors/jcs.json");
    expect(vectors.map(({ inputText }) => canonical(JSON.parse(inputText)))).toEqual(
      vectors.map((v) => v.expectedText),
    );
  });

  test("numbers", () => {
    const vectors = publicJson("vectors/jcs-numbers.json");
    const encode = (number) => (problemIn(number) === null ? canonical(number) : null);
    const actual = vectors.map(({ ieee754Hex }) => encode(Buffer.from(ieee754Hex, "hex").readDoubleBE()));
    expect(actual).toEqual(vectors.map(({ expected }) => expected));
  });
});
