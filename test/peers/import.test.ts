import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { team } from "../decisions/support.js";
import { collect } from "../support/ledgers.js";
import { lacksPublicData } from "../support/public-data.js";
import { everythingUnder, PACKAGE_ROOT, Project } from "../support/scratch.js";
import { agentMemory, MANIFESTS, pack, SNIPARA, snitch, workflow } from "./fixtures.js";

const CHECKED = { "cairn.json": { checks: { test: "true" } } };
const DATA = process.env.CAIRN_TEST_DATA ?? join(PACKAGE_ROOT, "../shared/data");
const leftOut = (moved) => moved.leftOut.map(({ what, count }) => `${count} ${what}`).join("\n");
const statuses = async (ledger) => (await ledger.status()).workflow.phases.map(({ status }) => status);

test("Companion's work shows in the ordinary commands, once, and its folder is untouched", async () => {
  const { project, agent } = await team(SNIPARA);
  const before = everythingUnder(join(project.root, ".snipara"));
  const moved = await agent.import.snipara();
  expect(moved.appended).toBe((await agent.log({ all: true })).events.length);
  expect(moved.types).toMatchObject({
    "peer.reported": 3,
    "handoff.recorded": 2,
    "decision.recorded": 2,
    "pack.stored": 1,
  });
  expect(leftOut(moved)).toMatch(/2 activity\/timeline.jsonl: a line that is torn[\s\S]*producer-loop/);
  expect(await statuses(agent)).toEqual(["completed", "in_progress"]);
  expect((await agent.resume()).brief).toMatch(/Tell support/);
  expect((await agent.recall({ query: "lock after tries" })).hits[0].text).toContain("Lock after five tries");
  expect(project.ok("pack", "get", "latest")).toBe("the whole output\n");
  expect(project.json("import", "snipara", ".snipara").appended).toBe(0);
  expect(everythingUnder(join(project.root, ".snipara"))).toBe(before);
});

test("a line that is not UTF-8 is named, and not stored garbled", async () => {
  const { project, agent } = await team(SNIPARA);
  const line = Buffer.from(`\n${JSON.stringify({ kind: "note", title: "café" })}\n`, "latin1");
  appendFileSync(join(project.root, ".snipara/activity/timeline.jsonl"), line);
  expect(leftOut(await agent.import.snipara())).toMatch(/3 activity\/timeline.jsonl: .* in UTF-8/);
});

test("nothing imported meets a gate, or is approved", async () => {
  const { project, agent } = await team({ ...SNIPARA, ...CHECKED });
  await agent.import.snipara();
  const { evidence } = await agent.workflow.report();
  expect([evidence.checks, evidence.claims]).toEqual([
    [],
    [{ phase: "build", status: "passed", text: "test" }],
  ]);
  await expect(agent.phase.commit({ id: "ship", summary: "s" })).rejects.toThrow(
    /Drop the old table[\s\S]*check test has not run/,
  );
  const { decisions } = await agent.decision.list();
  expect(decisions.map(({ status, policy }) => [status, policy])).toEqual([
    ["unreviewed", null],
    ["unreviewed", null],
  ]);
  await expect(agent.decision.approve({ id: decisions[0].id })).rejects.toMatchObject({
    code: "NOT_ALLOWED",
  });

  project.write({ ".snipara/workflow/current.json": workflow("completed", "completed") });
  expect(leftOut(await agent.import.snipara())).toContain("its completion, since its gates are now Cairn's");
  expect(await statuses(agent)).toEqual(["completed", "in_progress"]);
});

test("a workflow with no gate here follows its source, and finishes unverified", async () => {
  const { project, agent } = await team({ ".snipara/workflow/current.json": workflow() });
  await agent.import.snipara();
  project.write({ ".snipara/workflow/current.json": workflow("completed", "completed") });
  expect((await agent.import.snipara()).types).toEqual({ "phase.committed": 1, "workflow.finished": 1 });
  expect((await agent.workflow.report()).verdict).toBe("unverified");
  expect(await agent.import.snipara()).toMatchObject({ appended: 0 });
});

test("an import displaces neither the open workflow nor a newer handoff", async () => {
  const { agent } = await team({ ...SNIPARA, ...agentMemory() });
  await agent.workflow.start({ goal: "Mine" });
  await agent.handoff({ summary: "Newer", next: "Go on" });
  await agent.import.snipara();
  await agent.import.agentMemory();
  expect(await agent.status()).toMatchObject({
    workflow: { goal: "Mine" },
    handoff: { summary: "Newer" },
    others: [{ goal: "Harden the login" }],
  });
});

test("packs that are expired, altered or secret stay behind, and a broken file costs only itself", async () => {
  const altered = pack("altered\n");
  const { agent } = await team({
    ...pack("old\n", { expiresAt: "2020-01-01T00:00:00Z" }),
    ...pack(`key ${"ghp_"}${"a1B2".repeat(9)}\n`),
    ...altered,
    [Object.keys(altered)[0]]: "other\n",
    ".snipara/team-sync/session.json": '{"work": [',
    ".snipara/workflow/current.json": `\ufeff${JSON.stringify(workflow(), null, 2).replaceAll("\n", "\r\n")}`,
  });
  const moved = await agent.import.snipara();
  for (const reason of [
    "has expired",
    "may hold a secret",
    "does not match its hash",
    "session.json is not valid JSON",
  ])
    expect(leftOut(moved)).toContain(reason);
  expect([moved.types["pack.stored"], moved.types["workflow.started"]]).toEqual([undefined, 1]);
});

