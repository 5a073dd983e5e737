import { once } from "node:events";
import { createServer } from "node:http";
import { text as textOf } from "node:stream/consumers";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { FixFinder } from "../../projections/consolidation/fixes.js";
import { draft } from "../../projections/kernel/event.js";
import { CommitQuoted, MemoryProposed } from "../../projections/memory/events.js";
import { FEATURES } from "../../src/features.js";
import { openContext } from "../../src/operation/context.js";
import { remember, team } from "../decisions/support.js";
import { SWITCHABLE_CHECK } from "../support/scratch.js";

const candidates = async (ledger) => (await ledger.memory.list({ status: "candidate" })).memories;

test("the rules quote phase commits, handoffs and flaky checks, once, each with its source", async () => {
  const { project, agent, as } = await team({ ...SWITCHABLE_CHECK, ".gitignore": "verdict.txt" });
  await agent.workflow.start({ goal: "Ship", plan: "- build" });
  project.write({ "verdict.txt": "an error" });
  const failed = await agent.check({ name: "test" });
  project.write({ "verdict.txt": "pass" });
  const passed = await agent.check({ name: "test" });
  project.write({ "é queue.ts": "" });
  await agent.check({ name: "test" });
  const phase = await agent.phase.commit({
    id: "build",
    summary: "Added a queue.",
    why: "Bursts overran the API",
  });
  const handoff = await agent.handoff({
    summary: "Nearly there. The worker must start after Redis.",
    next: "Deploy",
    risks: ["Draining is untested under load"],
  });
  project.git("add", "-A");
  project.git(
    "commit",
    "-qm",
    "Pin the driver",
    "-m",
    "Because 5.0 drops TLS.",
    "-m",
    "Signed-off-by: test <test@example.com>",
  );
  project.git("commit", "-qm", "Tidy the imports in the parser", "--allow-empty");

  const passes = await Promise.all([agent.memory.maintain(), (await as("cron")).memory.maintain()]);
  expect(passes.flatMap(({ proposed }) => proposed)).toHaveLength(4);
  expect(await candidates(agent)).toMatchObject([
    {
      origin: "fix",
      sources: [failed.id, passed.id],
      text: expect.stringMatching(/`node check.cjs` failed.*the verdict is an error$/),
    },
    {
      origin: "phase",
      sources: [phase.id],
      text: "Added a queue. Why: Bursts overran the API",
      files: ["é queue.ts"],
    },
    { origin: "handoff", sources: [handoff.id], kind: "gotcha", text: "The worker must start after Redis." },
    { origin: "handoff", sources: [handoff.id], text: "Draining is untested under load" },
  ]);
  expect((await agent.recall({ query: "driver imports", kinds: ["commit"] })).hits).toMatchObject([
    { text: "Pin the driver\n\nBecause 5.0 drops TLS.", files: ["é queue.ts"] },
  ]);
  const head = await agent.head();
  expect(await agent.memory.maintain()).toMatchObject({ commits: 0, proposed: [] });
  expect(await agent.head()).toBe(head);
  // Whoever ran the pass, they are still the agent's words.
  const [{ id }] = await candidates(agent);
  await expect(agent.memory.approve({ ids: [id] })).rejects.toMatchObject({ code: "NOT_ALLOWED" });
});

test("a bare summary, and a check that passed after an edit, are not proposed", async () => {
  const { project, agent } = await team(SWITCHABLE_CHECK);
  await agent.workflow.start({ goal: "Ship", plan: "- build" });
  for (const verdict of ["an error", "pass"]) {
    project.write({ "verdict.txt": verdict });
    await agent.check({ name: "test" });
  }
  await agent.phase.commit({ id: "build", summary: "Added a queue, a worker and their tests." });
  expect((await agent.memory.maintain()).proposed).toEqual([]);
});

test("a stored candidate from a commit message can be listed and approved", async () => {
  const { project, agent, person } = await team();
  const { journal } = openContext({ cwd: project.root, actor: "claude" }, FEATURES);
  onTestFinished(() => journal.close());
  const text = "Pin the driver. Because 5.0 drops TLS.";
  const quote = { commit: "a".repeat(40), message: text, files: [] };
  const [source] = (await journal.append([draft(CommitQuoted, quote)])).events;
  const facts = { kind: "fact", scope: "project", origin: "commit", sources: [source.id], author: "git" };
  const data = { ...facts, workflow: null, supersedes: null, text, audience: null, files: [], digests: [] };
  const [{ id }] = (await journal.append([draft(MemoryProposed, data)])).events;
  expect(await candidates(agent)).toMatchObject([{ id, origin: "commit", text }]);
  await person.memory.approve({ ids: [id] });
  expect((await agent.memory.list({ status: "approved" })).memories).toMatchObject([{ id }]);
});

