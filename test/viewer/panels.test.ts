import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newSigningKey } from "../../src/engine/log/signed-note.js";
import { note, open } from "../support/ledgers.js";
import { Remote } from "../support/remote.js";
import { PACKAGE_ROOT, Project, scratchFolder } from "../support/scratch.js";
import { asked, observe } from "./story.js";
import { served } from "./support.js";

const lines = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join("\n");
const route = (name, body) => `app.post("/${name}", async (request, response) => { ${body} });`;
const APP = 'import express from "express";\nconst app = express();\n';

async function viewed(project = Project.repository()) {
  return { project, ledger: await open({ cwd: project.root }), ...(await served({ cwd: project.root })) };
}

test("a large graph is drawn with its edges, names only what changed, and lists all that a node uses", async () => {
  const routes = lines(330, (n) => route(`r${n}`, `response.json(process.env.V${n});`));
  const helpers = lines(60, (n) => `function read${n}() { return process.env.H${n}; }`);
  const big = route("big", `${lines(60, (n) => `read${n}();`)} await save();`);
  const save = 'function save() { return fetch("https://store.example.com", { method: "POST" }); }';
  const { project, ledger, ask } = await viewed(
    Project.repository({ "app.ts": [APP, routes, helpers, save, big].join("\n") }),
  );
  await ledger.graph.scan();
  expect((await ask("graph")).changes).toEqual([]);
  project.write({ "a.ts": APP + route("fresh", "response.json(process.env.V0);") });
  await ledger.graph.scan();

  const { sketch, changes } = await ask("graph");
  expect(changes).toEqual([["endpoint:POST:/fresh", "added"]]);
  expect(sketch.ids).toContain("endpoint:POST:/fresh");
  const drawnRoutes = sketch.ids.filter((id) => id.startsWith("endpoint:"));
  expect(new Set(sketch.arrows.map(({ from }) => from))).toEqual(new Set(drawnRoutes));
  expect([sketch.omitted > 0, sketch.ids.length + sketch.omitted]).toEqual([true, 332 + 330 + 60 + 1]);
  expect(await ask("nodes", { q: "post R32", limit: 3 })).toMatchObject({ total: 11, nodes: { length: 3 } });

  const around = await ask("graph", { node: "endpoint:POST:/big" });
  const write = expect.objectContaining({ kind: "writes", to: "external:store.example.com" });
  expect(around.sketch.arrows).toContainEqual(write);
  expect(around.node.uses).toContainEqual(write);
  expect(around.node.uses.filter(({ to }) => to.startsWith("env:"))).toHaveLength(60);
  expect((await ask("graph", { node: "tool:gone" })).missing).toBe("tool:gone");
});

test("a search says how much it has not read, and finds nothing that was erased", async () => {
  const { ledger, ask } = await viewed();
  const { id } = await ledger.note({ text: "A needle", risks: ["It is Sharp"] });
  await ledger.append(Array.from({ length: 2500 }, (_, n) => note(`Hay ${n}`)));
  expect(await ask("search", { q: "needle", limit: 1 })).toEqual({ rows: [], unsearched: 501 });
  expect(await ask("search", { q: "sharp NEEDLE" })).toMatchObject({
    rows: [{ id, excerpt: "It is Sharp" }],
    unsearched: 0,
  });
  expect(await ask("search", { q: "hay", limit: 2 })).toMatchObject({
    rows: [{ text: "Hay 2499" }, { text: "Hay 2498" }],
    unsearched: 2499,
  });
  for (const q of ["(.*)+", " "]) expect((await ask("search", { q })).rows).toEqual([]);
  await ledger.erase({ id, reason: "Private" });
  expect((await ask("search", { q: "needle" })).rows).toEqual([]);
});