test("the manifests become a plan, which is in force only once a person approves it", async () => {
  const { project, agent, person } = await team({
    ...MANIFESTS,
    "cairn.json": '{\n  // Ours\n  "checks": {}\n}\n',
  });
  const { plan } = await agent.import.snipara();
  await expect(agent.context.apply({ id: plan })).rejects.toMatchObject({ code: "NOT_ALLOWED" });
  expect(await agent.import.snipara()).toMatchObject({ appended: 0, plan });
  await person.decision.resolve({ id: (await agent.decision.list()).questions[0].id, answer: "approve" });
  await agent.context.apply({ id: plan });
  expect(project.git("diff", "cairn.json")).toContain("   // Ours");
  const paths = async (name) =>
    (await agent.context.resolve({ agent: name })).sources.map(({ path }) => path);
  expect([await paths("code"), await paths("docs")]).toEqual([["AGENTS.md", "docs/api.md"], ["AGENTS.md"]]);
});

test.each([
  [{ project: { sourceIds: ["Rules"] } }, '"Rules" in "sourceIds"'],
  [{ agents: { code: { budget: { totalTokens: "900" } } } }, "agents.code.budget"],
])("a manifest with %j is left out, and not half taken", async (slip, cause) => {
  const name = "snipara.agent-context.json";
  const { agent } = await team({ [name]: { ...MANIFESTS[name], ...slip } });
  const moved = await agent.import.snipara();
  expect([moved.plan, leftOut(moved)]).toEqual([null, expect.stringContaining(cause)]);
});

test("agent-memory's lessons come as candidates, once, whatever its ids and refreshes", async () => {
  const { project, agent } = await team(agentMemory());
  const moved = await agent.import.agentMemory();
  expect(moved.types).toMatchObject({ "peer.reported": 3, "memory.proposed": 2, "decision.recorded": 1 });
  expect(leftOut(moved)).toContain("2 history/events.jsonl: an event that state.json counts");
  expect((await agent.memory.list()).memories.map(({ status }) => status)).toEqual([
    "candidate",
    "candidate",
  ]);
  expect((await agent.status()).nextAction).toContain("Write the retry header");
  expect((await agent.recall({ query: "clock drifts" })).hits[0].kind).toBe("memory");
  project.write(agentMemory("2026-04-01T00:00:00.000Z"));
  expect((await agent.import.agentMemory()).appended).toBe(0);
});

test.skipIf(lacksPublicData)("agent-memory's own files come whole, with their duplicate ids", async () => {
  const { agent } = await team();
  const path = join(DATA, "peers/agent-memory-duplicate-ids");
  expect((await agent.import.agentMemory({ path })).types["peer.reported"]).toBe(27);
  expect((await agent.import.agentMemory({ path })).appended).toBe(0);
});

test.each([
  ["typescript", 2, true],
  ["replay", 1, false],
  [undefined, 1, false],
])("Snitch with a graph from %s gives %i events, and warnings: %s", async (source, events, hasWarnings) => {
  const { agent } = await team(snitch(source));
  expect((await agent.import.snitch()).types["peer.reported"]).toBe(events);
  const notes = JSON.stringify(await collect(agent.read({ types: ["note.added"] })));
  expect([notes.includes("audit log"), notes.includes("src/tool.ts")]).toEqual([hasWarnings, hasWarnings]);
  expect((await agent.import.snitch()).appended).toBe(0);
});

test("a folder with nothing of the peer, or nothing that can be read, is refused", () => {
  expect(new Project().json("import", "snitch").error.code).toBe("NOT_FOUND");
  const { error } = new Project().write({ ".snitch/session.json": "{" }).json("import", "snitch");
  expect(error).toMatchObject({
    code: "INVALID_INPUT",
    message: expect.stringContaining("session.json is not valid JSON"),
  });
});

test("the status prints as Companion's continuity, and a workflow as a case", async () => {
  const { project, agent } = await team(CHECKED);
  expect((await agent.status({ continuity: true })).continuity.workflow.status).toBe("missing");
  await agent.workflow.start({ goal: "Add login", plan: [{ title: "Build", files: ["login.ts"] }] });
  await agent.handoff({ summary: "Begun", next: "Build it" });
  expect(JSON.parse(project.ok("status", "--continuity"))).toMatchObject({
    version: "snipara.companion.continuity.v1",
    workflow: { status: "active", currentPhaseId: "build", phases: [{ id: "build", status: "pending" }] },
    teamSync: { latestHandoff: { next: "Build it" } },
    sessionSnapshot: { risk: "watch" },
  });
  project.write({ "login.ts": "" });
  await agent.check({ name: "test" });
  await agent.phase.commit({ id: "build", summary: "It logs in", evidence: ["passed:e2e"] });
  await agent.workflow.finish({ summary: "Done" });
  const exported = await agent.context.export();
  expect(exported).toMatchObject({
    expected: { impact: [{ files: ["login.ts"] }], verification: [{ check: "test" }] },
    observed: { filesChanged: ["login.ts"], commandsRun: ["true"] },
  });
  expect(JSON.stringify(exported)).not.toContain("e2e");
});
