import fc from "fast-check";
import { expect, test } from "vitest";
import { changesBetween } from "../projections/graph/changes.js";
import { edgeKey } from "../projections/graph/model.js";
import { emptyPart, fileGraphs, keyIn } from "../projections/graph/state.js";
import { fold } from "../projections/index.js";
import { Extractor } from "../src/features/graph/extract/extractor.js";
import { sourcesOf } from "../test/graph/support.js";

// Each file has a few versions that bear on the others, and null is its absence.
const VERSIONS = {
  "names.ts": [
    'export const NAME = "one", BASE = "/a";',
    'export const NAME = "two", BASE = "/b";',
    "export const",
    'const own = "one"; export const NAME = own; export const BASE = "/a";',
    '\nconst own = "two"; export const NAME = own; export const BASE = "/a";',
    'let own; export const NAME = own; export const BASE = "/a";',
    'let own; export const NAME = own; function set() { own = "late"; } export const BASE = "/a";',
    'module.exports = { NAME: "whole" };',
  ],
  "names/index.ts": ['export const NAME = "three";'],
  "barrel.ts": ['export * from "./names";', 'export { BASE as NAME, NAME as BASE } from "./names";'],
  "helper.ts": [
    'export const add = (name = "own") => server.tool(name, () => process.env[name + "_KEY"]);',
    '\n\nconst other = 1; export const add = (name = "own") => server.tool(name, () => process.env[name + "_KEY"]);',
    'const process = {}; export const add = (name = "own") => server.tool(name, () => process.env[name + "_KEY"]);',
    "export const add = () => {};",
  ],
  "relay.ts": ['import { add } from "./helper"; export const relay = (name) => add(name);'],
  "use.ts": [
    'import { add } from "./helper"; import { NAME } from "./barrel"; add(NAME);',
    'import { relay } from "@/relay"; relay("far");',
    'const { NAME } = require("./names"); server.tool(NAME, () => {});',
    'import * as made from "./made"; streamText({ tools: { kept: made.kept } });',
    'import * as made from "./made"; for (const name of Object.keys(made)) server.tool(name, () => {});',
    "",
  ],
  "routes.ts": [
    'import { Router } from "express"; export default Router().get("/x", () => prisma.user.findMany());',
    '\nimport { Router } from "express"; Router(); export default Router().get("/x", () => prisma.user.findMany());',
  ],
  "made.ts": [
    'import { tool } from "ai"; export const kept = tool({ execute() {} });',
    'import { tool } from "ai";\nexport const more = 1;\nexport const kept = tool({ execute() {} });',
  ],
  "app.ts": [
    'import express from "express"; import routes from "./routes"; import { BASE } from "./barrel"; express().use(BASE, routes);',
  ],
  "schema.prisma": ["model User {}", 'model User { @@map("people") }'],
  "tsconfig.json": ['{"compilerOptions": {"paths": {"@/relay": ["./helper"]}}}'],
};

const edit = fc.oneof(
  ...Object.entries(VERSIONS).map(([path, texts]) =>
    fc.tuple(fc.constant(path), fc.constantFrom(...texts, null)),
  ),
);
const start = () => Object.fromEntries(Object.entries(VERSIONS).map(([path, [text]]) => [path, text]));

test("after any edits, an extractor that has been kept sees what a new one sees", () => {
  fc.assert(
    fc.property(fc.array(fc.array(edit, { minLength: 1, maxLength: 2 }), { maxLength: 6 }), (rounds) => {
      const files = start();
      const kept = new Extractor();
      for (const edits of [[], ...rounds]) {
        for (const [path, text] of edits) {
          if (text === null) delete files[path];
          else files[path] = text;
        }
        expect(kept.extract(sourcesOf(files))).toEqual(new Extractor().extract(sourcesOf(files)));
      }
    }),
  );
});

test("an edit is followed only into the files that use what it changed", () => {
  const kept = new Extractor();
  const readAfter = (shared) => {
    let read = 0;
    const user = (name) => `import { ${name} } from "./shared"; ${name}();`;
    kept.extract(sourcesOf({ "shared.ts": shared, "a.ts": user("a"), "b.ts": user("b") }), () => read++);
    return read;
  };
  expect(readAfter("export const a = () => 1; export const b = () => 1;")).toBe(3);
  expect(readAfter("// Moved\nexport const a = () => 1; export const b = () => 1;")).toBe(1);
  expect(readAfter("export const a = () => 2; export const b = () => 1;")).toBe(2);
});

const id = fc.nat(300).map((number) => `tool:${number}`);
const line = fc.integer({ min: 1, max: 3 });
const part = fc.record({
  file: fc.constant("a.ts"),
  nodes: fc.uniqueArray(fc.record({ id, line, traits: fc.subarray(["acts"]) }), {
    selector: (node) => node.id,
    maxLength: 250,
    size: "max",
  }),
  edges: fc.uniqueArray(fc.record({ from: id, to: id, kind: fc.constant("calls"), line }), {
    selector: edgeKey,
    maxLength: 20,
  }),
  problem: fc.option(fc.constant("broken")),
});

test("the differences bring any recorded part to any other, and then there are none", () => {
  fc.assert(
    fc.property(fc.array(part, { maxLength: 3 }), (parts) => {
      const events = [];
      const recorded = () => fold(fileGraphs, events).get(keyIn("g", "a.ts")) ?? emptyPart("a.ts");
      for (const next of parts) {
        events.push(...changesBetween("g", recorded(), next).map(({ event }) => event));
        const lines = ({ nodes, edges, problem }) => [
          problem,
          ...[...nodes, ...edges].map((item) => JSON.stringify(item)).sort(),
        ];
        expect(lines(recorded())).toEqual(lines(next));
        expect(changesBetween("g", recorded(), next)).toEqual([]);
      }
    }),
  );
});
