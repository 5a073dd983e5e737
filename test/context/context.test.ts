import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { statementsIn } from "../../projections/context/intent.js";
import { remember, team } from "../decisions/support.js";
import { open } from "../support/ledgers.js";
import { Project } from "../support/scratch.js";
import { mock, refusal, travel } from "./support.js";

const MANIFEST = {
  sources: [
    { path: "AGENTS.md", tier: "hot", authority: "canonical", maxAgeDays: 10 },
    "docs",
    { path: "docs/ops", roles: ["operator"] },
    { path: "archive/*.md", tier: "cold", required: false },
  ],
  roles: { coder: { boundaries: ["No releases"] }, operator: {} },
  agents: { claude: { roles: ["coder"], budget: 200 }, ops: { roles: ["operator"] } },
};
const config = (context = MANIFEST) => ({ "cairn.json": { checks: { test: "true" }, context } });
const FILES = {
  ...config(),
  "AGENTS.md": "# Rules\n\nKeep it small.\n",
  "docs/sessions.md": "# Sessions\n\nOne line.\n\nSessions expire after an hour.\n",
  "docs/long.md": "Padding. ".repeat(100),
  "docs/ops/keys.md": "Session keys rotate weekly.\n",
  "archive/cookies.md": "Cookies were signed.\n",
};
const paths = (list) => list.map(({ path }) => path);
const contentOf = ({ root }, path) => readFileSync(join(root, path), "utf8");

test.each([
  [{ sources: ["../other.md"] }, "outside the tree"],
  [{ sources: [".env.local"] }, "file for secrets"],
  [{ sources: ["a.md", "./a.md"] }, "twice"],
  [{ sources: [{ path: "a.md", teir: "hot" }] }, "teir"],
  [{ sources: [], allowedDomains: ["https://nodejs.org"] }, "no scheme"],
  [{ sources: [], agents: { a: { roles: ["nobody"] } } }, 'role "nobody"'],
  [{ sources: [], agents: { a: { budget: 5, memory: { budget: 6 } } } }, "memory budget"],
])("the manifest %j is refused", async (context, cause) => {
  const ledger = await open({ cwd: new Project().write(config(context)).root });
  expect(await refusal(ledger.context.validate())).toMatch(new RegExp(`^INVALID_CONFIG.*${cause}`));
});

test.each([
  "Anti-goals:\n- No refresh in src/auth",
  "## 3. Non–goals ##\n\n* No refresh in src/auth",
  "## 🚫 **Out of scope**\n\nNo refresh in src/auth",
  "## Anti-goal: No refresh in src/auth",
  "Anti-goals\n----------\n1. No refresh in src/auth",
  "**Anti-goals**\n\n- No refresh\n  in src/auth\n\n## Notes\n\n- Other",
  "- **Anti-goal:**\u00a0No refresh in src/auth",
])("an anti-goal is read from %j", (text) => {
  expect(statementsIn("a.md", text)).toMatchObject([
    { kind: "anti_goal", text: "No refresh in src/auth", named: ["src/auth"] },
  ]);
});

test.each([
  ["- **Anti-goal:** X\n- Other", ["anti_goal X"]],
  ["- **Anti-goals:**\n  - X\n    and Y\n- Other", ["anti_goal X and Y"]],
  ["## Goals\n- A\n- **Anti-goal:** X\n- B", ["goal A", "anti_goal X", "goal B"]],
  ["## Anti-goals\n> X", ["anti_goal X"]],
  ["> **Anti-goals:**\n> - X\n> > - Y", ["anti_goal X", "anti_goal Y"]],
])("a label in %j holds for %j", (text, said) => {
  expect(statementsIn("a.md", text).map(({ kind, text }) => `${kind} ${text}`)).toEqual(said);
});

test.each([
  ["*.md", ["a.md"]],
  ["*/api", ["one/api/deep/d.md"]],
  ["*/*.md", ["one/b.md", "two/c.md"]],
  ["one/**/*.md", ["one/api/deep/d.md", "one/b.md"]],
])("the source %s holds %j", async (pattern, held) => {
  const files = Object.fromEntries(
    ["a.md", "one/b.md", "two/c.md", "one/api/deep/d.md"].map((path) => [path, "x"]),
  );
  const ledger = await open({
    cwd: new Project().write({ ...files, ...config({ sources: [pattern] }) }).root,
  });
  expect(paths((await ledger.context.resolve()).sources)).toEqual(held);
});

