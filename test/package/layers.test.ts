import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { filesUnder, PACKAGE_ROOT } from "../support/scratch.js";

/** Imports point down this list, never up. */
const LAYERS = [
  "src/cli",
  "src/mcp",
  "src/viewer",
  "src/adapters",
  "src/sdk",
  "src/operations",
  "src/agents",
  "src/extract",
  "src/workspace",
  "src/replay",
  "src/stores",
  "src/log",
  "projections",
];

const sources = ["src", "projections"]
  .flatMap((folder) => filesUnder(join(PACKAGE_ROOT, folder)))
  .map((path) => ({
    file: relative(PACKAGE_ROOT, path),
    text: readFileSync(path, "utf8"),
  }));

const imports = sources.flatMap(({ file, text }) =>
  [...text.matchAll(/(?:from |import\()"([^"]+)"[;)]/g)].map(([, target]) => ({
    file,
    target: target.startsWith(".") ? join(dirname(file), target) : target,
  })),
);

const layerOf = (path) => LAYERS.findIndex((layer) => path.startsWith(`${layer}/`));

test("imports point down", () => {
  expect(imports.length).toBeGreaterThan(300);
  expect(sources.filter(({ file }) => layerOf(file) === -1)).toEqual([]);
  expect(
    imports.filter(({ file, target }) => layerOf(target) !== -1 && layerOf(target) < layerOf(file)),
  ).toEqual([]);
});

test("the log and the stores know no domain", () => {
  const lower = imports.filter(({ file }) => /^src\/(log|stores)\//.test(file));
  expect(lower.filter(({ target }) => /^projections\/(?!kernel)/.test(target))).toEqual([]);
});

test("projections are pure, and fp-ts stays among them", () => {
  const isPure = ({ file }) => file.startsWith("projections/");
  expect(imports.filter((entry) => entry.target.startsWith(isPure(entry) ? "node:" : "fp-ts"))).toEqual([]);
  const impure =
    /\b(?:Date\.now|new Date\(\)|Math\.random|process\.\w+[.(]\w+\b(?!`)|Buffer\.|localeCompare|toLocale)/;
  expect(
    sources.filter((source) => isPure(source) && impure.test(source.text)).map(({ file }) => file),
  ).toEqual([]);
});
