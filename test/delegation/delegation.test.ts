import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { mock, refusal, travel } from "../context/support.js";
import { AT_A_TERMINAL, enact, team } from "../decisions/support.js";

/** It writes the file that its task names. */
const WORKER = `const path = process.argv[2]; require("fs").writeFileSync(path, String(Math.random())); console.log("wrote " + path);`;
const docs = {
  endpoint: "local",
  kinds: ["documentation"],
  command: ["node", "worker.cjs", "{task}"],
  writeScope: ["docs"],
};
const far = { endpoint: "cloud", kinds: ["documentation", "code"] };
const config = (delegation = {}) => ({
  "cairn.json": {
    checks: { test: "test ! -e docs/bad.md" },
    delegation: { workers: { far, docs }, trust: { runs: 2 }, ...delegation },
  },
});
const FILES = { ...config(), "worker.cjs": WORKER, "docs/a.md": "", "AGENTS.md": "Rules" };
const job = (rest = {}) => ({ worker: "docs", task: "docs/a.md", execute: true, ...rest });
const answerLast = async ({ person }, answer = "approve") =>
  person.decision.resolve({
    id: (await person.decision.list()).questions.findLast(({ status }) => status === "open").id,
    answer,
  });

test("an audit names the gaps, a plan keeps shared files apart, and a pack reaches the brief", async () => {
  const { project, agent } = await team(FILES);
  expect(await agent.delegate.audit({ task: "Something", proofs: ["lint"] })).toMatchObject({
    verdict: "blocked",
    gaps: [{ area: "scope" }, { area: "proof" }, { area: "acceptance" }, { area: "workflow" }],
  });
  const plan = [
    { title: "Guide", files: ["docs/a.md"], acceptance: ["It reads well"] },
    { title: "Index", files: ["docs/**"] },
    { title: "Code", files: ["src/a.ts"] },
    { title: "Wire", files: ["src/b.ts"], dependsOn: ["code"] },
  ];
  await agent.workflow.start({ goal: "Ship", plan });
  expect(await agent.delegate.audit({ to: "codex" })).toMatchObject({
    verdict: "ready",
    context: ["AGENTS.md"],
  });
  const { packages } = await agent.delegate.plan();
  expect(packages.map(({ wave, phase, route }) => `${wave} ${phase} ${route.worker}`)).toEqual([
    "1 guide docs",
    "1 code null",
    "2 index docs",
    "2 wire null",
  ]);
  expect(await refusal(agent.handoff({ summary: "s", next: "n", proofs: ["test"] }))).toMatch(/no receiver/);
  expect(project.ok("handoff", "--summary", "s", "--next", "# Write it", "--to", "codex")).toMatch(
    /- \\# Write it[\s\S]*`cairn check test`/,
  );
  expect((await agent.resume()).brief).toContain("Change only (for codex): docs/a.md");
});

test("flags narrow the routing policy, and never widen it", async () => {
  const { project, agent } = await team(FILES);
  const route = async (rest) => (await agent.delegate.route({ files: ["docs/a.md"], ...rest })).worker;
  expect([await route(), await route({ endpoints: ["cloud"] }), await route({ worker: "far" })]).toEqual([
    "docs",
    null,
    null,
  ]);
  project.write(config({ routing: { endpoints: ["cloud", "local"] } }));
  expect([await route(), await route({ endpoints: ["local"] })]).toEqual(["far", "docs"]);
  expect([
    await route({ files: ["src/auth/login.ts"] }),
    await route({ files: [] }),
    await route({ kind: "release" }),
  ]).toEqual([null, null, null]);
});

test.each([
  [{ keyVariable: "sk-live-123" }, "never a key"],
  [{ url: "https://me:secret@example.com" }, "password"],
  [{ endpoint: "local", url: "https://example.com" }, "not on this machine"],
  [{ command: ["tool", `${"ghp_"}${"a1B2".repeat(9)}`] }, "looks like"],
])("the worker %j is refused", async (fields, cause) => {
  const { agent } = await team(config({ workers: { far: { ...far, ...fields } } }));
  expect(await refusal(agent.delegate.workers())).toMatch(new RegExp(`^INVALID_CONFIG.*${cause}`));
});

test("a probe lists the models, and sends its key through no redirect", async () => {
  const other = await mock((_, response) => response.end());
  const site = await mock(({ url }, response) =>
    url === "/v1/models"
      ? response.end('{"data": [{"id": "small"}]}')
      : response.writeHead(307, { location: other.url }).end(),
  );
  const { agent } = await team(
    config({ workers: { near: { ...docs, url: site.url, model: "large", keyVariable: "NEAR_KEY" } } }),
  );
  expect([(await agent.delegate.probe({ worker: "near" })).problem, site.requests]).toEqual([
    "the variable NEAR_KEY is not set",
    [],
  ]);
  vi.stubEnv("NEAR_KEY", "letmein");
  expect(await agent.delegate.probe({ worker: "near" })).toMatchObject({ ok: false, models: ["small"] });
  expect(site.requests[0].headers.authorization).toBe("Bearer letmein");
  expect((await agent.delegate.probe({ url: `${site.url}/v1/` })).ok).toBe(true);
  expect([
    (await agent.delegate.probe({ url: `${site.url}/old`, keyVariable: "NEAR_KEY" })).ok,
    other.requests,
  ]).toEqual([false, []]);
  vi.unstubAllEnvs();
});

