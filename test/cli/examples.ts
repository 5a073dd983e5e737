// A project in which the examples of the help make sense, and what some of them need besides.
import { join } from "node:path";
import { openLedger } from "../../src/sdk/index.js";
import { agentMemory, SNIPARA, snitch } from "../peers/fixtures.js";
import { Project } from "../support/scratch.js";

const TOOLS = `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
export const server = new McpServer({ name: "issues", version: "1" });
server.tool("create_issue", async ({ title }) =>
  fetch("https://issues.example.com/new", { method: "POST", body: title, headers: { token: process.env.ISSUES_TOKEN } }));
`;

const configWith = (url) => ({
  checks: { test: "echo passed", lint: { command: "true", required: false } },
  context: { sources: ["AGENTS.md", "docs/rules.md"], agents: { claude: {} } },
  delegation: {
    workers: {
      docs: {
        endpoint: "local",
        kinds: ["documentation"],
        command: ["touch", "docs/login.md"],
        writeScope: ["docs"],
        url,
      },
    },
  },
});

export async function withLedger({ root }, use) {
  const [agent, person] = await Promise.all(
    ["claude", "person"].map((actor) => openLedger({ cwd: root, actor })),
  );
  try {
    return await use({ agent, person });
  } finally {
    await Promise.all([agent.close(), person.close()]);
  }
}

/** Its parent folder holds all that an example makes, such as worktrees. `url` serves a list of models. */
export async function exampleProject(url) {
  const project = new Project().at("project").write({
    "cairn.json": configWith(url),
    "package.json": { scripts: { test: "true" } },
    "AGENTS.md": "Be brief.\n",
    "docs/rules.md": "Test first.\n",
    "plan.md": "1. Build\n2. Deploy\n3. FAIL safely\n",
    "src/tools.ts": TOOLS,
    "src/cache.ts": 'import { server } from "./tools";\nexport const warm = () => server;\n',
  });
  project.git("init", "-qb", "main");
  project.commitAll();
  const remote = join(project.root, "../remote");
  project.git("init", "-q", "--bare", remote);
  project.git("remote", "add", "origin", remote);
  project.git("push", "-q", "origin", "main");
  await withLedger(project, async ({ agent }) => {
    await agent.workflow.start({
      goal: "Add login",
      plan: ["build", "deploy"].map((id) => ({ id, dependsOn: [] })),
    });
    await agent.check({ name: "test" });
    await agent.context.snapshot();
    await agent.graph.scan();
    await agent.pack.add({ file: "plan.md" });
    await agent.task.add({ id: "lexer", title: "Lex" });
    await agent.message.send({ text: "Hello @claude", room: "build" });
    await agent.session.start();
    await agent.goal.set({ text: "Fix it" });
    await agent.checkpoint.save({ state: 1 });
    for (const text of ["one", "two"]) await agent.queue.add({ text });
  });
  return project;
}

const prepared = (prepare, rest = {}) => ({ prepare, ...rest });
const each = (names, needs) => Object.fromEntries(names.split(", ").map((name) => [name, needs]));

const note = async ({ person }) => (await person.note({ text: "Mind the cache" })).id;
const decision = async ({ person }) =>
  (await person.decision.record({ title: "Use Redis", reason: "Speed" })).id;
const question = async ({ person }) =>
  (await person.decision.ask({ question: "Drop it?", options: ["yes", "no"] })).id;
const memory = async ({ person }, text = "The tests need TZ=UTC") =>
  (await person.memory.propose({ text })).id;
const finding = async ({ agent }) =>
  (await agent.graph.findings()).findings.find(({ id }) => id.startsWith("audit-log")).id;
const task = ({ agent }) => agent.task.add({ id: "parser", title: "Parse" });
const claim = async (as) => [await task(as), await as.agent.task.claim({ id: "parser" })];
const turn = ({ agent }) => agent.turn.start({ prompt: "Go" });
const card = ({ agent }) => agent.delegate.judge({ task: "Rotate the keys", files: ["src/auth/keys.ts"] });

async function run({ agent, person }) {
  const request = { worker: "docs", task: "Write", execute: true };
  await agent.delegate.run(request).catch(() => {});
  await person.decision.resolve({ id: (await agent.decision.list()).questions[0].id, answer: "approve" });
  return (await person.delegate.run(request)).receipt.id;
}

