// A project with something in every panel: two agents make an assistant's tool safe, and are halfway there.
import {
  AgentAnswered,
  AgentPrompted,
  TodosWritten,
  TokensUsed,
  ToolCalled,
} from "../../projections/activity/events.js";
import { draft } from "../../projections/kernel/event.js";
import { openJournal } from "../../src/engine/open.js";
import { openLedger } from "../../src/sdk/index.js";
import { addExample, assistant } from "../graph/support.js";

const PLAN = {
  phases: [
    { id: "survey", title: "Map the tools and what they can reach" },
    { id: "routes", title: "Add the webhook routes", dependsOn: ["survey"] },
    {
      id: "guard",
      title: "Guard create_issue",
      dependsOn: ["routes"],
      acceptance: ["A caller without the scope is refused"],
    },
    { id: "docs", title: "Document the scopes", dependsOn: ["guard"] },
  ],
};

const ROUTES = `import express from "express";
const app = express();
app.get("/health", (request, response) => response.json({ region: process.env.REGION }));
app.get("/issues/:id", async (request, response) => response.json(await fetch("https://search.example.com/issues")));
`;

const TESTS = `import { readFileSync } from "node:fs";
import assert from "node:assert";
import { test } from "node:test";
test("refuses a caller without the scope", () => assert.equal(readFileSync("status.txt", "utf8"), "403", "the call went through"));
`;

/** Records what a coding agent's hooks would. */
export async function observe(project, agent, session, ...sights) {
  const { journal } = openJournal({ cwd: project.root, actor: agent, session });
  const source = { agent, worktree: "0123456789abcdef", sighting: null };
  await journal.append(sights.map(([event, data]) => draft(event, { ...source, ...data })));
  await journal.close();
}

export const asked = (text) => [AgentPrompted, { text }];
const call = (kind, tool, rest) => [
  ToolCalled,
  {
    kind,
    tool,
    command: null,
    files: [],
    outcome: "ok",
    exitCode: null,
    symptom: null,
    payload: null,
    ...rest,
  },
];
const edit = (file) => call("edit", "Edit", { files: [file] });
const todos = (...statuses) => [
  TodosWritten,
  {
    isWhole: true,
    items: ["Check the scope", "Test a refusal"].map((text, n) => ({ id: null, text, status: statuses[n] })),
  },
];

export async function story() {
  const project = assistant().write({
    "cairn.json": { checks: { test: "node --test scripts/scope.test.mjs" } },
    "scripts/scope.test.mjs": TESTS,
    "status.txt": "403",
    "scripts/lint.js": "",
    "scripts/types.js": `for (let n = 1; n <= 30; n++) console.log("Checked file " + n);
      console.log("\\x1b[31msrc/routes.ts: Type 'string' is not a number\\x1b[0m"); process.exit(2);`,
  });
  const as = (actor, session?) => openLedger({ cwd: project.root, actor, session });
  const [claude, codex, owner] = [
    await as("claude", "7f3a2c"),
    await as("codex", "b81e04"),
    await as("owner"),
  ];

  await observe(
    project,
    "claude",
    "7f3a2c",
    asked("Make the issue assistant safe to deploy, starting with create_issue"),
  );
  await claude.workflow.start({ goal: "Make the issue assistant safe to deploy", plan: PLAN });
  await claude.phase.start({ id: "survey" });
  await claude.graph.scan();
  const source = await claude.note({ text: "create_issue posts with the tracker's admin token" });
  await claude.check({ name: "test" });
  await claude.phase.commit({ id: "survey", summary: "Two tools. create_issue has no safeguard at all" });
  const decision = await claude.decision.record({
    title: "Scopes are checked in the tool, not at the gateway",
    reason: "The assistant also runs over stdio, where there is no gateway",
    alternatives: ["A gateway rule"],
  });
  await owner.decision.approve({ id: decision.id });
  const text = "The tracker's token has admin rights, so it must never be logged";
  const memory = await claude.memory.propose({ text, files: ["src/create-issue.ts"], sources: [source.id] });
  await owner.memory.approve({ ids: [memory.id] });
  await codex.memory.propose({ text: "The tracker allows 30 writes a minute" });

  for (const [id, title, dependsOn] of [
    ["routes", "Add the webhook routes", []],
    ["schema", "Validate the input of create_issue", []],
    ["audit", "Write an audit line for each call", []],
    ["refusal", "Test that a caller without the scope is refused", ["schema"]],
  ])
    await owner.task.add({ id, title, dependsOn });
  await observe(project, "codex", "b81e04", asked("Add the webhook routes"));
  await codex.task.claim({ id: "routes" });
  await codex.phase.start({ id: "routes" });
  project.write({ "src/routes.ts": ROUTES });
  await codex.graph.scan();
  await codex.check({ name: "test" });
  await codex.task.complete({ id: "routes", summary: "Health and issue look-up" });
  await codex.phase.commit({ id: "routes", summary: "Health and issue look-up" });
  await codex.handoff({
    summary: "The routes are in",
    next: "Guard create_issue",
    risks: ["The look-up has no cache"],
  });

  await claude.phase.start({ id: "guard" });
  await claude.task.claim({ id: "schema" });
  await codex.task.claim({ id: "audit" });
  const reads = ["src/create-issue.ts", "src/routes.ts"].map((file) =>
    call("read", "Read", { files: [file] }),
  );
  await observe(
    project,
    "claude",
    "7f3a2c",
    todos("active", "pending"),
    ...reads,
    edit("src/create-issue.ts"),
  );
  project.write({ "status.txt": "200" });
  await claude.check({ name: "test" });
  await observe(
    project,
    "claude",
    "7f3a2c",
    edit("src/scopes.ts"),
    edit("src/routes.ts"),
    todos("done", "done"),
  );
  project.write({ "status.txt": "403" });
  await claude.check({ name: "lint", command: ["node", "scripts/lint.js"] });
  project.write({ "src/routes.ts": `${ROUTES}app.listen(8080);\n` });
  await claude.check({ name: "test" });
  await claude.check({ name: "types", command: ["node", "scripts/types.js"] });
  await claude.decision.ask({
    question: "Should a refused call be written to the audit log too?",
    options: ["yes", "no"],
    recommend: "yes",
  });
  await observe(
    project,
    "claude",
    "7f3a2c",
    [TokensUsed, { input: 48_210, cached: 39_400, output: 2_130, model: null }],
    [AgentAnswered, { text: "The scope is checked. The types still fail, and one question is open." }],
  );
  await Promise.all([codex.close(), owner.close()]);

  const repair = () => {
    addExample(project, "repair");
    return claude.graph.scan();
  };
  return { project, claude, source, repair };
}

