// A project with something in every panel: two agents make an assistant's tool safe, and are halfway there.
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

export async function story() {
  const project = assistant().write({
    "cairn.json": { checks: { test: "node scripts/test.js" } },
    "scripts/test.js": "",
    "scripts/lint.js": "",
    "scripts/types.js": "process.exit(2);",
  });
  const as = (actor, session?) => openLedger({ cwd: project.root, actor, session });
  const [claude, codex, owner] = [
    await as("claude", "7f3a2c"),
    await as("codex", "b81e04"),
    await as("owner"),
  ];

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
  await claude.check({ name: "lint", command: ["node", "scripts/lint.js"] });
  project.write({ "src/routes.ts": `${ROUTES}app.listen(8080);\n` });
  await claude.check({ name: "test" });
  await claude.check({ name: "types", command: ["node", "scripts/types.js"] });
  await claude.decision.ask({
    question: "Should a refused call be written to the audit log too?",
    options: ["yes", "no"],
    recommend: "yes",
  });
  await Promise.all([codex.close(), owner.close()]);

  const repair = () => {
    addExample(project, "repair");
    return claude.graph.scan();
  };
  return { project, claude, source, repair };
}