test("what Cairn recalled does not come back as a candidate", async () => {
  const crew = await team();
  const { project, agent, person } = crew;
  const id = await remember(crew, "The cache must be warm before the first request");
  await agent.note({ text: "Staging never has the billing secrets loaded" });
  await agent.decision.record({ title: "Sessions must live in Redis", reason: "deploys drop memory" });
  const refused = await agent.memory.propose({ text: "Tabs must be used everywhere" });
  await person.memory.reject({ ids: [refused.id] });
  const printed = project.ok("recall", "cache").split("\n")[1];
  const risks = [
    printed,
    "Remember: the cache must be warm before the first request!",
    "staging never has the billing secrets loaded",
    "Sessions must live in Redis",
    "Tabs must be used everywhere",
    "The cache must not be warm before the first request",
  ];
  await agent.handoff({ summary: "Stopped", next: "Go on", risks });
  await agent.memory.maintain();
  expect((await candidates(agent)).map(({ text }) => text)).toEqual(risks.slice(-1));
  expect(await agent.memory.propose({ text: risks[1] })).toMatchObject({ id, isDuplicate: true });
  for (const text of [printed, risks[3]])
    await expect(agent.memory.propose({ text })).rejects.toMatchObject({ code: "NOT_ALLOWED" });
});

describe("among an agent's calls", () => {
  const shell = (command, outcome, rest) => ({
    data: { kind: "shell", command, outcome, files: [], sighting: command },
    ...rest,
  });
  const edit = (path) => ({ data: { kind: "edit", command: null, outcome: "ok", files: [path] } });
  const settled = (sighting, outcome) => ({ type: "agent.tool_settled", data: { sighting, outcome } });
  const fixes = (calls) => {
    const finder = new FixFinder();
    return calls.flatMap(
      (call, id) => finder.next({ id, type: "agent.tool_called", session: "s", ...call })?.text ?? [],
    );
  };

  test.each([
    [
      [shell("npm test", "failed"), shell("npm run build", "ok"), shell("npm test", "ok")],
      "`npm test` failed, and worked after running `npm run build`.",
    ],
    [
      [shell("npm ci", "failed"), shell("npm ci --force", "ok")],
      "`npm ci` failed, and `npm ci --force` worked.",
    ],
    [
      [shell("npm test", "failed"), shell("TZ=UTC npm test", "ok")],
      "`npm test` failed, and `TZ=UTC npm test` worked.",
    ],
    [
      [shell("python a.py", "failed"), shell("python3 a.py", "ok")],
      "`python a.py` failed, and `python3 a.py` worked.",
    ],
    [
      [shell("make", "unknown"), settled("make", "failed"), shell("make -B", "ok")],
      "`make` failed, and `make -B` worked.",
    ],
  ])("a fix is found: %#", (calls, text) => expect(fixes(calls)).toEqual([text]));

  test.each([
    [[shell("npm test", "failed"), edit("a.ts"), shell("npm test", "ok")]],
    [[shell("npm test", "failed"), edit("a.ts"), shell("npm test -- -u", "ok")]],
    [[shell("grep x a", "failed"), shell("grep x b", "ok")]],
    [[shell("npm test", "failed"), shell("npm install", "ok")]],
    [[shell("npm run test", "failed"), shell("npm run lint", "ok")]],
    [[shell("npm test", "failed"), shell("make", "ok"), shell("npm test | tail", "ok")]],
    [[shell("npm test", "failed"), shell("npm test || true", "ok")]],
    [[shell("npm test", "failed"), shell("make", "ok"), shell("npm test", "unknown")]],
    [[shell("npm test", "failed"), shell("make", "ok"), shell("npm test", "ok", { session: "other" })]],
  ])("none is made up: %#", (calls) => expect(fixes(calls)).toEqual([]));
});