test("gates of closed workflows and tasks need a person for a week, and a closed workflow's question blocks nothing", async () => {
  const { ledger, ask } = await viewed(
    Project.repository({
      "cairn.json": { checks: { test: ["git", "--version"] } },
      "a.test.js": 'test("adds", () => expect(1).toBe(1));\n',
    }),
  );
  await ledger.task.add({ id: "one", title: "One" });
  await ledger.task.claim({ id: "one" });
  await ledger.task.complete({ id: "one", summary: "Done", override: "No time" });
  await ledger.workflow.start({ goal: "First" });
  await ledger.note({ text: "Look at this", attention: "proof" });
  await ledger.decision.ask({ question: "Really?", blocking: true, expires: "1d" });
  await ledger.workflow.finish({ summary: "Done", override: "Nobody answered" });
  const inDays = (days) => ask("now", { at: new Date(Date.now() + days * 86_400_000).toISOString() });
  expect(await inDays(0.5)).toMatchObject({
    gates: [{ reason: "Nobody answered" }, { task: "one", reason: "No time" }],
    messages: [{ text: "Look at this" }],
    questions: [{ blocksGate: false }],
  });
  expect(await inDays(8)).toMatchObject({ gates: [], messages: [], questions: [] });
});

test("a step of a live run is running, and unknown once the lease has passed", async () => {
  const { ledger, ask } = await viewed();
  const statusAt = async (query) => [
    (await ask("story", { session: "job", ...query })).story.lanes.map(({ status }) => status),
    (await ask("now", query)).stuck.map(({ state }) => state),
  ];
  await ledger.session.run("job", (run) =>
    run.step("deploy", async () => {
      expect(await statusAt({})).toEqual([["running"], []]);
      expect(await statusAt({ at: new Date(Date.now() + 3_600_000).toISOString() })).toEqual([
        ["unknown"],
        ["unknown"],
      ]);
    }),
  );
  expect(await statusAt({})).toEqual([["completed"], []]);
  expect(await ask("story", { session: "none" })).toEqual({ story: null });
});

test("a key that cairn.json does not list is untrusted, with the reason", async () => {
  const remote = new Remote({ "cairn.json": { trustedKeys: [newSigningKey("cairn").publicKey.text] } });
  const { ledger, ask } = await viewed(remote.clone());
  await ledger.note({ text: "Mine" });
  await ledger.sync();
  expect((await ask("integrity")).chains).toMatchObject([
    { isTrusted: false, signature: expect.stringContaining("not listed") },
  ]);
});

test("every panel answers for a ledger of the first format, with one odd event of every type", async () => {
  const dir = scratchFolder();
  cpSync(join(PACKAGE_ROOT, "test/fixtures/format-1/every-type"), dir, { recursive: true });
  const { ask } = await served({ cwd: new Project().root, dir });
  const { workflows } = await ask("workflow");
  const { rows } = await ask("history", { type: "check.ran" });
  const requests = [
    ...["now", "tasks", "knowledge", "graph", "sessions", "integrity"].map((name) => [name]),
    ["search", { q: "a" }],
    ...workflows.flatMap(({ id }) => ["workflow", "runs"].map((name) => [name, { workflow: id }])),
    ...rows.map(({ id }) => ["receipt", { id }]),
  ];
  expect(requests.length).toBeGreaterThan(9);
  for (const [name, query] of requests)
    expect([name, (await ask(name, query)).error]).toEqual([name, undefined]);
});

test("a session's story outlives the erasure of all its words", async () => {
  const { project, ask } = await viewed();
  const ledger = await open({ cwd: project.root, session: "one" });
  await observe(project, "tester", "one", asked("Private"));
  await ledger.workflow.start({ goal: "Private", plan: ["build"] });
  await ledger.check({ name: "test", command: ["git", "Private"] });
  await ledger.step("fetch", () => Promise.reject(new Error("Private"))).catch(() => {});
  await ledger.handoff({ summary: "Private", next: "Private" });
  const told = async () => [await ask("sessions"), await ask("story", { session: "one" })];
  expect(JSON.stringify(await told())).toContain("Private");
  for (const { id } of (await ask("search", { q: "private" })).rows)
    await ledger.erase({ id, reason: "Asked to" });
  const [sessions, { story }] = await told();
  expect(JSON.stringify([sessions, story])).not.toContain("Private");
  expect(story.scenes.map(({ kind }) => kind)).toEqual(expect.arrayContaining(["asked", "plan", "checked"]));
  expect(story).toMatchObject({ lanes: [{ status: "failed" }], ending: { label: "It handed off" } });
});
