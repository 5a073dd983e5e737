// The code graph: one edit under `graph watch` against a full scan, and what a graph costs `status`.
// `node bench/graph.ts [FILES]`
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { atMost, listed, medians, row, SEED, scratchFolder } from "./measure.ts";

const CLI = join(import.meta.dirname, "../dist/bin/cairn.cjs");
const FILES = Number(process.argv[2] ?? 1000);
const FEATURES = Math.floor(FILES / 4);
const EDITS = 15;
const cwd = scratchFolder();

function write(path: string, text: string): void {
  fs.mkdirSync(dirname(join(cwd, path)), { recursive: true });
  fs.writeFileSync(join(cwd, path), text);
}

function lines(count: number, line: (index: number) => string): string {
  return Array.from({ length: count }, (_, index) => line(index)).join("\n");
}

function service(feature: number): string {
  const other = (feature * 31 + SEED) % FEATURES;
  return `import { request } from "../client.js";
import { rows } from "./store.js";
import { step0 as borrowed } from "../f${other}/service.js";
${lines(
  6,
  (step) => `export async function step${step}(input: { id: string }) {
  const found = await rows(input.id);
  const kept = found.filter((item) => item.size > ${step}).map(({ name }) => name.trim());
  if (kept.length === 0) return borrowed(input);
  return request(\`/f${feature}/\${input.id}\`, { method: "${feature % 20 === 0 ? "POST" : "GET"}" });
}`,
)}`;
}

function writeProject(): void {
  write("package.json", JSON.stringify({ scripts: { test: "vitest run" } }));
  write(
    "src/client.ts",
    `const BASE = "https://api.acme.example";
export function request(path, options) {
  return fetch(BASE + path, { ...options, key: process.env.API_KEY });
}`,
  );
  write(
    "src/app.ts",
    `import express from "express";\nconst app = express();\n${lines(FEATURES, (n) => `import f${n} from "./f${n}/routes.js";\napp.use("/f${n}", f${n});`)}`,
  );
  for (let feature = 0; feature < FEATURES; feature++) {
    write(`src/f${feature}/service.ts`, service(feature));
    write(
      `src/f${feature}/store.ts`,
      `import knex from "knex";\nconst db = knex({});\nexport const rows = (id: string) => db("t${feature}").where({ id });`,
    );
    write(
      `src/f${feature}/routes.ts`,
      `import { Router } from "express";\nimport * as service from "./service.js";\nexport default Router()\n${lines(3, (n) => `  .post("/s${n}", async (req, res) => res.json(await service.step${n}(req.body)))`)};`,
    );
    write(
      `src/f${feature}/service.test.ts`,
      `import * as service from "./service.js";\n${lines(4, (n) => `test("step ${n}", async () => expect(await service.step${n}({ id: "1" })).toBeDefined());`)}`,
    );
  }
  for (const args of [
    ["init", "-q"],
    ["add", "-A"],
    ["-c", "user.name=b", "-c", "user.email=b@example.com", "commit", "-qm", "start"],
  ])
    execFileSync("git", args, { cwd });
}

function timed(...args: readonly string[]): number {
  const began = performance.now();
  execFileSync(process.execPath, args, { cwd, stdio: "ignore" });
  return performance.now() - began;
}

interface Edit {
  pathOf(edit: number): string;
  /** Where a statement is put in. */
  readonly before: RegExp;
}

/** The median time from saving a file until the watch prints what it has recorded. */
async function editTimes(edits: Readonly<Record<string, Edit>>): Promise<Record<string, number>> {
  const watch = spawn(process.execPath, [CLI, "graph", "watch"], { cwd });
  const hears = async (text: string): Promise<void> => {
    while (!String(await once(watch.stdout, "data")).includes(text));
  };
  await hears("Watching.");
  const times: Record<string, number> = {};
  for (const [index, [name, { pathOf, before }]] of Object.entries(edits).entries()) {
    const taken: number[] = [];
    for (let edit = 0; edit < EDITS; edit++) {
      const path = pathOf(edit);
      const text = fs.readFileSync(join(cwd, path), "utf8");
      const began = performance.now();
      write(path, text.replace(before, `\nprocess.env.EDIT_${index}_${edit};$&`));
      await hears(`EDIT_${index}_${edit}`);
      taken.push(performance.now() - began);
    }
    times[name] = taken.sort((one, other) => one - other)[Math.floor(EDITS / 2)] as number;
  }
  watch.kill();
  await once(watch, "close");
  return times;
}

writeProject();
const scans = medians(3, {
  "first scan": () => timed(CLI, "graph", "scan", "--dir", scratchFolder()),
  "scan again": () => timed(CLI, "graph", "scan"),
  question: () => timed(CLI, "graph", "callers", "database:t0"),
});
row(`A repository of ${FILES} files`, listed(scans, " ms"));

const edits = await editTimes({
  "a service's function": {
    pathOf: (edit) => `src/f${(edit * 17 + SEED) % FEATURES}/service.ts`,
    before: /\n {2}const found/,
  },
  "the client that all services import": { pathOf: () => "src/client.ts", before: /\nexport/ },
  "the one function that all services call": { pathOf: () => "src/client.ts", before: /\n {2}return/ },
});
for (const [name, time] of Object.entries(edits))
  row(
    `Watch: an edit to ${name}`,
    listed({ "shown in": time }, " ms"),
    atMost(time / scans["first scan"], 0.1, "a first scan"),
  );

const bare = scratchFolder();
timed(CLI, "note", "No graph here", "--dir", bare);
const starts = medians(9, {
  "node -e 0": () => timed("-e", "0"),
  "without a graph": () => timed(CLI, "status", "--dir", bare),
  "with one": () => timed(CLI, "status"),
});
row(
  "`status`, with changed files",
  listed(starts, " ms"),
  atMost(starts["with one"] / starts["node -e 0"], 4, "`node -e 0`"),
);
