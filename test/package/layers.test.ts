import { readdirSync, readFileSync } from "node:fs";
import { join, posix, relative } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { BUILT_IN_PROJECTIONS } from "../../generated/projections.js";
import { FEATURES } from "../../src/features.js";
import { withSlashes } from "../../src/platform/paths.js";
import { filesUnder, PACKAGE_ROOT } from "../support/scratch.js";

/** Imports point down this list, never up. `projections/` is the catalog and the features' folders. */
const LAYERS = [
  ...["src/cli/", "src/mcp/", "src/viewer/", "src/adapters/", "src/sdk/", "src/features.", "src/features/"],
  ...[
    "src/operation/",
    "projections/",
    "src/platform/",
    "projections/shared/",
    "src/engine/",
    "projections/kernel/",
  ],
];

const sources = ["src", "projections"]
  .flatMap((folder) => filesUnder(join(PACKAGE_ROOT, folder)))
  .map((path) => ({ file: withSlashes(relative(PACKAGE_ROOT, path)), text: readFileSync(path, "utf8") }));

const imports = sources.flatMap(({ file, text }) =>
  ts.preProcessFile(text).importedFiles.map(({ fileName }) => ({
    file,
    target: fileName.startsWith(".") ? posix.join(file, "..", fileName) : fileName,
  })),
);

const layerOf = (path) => {
  const [closest] = LAYERS.filter((layer) => path.startsWith(layer)).sort(
    (one, other) => other.length - one.length,
  );
  return LAYERS.indexOf(closest);
};
const featureOf = (path) => /^(?:src\/features|projections)\/(?!kernel|shared)(\w+)\//.exec(path)?.[1];
const filesWith = (pattern) => sources.filter(({ text }) => pattern.test(text)).map(({ file }) => file);

/** Those that can never be put after all that they use. */
function inCycles(features) {
  const free = features.filter(({ uses }) => !features.some(({ name }) => uses.includes(name)));
  return free.length === 0
    ? features.map(({ name }) => name)
    : inCycles(features.filter((one) => !free.includes(one)));
}

test("imports point down", () => {
  expect(imports.length).toBeGreaterThan(1000);
  expect(sources.filter(({ file }) => layerOf(file) === -1)).toEqual([]);
  expect(
    imports.filter(({ file, target }) => layerOf(target) !== -1 && layerOf(target) < layerOf(file)),
  ).toEqual([]);
  expect(
    imports.filter(({ file, target }) => file.startsWith("projections/") && target.startsWith("src/")),
  ).toEqual([]);
});

test("the engine and the kernel use no Effect", () => {
  expect(
    imports.filter(
      ({ file, target }) => /^(?:src\/engine|projections\/kernel)\//.test(file) && /^effect\b/.test(target),
    ),
  ).toEqual([]);
});

test("every folder of a feature is on the one list", () => {
  const names = FEATURES.map(({ name }) => name);
  expect(readdirSync(join(PACKAGE_ROOT, "src/features")).sort()).toEqual(names.toSorted());
  expect(sources.filter(({ file }) => !names.includes(featureOf(file) ?? names[0]))).toEqual([]);
});

test.each(FEATURES)(
  "$name imports exactly the features that it declares, in both trees",
  ({ name, uses }) => {
    const imported = imports
      .filter(({ file }) => featureOf(file) === name)
      .map(({ target }) => featureOf(target) ?? name);
    expect([...new Set(imported)].filter((other) => other !== name).sort()).toEqual(uses.toSorted());
  },
);

test("the features form no cycle", () => {
  expect(inCycles(FEATURES)).toEqual([]);
  const circular = FEATURES.map((one) => (one.name === "evidence" ? { ...one, uses: ["workflow"] } : one));
  expect(inCycles(circular)).toContain("evidence");
});

test("a feature.ts loads nothing until it is asked to", () => {
  for (const { text } of sources.filter(({ file }) => file.endsWith("/feature.ts") && featureOf(file)))
    expect(text.match(/ from "[^"]+"/g)).toEqual([' from "../../operation/feature.js"']);
});

test("the build finds every built-in projection, and gives it a revision", () => {
  const names = sources
    .filter(({ file }) => featureOf(file))
    .flatMap(({ text }) => text.match(/(?<=")cairn\.(?!js(?:on)?")[\w.-]*\w(?=")/g) ?? []);
  expect(BUILT_IN_PROJECTIONS.map(({ name }) => name).sort()).toEqual(names.sort());
  expect(BUILT_IN_PROJECTIONS.filter(({ revision, version }) => !revision || version)).toEqual([]);
});

test("projections are pure, and fp-ts stays among them", () => {
  const isPure = (file) => file.startsWith("projections/");
  expect(imports.filter(({ file, target }) => target.startsWith(isPure(file) ? "node:" : "fp-ts"))).toEqual(
    [],
  );
  const impure =
    /\b(?:Date\.now|new Date\(\)|Math\.random|process\.\w+[.(]\w+\b(?!`)|Buffer\.|localeCompare|toLocale)/;
  expect(filesWith(impure).filter(isPure)).toEqual([]);
});

test.each([
  ["starts programs", /import (?!type)[^;]*"node:child_process"/, ["src/platform/process.ts"]],
  ["sends requests", /(?<![\w.])fetch\(\w+,/, ["src/platform/http.ts"]],
  [
    "matches paths",
    /from "(?:ignore|picomatch)"/,
    ["src/platform/plain-tree.ts", "projections/shared/paths.ts"],
  ],
  ["makes generators into effects", /Effect\.fnUntraced/, ["src/operation/context.ts"]],
])("one place %s", (_, pattern, files) => {
  // The viewer's page and OpenCode's plug-in run in other programs.
  const isElsewhere = (file) => /viewer\/page|opencode-plugin/.test(file);
  expect(
    filesWith(pattern)
      .filter((file) => !isElsewhere(file))
      .sort(),
  ).toEqual(files.sort());
});

test("the engine reads the clock only from its host", () => {
  const writers = filesWith(/Date\.now|new Date\(\)|performance\.now|Math\.random/).filter((file) =>
    /^src\/engine\/(?!stores\/postgres)/.test(file),
  );
  expect(writers).toEqual(["src/engine/host.ts"]);
});