/** A second worktree, in which one of everything waits for a person. */
export async function troubles(project) {
  const other = project.commitAll().worktree("rate-limit");
  const codex = await openLedger({ cwd: other.root, actor: "codex", session: "c4d9e1" });
  await observe(other, "codex", "c4d9e1", asked("Limit how often the assistant writes to the tracker"));
  const phases = [
    { id: "measure", title: "Measure the tracker's limit" },
    { id: "bucket", title: "Add a token bucket" },
  ];
  const { workflow } = await codex.workflow.start({ goal: "Rate-limit the tracker calls", plan: { phases } });
  await codex.phase.start({ id: "measure" });
  other.write({ "status.txt": "500" });
  await codex.check({ name: "test" });
  await codex.phase.commit({
    id: "measure",
    summary: "30 a minute",
    override: "The staging tracker is down",
  });
  await codex.phase.start({ id: "bucket" });
  await codex.phase.block({
    id: "bucket",
    reason: "It needs a Redis password, which only a person can issue",
  });
  await codex.handoff({ summary: "The limit is 30 a minute", next: "Check the sums", attention: "review" });
  const install = call("shell", "Bash", { command: "npm install ioredis", outcome: "failed", exitCode: 1 });
  await observe(other, "codex", "c4d9e1", install, install, install);
  await codex.task.add({
    id: "password",
    title: "Issue a Redis password",
    assignee: "owner",
    role: "operator",
  });
  await codex.task.add({ id: "load", title: "Load-test the bucket", maxAttempts: 1 });
  await codex.task.claim({ id: "load" });
  await codex.task.fail({ id: "load", reason: "There is no staging tracker" });
  return { other, codex, workflow: workflow.id };
}

/** A runtime's session with a retry, a sleep, an approval, a step whose outcome is unknown, and one that waits. */
export async function refund(project) {
  const [runtime, owner] = await Promise.all(
    ["shop", "owner"].map((actor) => openLedger({ cwd: project.root, actor })),
  );
  await runtime.session.run("order-17", async (run) => {
    const charge = ({ attempt }) => (attempt < 3 ? Promise.reject(new Error("The bank is busy")) : "paid");
    await run.step("charge", charge, { retries: 3 });
    await run.sleep("cool off", 0.5);
    const approved = (key) =>
      run.step(key, () => "done", { approval: `May I ${key}?`, approvalTimeout: 0.05 });
    await approved("refund").catch(() => {});
    const { id } = (await owner.decision.list()).questions.at(-1);
    await owner.decision.resolve({ id, answer: "approve" });
    await approved("refund");
    await run.step("send mail", () => new Promise(() => {}), { timeout: 0.1 }).catch(() => {});
    await approved("close the account").catch(() => {});
  });
  await Promise.all([runtime.close(), owner.close()]);
}