test("an agent gets its own documents and approved memory, within its budget", async () => {
  const people = await team(FILES);
  const { context } = people.agent;
  const id = await remember(people, "Cookies need the secure flag");
  await people.agent.memory.propose({ text: "Cookies taste good" });
  const given = await context.resolve({ task: "Sign the cookies" });
  expect(paths(given.sources)).toEqual(["AGENTS.md", "docs/sessions.md", "archive/cookies.md"]);
  expect(given).toMatchObject({
    ok: true,
    memories: [{ id }],
    boundaries: ["No releases"],
    leftOut: [{ path: "docs/long.md" }],
  });
  expect(paths((await context.resolve({ task: "Tidy", budget: 9999 })).sources)).toEqual([
    "AGENTS.md",
    "docs/sessions.md",
  ]);
  expect(paths((await context.resolve({ agent: "ops" })).sources)).toContain("docs/ops/keys.md");
  expect((await context.resolve({ budget: 2 })).ok).toBe(false);
  expect(await refusal(context.resolve({ agent: "stranger" }))).toMatch(/^NOT_FOUND/);
});

test("drift is unknown, in sync or drifted, without git", async () => {
  const project = new Project().write(FILES);
  const ledger = await open({ cwd: project.root });
  const drift = () => ledger.context.drift();
  expect((await drift()).state).toBe("unknown");
  const { id } = await ledger.context.snapshot();
  project.write({
    "AGENTS.md": `\ufeff${FILES["AGENTS.md"].replaceAll("\n", "\r\n")}`,
    "other.md": "undeclared",
  });
  expect((await drift()).state).toBe("in_sync");
  project.write({ "docs/long.md": Buffer.from([0xff, 0xfe]) });
  expect(await drift()).toMatchObject({ state: "unknown", unknown: ["docs/long.md is not UTF-8 text."] });
  project.write({ "docs/long.md": "new", "docs/new.md": "" });
  rmSync(join(project.root, "docs/sessions.md"));
  expect((await drift()).drifted).toEqual([
    "docs/long.md has changed",
    "docs/new.md is new",
    "docs/sessions.md is gone",
  ]);
  await ledger.erase({ id, reason: "Private" });
  expect((await drift()).state).toBe("unknown");
  await ledger.context.snapshot();
  travel(11);
  expect((await drift()).drifted).toEqual([expect.stringContaining("AGENTS.md is past its maxAgeDays")]);
});

test("recall cites documents by line, apart from the record, and only those of its reader", async () => {
  const { project, agent, as } = await team(FILES);
  symlinkSync(
    join(new Project().write({ "x.md": "Sessions expire elsewhere" }).root, "x.md"),
    join(project.root, "docs/link.md"),
  );
  await agent.note({ text: "Sessions are flaky" });
  const found = await agent.recall({ query: "when do sessions expire" });
  expect(found.documents[0]).toMatchObject({ path: "docs/sessions.md", line: 5 });
  expect([found.hits.length, ...new Set(paths(found.documents))]).toEqual([1, "docs/sessions.md"]);
  expect(paths((await (await as("ops")).recall({ query: "rotate" })).documents)).toEqual([
    "docs/ops/keys.md",
  ]);
  expect((await agent.recall({ query: "sessions", budget: 100 })).tokens).toBeLessThanOrEqual(100);
  expect((await agent.context.validate()).problems).toEqual([
    expect.stringContaining("leads out of the tree"),
  ]);
});

