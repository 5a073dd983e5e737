// The built SDK under Bun and Deno.

import { spawnSync } from "node:child_process";
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT, Project } from "../support/scratch.js";

const PROGRAMS = join(PACKAGE_ROOT, "test/runners/node_modules/.bin");
const lacksThem = !existsSync(join(PROGRAMS, "bun")) && process.env.CAIRN_TEST_NO_SKIPS === undefined;

const PROGRAM = `import { defineEvent, defineProjection, openLedger } from "cairnlog";
const schema = { "~standard": { validate: (value) => ({ value }) } };
const Said = defineEvent({ type: "said", schema });
const count = defineProjection({ name: "count", events: [Said], initial: 0, evolve: (count) => count + 1 });
const ledger = await openLedger({ events: [Said] });
await Promise.all(Array.from({ length: 50 }, () => ledger.append([{ type: "said", data: { text: "é".repeat(1000) } }])));
await ledger.workflow.start({ goal: "Go", plan: "- build" });
await ledger.phase.start({ id: "build" });
await ledger.check({ name: "test", command: ["git", "status"] });
await ledger.phase.commit({ id: "build", summary: "Built" });
await ledger.erase({ id: (await ledger.note({ text: "private" })).id, reason: "Asked" });
await ledger.audit.checkpoint({ out: "../signed" });
console.log(await ledger.project(count), await ledger.step("one", () => 1), (await ledger.verify()).ok);
await ledger.close();`;

test.skipIf(lacksThem).each([
  ["bun", ["--no-install"]],
  ["deno", ["run", "--allow-all", "--cached-only"]],
])("%s runs the daily loop, and Node verifies what it wrote and signed", (runtime, flags) => {
  const project = new Project().at("project").write({
    "package.json": { type: "module", dependencies: { cairnlog: "*" } },
    "main.js": PROGRAM,
    "node_modules/.gitignore": "*",
  });
  project.git("init", "-q");
  symlinkSync(PACKAGE_ROOT, join(project.root, "node_modules/cairnlog"));
  const { stdout, stderr } = spawnSync(join(PROGRAMS, runtime), [...flags, "main.js"], {
    cwd: project.root,
    encoding: "utf8",
    env: { ...process.env, NO_COLOR: "1", DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1" },
  });
  expect({ stdout, stderr }).toEqual({ stdout: "50 1 true\n", stderr: "" });
  expect(project.json("verify", "--checkpoint", "../signed")).toMatchObject({ ok: true, erased: 1 });
  expect(project.json("status").workflow.phases).toMatchObject([{ closing: { verdict: "verified" } }]);
});