test("a run is dry by default, and an approval is good for that one run", async () => {
  const people = await team(FILES);
  const { run } = people.agent.delegate;
  const task = "docs/$(touch x).md";
  expect(await run(job({ task, execute: false }))).toMatchObject({ receipt: null, objections: [] });
  expect(await refusal(run(job({ task })))).toMatch(/not approved/);
  expect(people.project.git("status", "--short")).toBe("");
  await answerLast(people);
  expect(await refusal(run(job({ task, scopes: ["docs/*.md"] })))).toMatch(/not approved/);
  expect((await run(job({ task }))).receipt).toMatchObject({
    outcome: "passed",
    authority: "approval",
    changed: [task],
    proofs: [{ isFresh: true }],
  });
  expect(await refusal(run(job({ task })))).toMatch(/not approved/);
});

test.each([
  [{ task: "elsewhere.md" }, { outcome: "out_of_scope", strays: ["elsewhere.md"], proofs: [] }],
  [{ task: "docs/auth.js" }, { outcome: "out_of_scope" }],
  [{ task: "docs/no/folder.md" }, { outcome: "failed" }],
  [{ expects: ["wrote", "tested"] }, { outcome: "missing_output", missing: ["tested"] }],
  [{ task: "docs/bad.md" }, { outcome: "unproven" }],
])("the run %j gives the receipt %j", async (rest, receipt) => {
  const { person } = await team(FILES);
  expect((await person.delegate.run(job(rest), AT_A_TERMINAL)).receipt).toMatchObject(receipt);
});

test("some runs are refused whoever approves, and those that are not take their command after --", async () => {
  const people = await team(FILES);
  await enact(people, "block", { commands: ["touch"] });
  const objection = async (rest) =>
    (await people.agent.delegate.run(job({ ...rest, execute: false }))).objections.join();
  expect(await objection({ command: ["env", "bash", "-lc", "true"] })).toContain("shell");
  expect(await objection({ command: ["git", "-C", ".", "push"] })).toContain("cannot be undone");
  expect(await objection({ scopes: ["src"], kind: "documentation" })).toContain("may not write src");
  expect(await objection({ task: "--version" })).toContain("option");
  expect(
    await refusal(people.person.delegate.run(job({ command: ["touch", "docs/b.md"] }), AT_A_TERMINAL)),
  ).toMatch(/^NOT_ALLOWED.*block/);
  await enact(people, "block", { paths: ["docs/legal.md"] });
  expect(
    (await people.person.delegate.run(job({ task: "docs/legal.md" }), AT_A_TERMINAL)).receipt.strays,
  ).toEqual(["docs/legal.md"]);
  expect(existsSync(join(people.project.root, "docs/b.md"))).toBe(false);
  expect(
    people.project.json("delegate", "run", "docs", "--task", "t", "--", "echo", "--help").contract.command,
  ).toEqual(["echo", "--help"]);
});

test("trust is earned from reviewed real runs, granted by a person, and lost", async () => {
  const people = await team(FILES);
  const { project, agent, person } = people;
  const state = async (rest) => (await agent.delegate.trust({ worker: "docs", ...rest })).trust[0].state;
  const accepted = async (rest) => {
    const { id } = (await agent.delegate.run(job(rest), AT_A_TERMINAL)).receipt;
    expect(await refusal(agent.delegate.review({ id, verdict: "accept" }))).toMatch(/its own run/);
    await person.delegate.review({ id, verdict: "accept" });
    return id;
  };
  const first = await accepted();
  await accepted({ trial: true });
  await accepted({ command: ["true"] });
  expect(await state({ request: true })).toBe("unearned");
  await accepted();
  expect([await state(), await state({ request: true })]).toEqual(["earned", "requested"]);
  await answerLast(people);
  expect((await agent.delegate.run(job())).receipt).toMatchObject({ authority: "trust", outcome: "passed" });
  expect(await refusal(agent.delegate.run(job({ command: ["true"] })))).toMatch(/not approved/);

  project.write(config({ workers: { docs: { ...docs, writeScope: ["docs", "src"] } } }));
  expect(await state()).toBe("unearned");
  project.write(config());
  travel(31);
  expect(await state()).toBe("unearned");
  vi.useRealTimers();
  expect(await state()).toBe("trusted");
  await person.delegate.review({ id: first, verdict: "reject" });
  expect(await state()).toBe("unearned");
});