test("references are fetched only when asked, from allowed domains, and through no other", async () => {
  const other = await mock((_, response) => response.end("forbidden"));
  const site = await mock(({ url }, response) => {
    const location = { "/away": other.url, "/moved": "/page" }[url];
    response.writeHead(location ? 302 : 200, location ? { location } : {}).end("the page");
  });
  const { agent } = await team({
    ...config({ sources: ["a.md"], allowedDomains: [site.host] }),
    "a.md": `See [it](${site.url}/moved).\n${site.url}/away, <${other.url}/x>\n`,
  });
  const listed = (await agent.context.references()).references;
  expect(listed.map(({ isAllowed, places }) => [isAllowed, ...places])).toEqual([
    [true, "a.md:1"],
    [true, "a.md:2"],
    [false, "a.md:2"],
  ]);
  expect(site.requests).toEqual([]);
  const [moved, away] = (await agent.context.references({ fetch: true })).references;
  expect(JSON.stringify(await agent.pack.get({ id: moved.pack }))).toContain("the page");
  expect([away.problem, other.requests]).toEqual([expect.stringContaining("not allowed"), []]);
});

test("a change is applied only after approval, on its base, and once", async () => {
  const { project, agent, person } = await team(FILES);
  const request = { target: "AGENTS.md", content: "# Rules\n", summary: "Shorten" };
  const { id, change, diff } = await agent.context.plan(request);
  expect([diff, (await agent.context.plan(request)).isDuplicate]).toEqual([["-", "-Keep it small."], true]);
  expect(await refusal(agent.context.apply({ id }))).toMatch(/^NOT_ALLOWED/);
  expect(await refusal(agent.decision.resolve({ id: change.question, answer: "approve" }))).toMatch(
    /^NOT_ALLOWED/,
  );
  await person.decision.resolve({ id: change.question, answer: "approve" });
  expect(JSON.stringify((await agent.status()).topics)).toContain(`cairn context apply ${id}`);
  for (const edit of [{ "AGENTS.md": "edited" }, config({ sources: ["AGENTS.md"] })]) {
    project.write(edit);
    expect(await refusal(agent.context.apply({ id }))).toMatch(/^CONFLICT/);
    project.write(FILES);
  }
  const { receipt } = (await agent.context.apply({ id })).change;
  expect([contentOf(project, "AGENTS.md"), (await agent.context.apply({ id })).change.receipt]).toEqual([
    "# Rules\n",
    receipt,
  ]);
  expect(await refusal(agent.context.plan({ ...request, target: "src/main.ts" }))).toMatch(
    /no declared document/,
  );

  expect(await refusal(agent.context.plan({ ...request, target: "docs" }))).toMatch(/^INVALID_INPUT/);

  const denied = await agent.context.plan({
    target: "manifest",
    content: '{"sources": []}',
    summary: "Drop all",
  });
  await person.decision.resolve({ id: denied.change.question, answer: "deny" });
  expect(await refusal(agent.context.apply({ id: denied.id }))).toMatch(/^NOT_ALLOWED/);
});

test("readiness needs every condition, under the manifest that is in force", async () => {
  const { project, agent } = await team(FILES);
  const { context } = agent;
  const use = (task, rest = {}) =>
    context.record({ task, missingCapability: "none", benefits: ["No rereading"], ...rest });
  const { id } = await use("Task 0", { leak: "It saw the keys" });
  expect(await refusal(use("task 0."))).toMatch(/^CONFLICT/);
  expect(await refusal(use("Other", { sources: ["docs/ops/keys.md"] }))).toMatch(/^NOT_ALLOWED/);
  expect(await refusal(use("Other", { promotions: ["project"] }))).toMatch(/^NOT_ALLOWED/);
  expect(await refusal(use("Other", { proof: "test" }))).toMatch(/^GATE_REFUSED/);
  expect((await context.readiness()).unmet.join("\n")).toMatch(
    /1 task of 20\n.*operator\n.*high leak.*\n.*regression test.*\nNo benefit/,
  );
  for (let task = 1; task < 20; task++) await use(`Task ${task}`, { agent: "ops", sources: ["AGENTS.md"] });
  expect(await refusal(context.leak({ id, check: "test" }))).toMatch(/has not run/);
  await agent.check({ name: "test" });
  await context.leak({ id, check: "test" });
  expect(await context.readiness()).toMatchObject({ isReady: true, tasks: 20 });
  await context.record({ task: "Unassessed" });
  expect(project.cairn("context", "readiness", "--enforce")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("not assessed"),
  });
  project.write(config({ ...MANIFEST, allowedDomains: ["example.com"] }));
  expect(await context.readiness()).toMatchObject({ isReady: false, tasks: 0, excluded: 21 });
});