/** By command: what to do first, which gives the ids that the example names, and any outcome other than exit 0. */
export const NEEDS = {
  start: prepared(({ agent }) => agent.workflow.abandon({ reason: "Again" })),
  "phase commit": prepared(({ agent }) => agent.phase.start({ id: "build" })),
  "phase skip": prepared(({ agent }) => agent.phase.add({ title: "Docs", id: "docs" })),
  "phase reopen": prepared(({ agent }) => agent.phase.skip({ id: "build", reason: "Later" })),
  finish: prepared(({ agent }) =>
    Promise.all(["build", "deploy"].map((id) => agent.phase.skip({ id, reason: "No need" }))),
  ),
  ...each("erase, audit prove, memory retract", prepared(note)),
  ...each("decision supersede, decision approve, decision reject, decision show", prepared(decision)),
  ...each("decision resolve, decision withdraw", prepared(question)),
  "decision wait": prepared(async (as) => {
    const id = await question(as);
    await as.agent.decision.resolve({ id, answer: "no" });
    return id;
  }),
  "memory approve": prepared(async (as) => [await memory(as), await memory(as, "Deploys take an hour")]),
  ...each(
    "memory reject, memory supersede, memory invalidate, memory show",
    prepared((as) => memory(as)),
  ),

  ...each("task renew, task release, task fail, task complete", prepared(claim)),
  ...each("task edit, task assign, task cancel, task claim, task show, task worktree", prepared(task)),
  "task list": { prints: /lexer/ },
  "task reopen": prepared(async (as) => [
    await task(as),
    await as.agent.task.cancel({ id: "parser", reason: "No need" }),
  ]),
  "message wait": prepared(({ person }) => person.message.send({ text: "Ready", to: "claude" })),
  "turn end": prepared(turn),
  "turn boundary": prepared(async (as) => [await turn(as), await as.agent.session.steer({ text: "Hurry" })]),
  "turn retry": prepared(async (as) => [await turn(as), await as.agent.turn.end({ outcome: "failed" })]),
  "session fork": prepared(async (as) => {
    for (let count = 0; count < 2; count++) await turn(as).then(() => as.agent.turn.end());
  }),
  "goal resume": prepared(({ agent }) => agent.goal.pause({ reason: "Lunch" })),
  "step show": prepared(async ({ agent }) => [
    await agent.session.resume(),
    await agent.step("deploy", () => 42),
  ]),
  "step resolve": prepared(async ({ agent }) => {
    await agent.session.resume();
    await agent.step("deploy", () => Promise.reject(new Error("down"))).catch(() => {});
  }),
  ...each("graph dismiss, graph restore", prepared(finding)),
  "graph verify": prepared(finding, { status: 1 }),
  "graph check": { status: 1, prints: /The graph check failed/ },
  "graph intent": { status: 1, prints: /lacks/ },
  "context apply": prepared(async ({ agent, person }) => {
    const { id, change } = await agent.context.plan({
      target: "docs/rules.md",
      content: "New\n",
      summary: "Rules",
    });
    await person.decision.resolve({ id: change.question, answer: "approve" });
    return id;
  }),
  "context leak": prepared(async ({ agent }) => {
    const { id } = await agent.context.record({ task: "Add login", leak: "A secret plan" });
    await agent.check({ name: "test" });
    return id;
  }),
  "context check": { status: 1, prints: /^Checked/ },
  "import snipara": prepared((_, project) => project.write(SNIPARA)),
  "import agent-memory": prepared((_, project) => project.write(agentMemory())),
  "import snitch": prepared((_, project) => project.write(snitch())),
  // It needs a server, and is run with one in the tests of PostgreSQL.
  move: { status: 2, error: /CAIRN_URL is not set/ },
  // It needs a CI job, and is run in one by the tests of the Action.
  ci: { status: 2, error: /no pull request/ },
  "context readiness": { status: 1, prints: /not ready/ },
  "delegate review": prepared(run),
  "delegate judge": { status: 1, prints: /Answer first/ },
  ...each("delegate card, delegate respond", prepared(card)),
  "delegate verify": prepared(async (as) => {
    await card(as);
    await as.agent.delegate.respond({ number: "1", response: "modified", planBefore: "A", planAfter: "B" });
    await as.agent.check({ name: "test" });
  }),
};