test("a recommendation moves on only with its evidence, and gates finish until it is answered", async () => {
  const { agent } = await team(FILES);
  const { judge, respond, verify, calibration } = agent.delegate;
  const stages = ({ recommendations }) => recommendations.map(({ reason, stage }) => `${reason} ${stage}`);
  await agent.workflow.start({ goal: "Rotate the keys" });
  expect(stages(await judge({ files: ["src/auth/keys.ts"] }))).toEqual([
    "sensitive_path proposed",
    "unproven acknowledged",
  ]);
  await agent.check({ name: "test" });
  await respond({ number: "1", response: "blocked" });
  await judge({ files: ["src/auth/keys.ts"] });
  expect(await refusal(agent.workflow.finish({ summary: "s" }))).toMatch(/^GATE_REFUSED[\s\S]*Plan a test/);
  expect(
    await refusal(respond({ number: "1", response: "modified", planBefore: "Build", planAfter: "build." })),
  ).toMatch(/^INVALID_INPUT/);
  expect(stages(await respond({ number: "1", response: "accepted" }))).toEqual([
    "sensitive_path acknowledged",
  ]);
  expect(await refusal(verify({ number: "1", proof: "test" }))).toMatch(/is not applied/);
  await respond({ number: "1", response: "modified", planBefore: "Build", planAfter: "Build, then test" });
  expect(await refusal(verify({ number: "1", proof: "test" }))).toMatch(/applied after check test last ran/);
  await agent.check({ name: "test" });
  expect(stages(await verify({ number: "1", proof: "test" }))).toEqual(["sensitive_path verified"]);
  await agent.workflow.finish({ summary: "s" });
  expect((await calibration()).buckets).toMatchObject([
    {
      reason: "sensitive_path",
      applied: { samples: 1, verified: 1 },
      notApplied: { samples: 0 },
      isThin: true,
    },
    { reason: "unproven", applied: { samples: 0 }, notApplied: { samples: 1 } },
  ]);
});

test("what a policy raises, the agent cannot answer", async () => {
  const people = await team(FILES);
  await enact(people, "block", { paths: ["vendor/"] });
  await people.agent.workflow.start({ goal: "Patch it" });
  expect((await people.agent.delegate.judge({ files: ["vendor/a.js"] })).recommendations[0].severity).toBe(
    "block",
  );
  expect(await refusal(people.agent.delegate.respond({ number: "1", response: "ignored" }))).toMatch(
    /^NOT_ALLOWED/,
  );
  expect((await people.person.delegate.respond({ number: "1", response: "accepted" })).mayProceed).toBe(true);
});

test("a phase about the README is low risk, whatever an earlier phase changed", async () => {
  const { project, agent } = await team({ ...FILES, "README.md": "" });
  const titles = [
    "Add login",
    "Update the README",
    "Build what is described in README.md",
    "Add a flag and edit README",
  ];
  await agent.workflow.start({
    goal: "Ship",
    plan: titles.map((title, index) => ({ id: `p${index}`, title })),
  });
  const risks = (await agent.delegate.plan()).packages.map(({ route }) => route.risk);
  expect(risks).toEqual(["unknown", "low", "unknown", "unknown"]);
  await agent.phase.start({ id: "p0" });
  expect(await agent.delegate.judge()).toMatchObject({ risk: "unknown", mayProceed: true });
  project.write({ "src/auth/login.ts": "" });
  await agent.check({ name: "test" });
  await agent.phase.commit({ id: "p0", summary: "s" });
  expect(await agent.delegate.judge()).toMatchObject({ kind: "documentation", risk: "low" });
  await agent.phase.start({ id: "p1" });
  expect((await agent.delegate.judge()).risk).toBe("low");
  project.write({ "src/auth/login.ts": "changed" });
  expect((await agent.delegate.judge()).risk).toBe("high");

  const riskOf = async (path) => (await agent.delegate.route({ files: [path] })).risk;
  for (const path of ["docs/deploy.md", "src/auth/README.md", "SECURITY.md"])
    expect(await riskOf(path)).toBe("low");
  for (const path of ["auth/AGENTS.md", "secrets.txt", ".claude/commands/deploy.md"])
    expect(await riskOf(path)).toBe("high");
});

test("a failing check holds the gate only until it passes", async () => {
  const { project, agent } = await team({ ...FILES, "docs/bad.md": "" });
  await agent.workflow.start({ goal: "Mend it" });
  await agent.check({ name: "test" });
  expect((await agent.delegate.judge({ files: ["docs"] })).recommendations).toMatchObject([
    { reason: "failed_check" },
  ]);
  expect(await refusal(agent.workflow.finish({ summary: "s" }))).toMatch(/^GATE_REFUSED/);
  project.git("rm", "-q", "docs/bad.md");
  await agent.check({ name: "test" });
  expect((await agent.decision.list()).questions).toEqual([]);
  await agent.workflow.finish({ summary: "s" });
});
