import fc from "fast-check";
import { expect, test } from "vitest";
import { changesBetween } from "../projections/graph/changes.js";
import { edgeKey } from "../projections/graph/model.js";
import { emptyPart, fileGraphs, keyIn } from "../projections/graph/state.js";
import { fold } from "../projections/index.js";
import { Extractor } from "../src/extract/extractor.js";
import { sourcesOf } from "../test/graph/support.js";

// Each file has a few versions that bear on the others, and null is its absence.
const VERSIONS = {
  "names.ts": [
    'export const NAME = "one", BASE = "/a";',
    'export const NAME = "two", BASE = "/b";',
    "export const",
  ],
  "names/index.ts": ['export const NAME = "three";'],
  "barrel.ts": ['export * from "./names";', 'export { BASE as NAME, NAME as BASE } from "./names";'],
  "helper.ts": [
    'export const add = (name = "own") => server.tool(name, () => process.env[name + "_KEY"]);',
    "export const add = () => {};",
  ],
  "relay.ts": ['import { add } from "./helper"; export const relay = (name) => add(name);'],
  "use.ts": [
    'import { add } from "./helper"; import { NAME } from "./barrel"; add(NAME);',
    'import { relay } from "@/relay"; relay("far");',
    "",
  ],
  "routes.ts": [
    'import { Router } from "express"; export default Router().get("/x", () => prisma.user.findMany());',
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