test("the reality check finds stated anti-goals in new lines, and lists what it cannot know", async () => {
  const { project, agent } = await team({
    ...config({ sources: ["spec.md"] }),
    "spec.md":
      "**Goal:** Keep auth explicit\nFiles: src/auth\n\n## Anti-goals\n\n- Implicit token refresh\n- Editing src/legacy.ts\n\nWe also dislike caching.\n",
    "src/auth/old.ts": "refreshToken();\n",
  });
  await agent.context.snapshot();
  project.write({ "src/auth/old.ts": "refreshToken();\ndislikeCaching();\n" });
  expect(await agent.context.check()).toMatchObject({
    verdict: "unknown",
    unknown: ["Check test has not run"],
  });
  await agent.check({ name: "test" });
  expect((await agent.context.check()).verdict).toBe("clear");
  project.write({ "src/auth/new.ts": "\nawait refreshTokens();\n", "src/legacy.ts": "" });
  const { verdict, conflicts, unknown } = await agent.context.check();
  expect([verdict, ...conflicts.map(({ origin, where }) => `${origin} ${where}`)]).toEqual([
    "review",
    "spec.md:6 src/auth/new.ts:2",
    "spec.md:7 src/legacy.ts",
  ]);
  expect(unknown[0]).toBe("No stated goal or constraint covers src/legacy.ts");
  const inChinese = await agent.context.check({ task: "加入全局缓存", intents: ["Anti-goals:\n- 全局缓存"] });
  expect(inChinese.conflicts.at(-1).where).toEqual(["the task"]);
});

test("words that agree with an anti-goal are no conflict", async () => {
  const { project, agent } = await team();
  project.write({
    "a.ts": [
      "// Implicit token refresh is what we must keep out",
      "/* The caller",
      "   refreshes the token */ signIn(); // token refresh is explicit",
      'throw new Error("Implicit token refresh is not allowed");',
      "implicitTokenRefresh: false,",
      'get("https://id.example/a//b", refreshToken);',
    ].join("\r\n"),
    "b.py": '"""\nImplicit token refresh\n"""\n# refresh the token\nif not valid: refresh_token()\n',
    "c.md": "We don't refresh tokens.\nTokens are refreshed implicitly, so nobody has to sign in.\n",
  });
  const conflicts = async (task, antiGoal = "Implicit token refresh") =>
    (await agent.context.check({ task, intents: [`Anti-goals: ${antiGoal}`] })).conflicts.flatMap(
      ({ where }) => where,
    );
  for (const task of ["Remove the implicit token refresh", "Add login without token refresh"])
    expect(await conflicts(task)).toEqual(["a.ts:6", "b.py:5", "c.md:2"]);
  expect(await conflicts("Add token refresh without a new page")).toContain("the task");
  expect(await conflicts("Remove the cache", "Removing the cache")).toEqual(["the task"]);
});

test("a scaffold follows its plan, starts a workflow, and never overwrites an edit", async () => {
  const { project, agent } = await team();
  const states = async (rest) =>
    (await agent.context.feature({ name: "Log in", ...rest })).pages.map(({ state }) => state);
  expect(await states({ goal: "Add login", acceptance: ["It logs in"] })).toEqual([
    "written",
    "written",
    "written",
  ]);
  const plan = contentOf(project, "docs/specs/log-in/plan.md").replace("Design", "Sketch");
  project.write({ "docs/specs/log-in/plan.md": plan });
  expect(await states({ goal: "Add a login", start: true })).toEqual(["written", "kept", "written"]);
  expect(contentOf(project, "docs/specs/log-in/plan.md")).toBe(plan);
  expect((await agent.status()).workflow.phases).toMatchObject([
    { id: "sketch" },
    { dependsOn: ["sketch"], acceptance: ["It logs in"] },
    { id: "verify" },
  ]);
  project.write({ "docs/specs/log-in/tasks.md": "- [x] mine\n" });
  expect(await states()).toEqual(["unchanged", "kept", "kept"]);
});