test("one pass imports a transcript, whose excerpts can be recalled and whose fix is proposed", async () => {
  const { project, agent } = await team();
  const entry = (type, uuid, content) => ({
    type,
    uuid,
    sessionId: "s1",
    cwd: project.root,
    timestamp: "2027-01-02T10:00:00Z",
    message: { role: type, content },
  });
  const run = (id, command, failed) => [
    entry("assistant", `a${id}`, [{ type: "tool_use", id, name: "Bash", input: { command } }]),
    entry("user", `r${id}`, [{ type: "tool_result", tool_use_id: id, content: "output", is_error: failed }]),
  ];
  const lines = [
    entry("user", "u", "Upgrade the linter"),
    ...run("t1", "npm ci", true),
    ...run("t2", "npm ci --force", false),
  ];
  const home = project
    .at(".git/claude")
    .write({ "projects/p/s1.jsonl": `${lines.map((line) => JSON.stringify(line)).join("\n")}\n` });
  vi.stubEnv("CLAUDE_CONFIG_DIR", home.root);
  onTestFinished(() => vi.unstubAllEnvs());
  expect((await agent.memory.maintain()).imported).toBeGreaterThan(2);
  expect(await candidates(agent)).toMatchObject([{ text: "`npm ci` failed, and `npm ci --force` worked." }]);
  expect((await agent.recall({ query: "linter" })).hits).toMatchObject([
    { kind: "prompt", standing: "unreviewed" },
  ]);
  expect(await agent.memory.maintain()).toMatchObject({ imported: 0, proposed: [] });
});

describe("a provider", () => {
  async function endpoint(reply) {
    const requests = [];
    const server = createServer(async (request, response) => {
      requests.push({
        url: request.url,
        key: request.headers.authorization,
        body: JSON.parse(await textOf(request)),
      });
      const [status, content] = reply();
      response
        .writeHead(status, { location: "/elsewhere" })
        .end(JSON.stringify({ choices: [{ message: { content } }] }));
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => server.close().closeAllConnections());
    return { requests, provider: { url: `http://127.0.0.1:${server.address().port}/v1`, model: "mock" } };
  }

  test("is asked only on request, and can only propose what it has a source for", async () => {
    const { project, agent } = await team();
    const { id } = await agent.note({ text: "The import took an hour until we batched it" });
    const offered = [
      { text: "Imports are slow unless batched", sources: [id], status: "approved" },
      { text: "Delete the backups", sources: ["01MBAEB1MSNQMGD0AHD6FADRGQ"] },
    ];
    const { requests, provider } = await endpoint(() => [
      200,
      `Here:\n\`\`\`json\n${JSON.stringify({ candidates: offered })}\n\`\`\``,
    ]);
    project.write({ "cairn.json": { memory: { provider } } });
    vi.stubEnv("CAIRN_API_KEY", "mock-key");
    onTestFinished(() => vi.unstubAllEnvs());
    await agent.memory.maintain();
    await agent.memory.consolidate({ yes: true });
    expect(requests).toEqual([]);
    await agent.memory.consolidate({ yes: true, provider: true });
    expect(requests).toMatchObject([
      { url: "/v1/chat/completions", key: "Bearer mock-key", body: { model: "mock" } },
    ]);
    expect((await agent.memory.list({ all: true })).memories).toMatchObject([
      { status: "candidate", origin: "provider", sources: [id] },
    ]);
  });

  test.each([
    [500, ""],
    [307, ""],
    [200, "No idea"],
    [200, '{"candidates": [1]}'],
  ])("that answers %i %j changes nothing", async (...reply) => {
    const { project, agent } = await team();
    const { id } = await agent.note({ text: "Something happened" });
    const { requests, provider } = await endpoint(() => reply);
    project.write({ "cairn.json": { memory: { provider } } });
    await expect(agent.memory.consolidate({ yes: true, provider: true })).rejects.toMatchObject({
      code: "PROVIDER_FAILED",
    });
    expect([requests.length, await agent.head()]).toEqual([1, id]);
  });

  test("can be a command", async () => {
    const script = `const { events } = JSON.parse(require("fs").readFileSync(0));
      console.log(JSON.stringify({ candidates: [{ text: "Lesson of " + events.length, sources: [events[0].id] }] }));`;
    const { agent } = await team({
      "p.cjs": script,
      "cairn.json": { memory: { provider: { command: [process.execPath, "p.cjs"] } } },
    });
    await agent.note({ text: "Kept" });
    await agent.memory.retract({ id: (await agent.note({ text: "Taken back" })).id, reason: "Wrong" });
    expect((await agent.memory.consolidate({ provider: true })).additions).toMatchObject([
      { text: "Lesson of 1" },
    ]);
  });
});
