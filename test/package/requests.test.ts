// What holds for every feature's operations.

import { readFileSync } from "node:fs";
import * as Effect from "effect/Effect";
import { expect, test } from "vitest";
import { requireCheckName } from "../../projections/evidence/checks.js";
import { METHODS } from "../../scripts/methods.js";
import { FEATURES } from "../../src/features.js";
import { toolsOf } from "../../src/mcp/surface.js";
import { op } from "../../src/operation/context.js";
import { git } from "../../src/platform/git.js";
import { AT_A_TERMINAL, remember, team } from "../decisions/support.js";
import { Project } from "../support/scratch.js";

const CONFIG = {
  checks: { test: "true" },
  context: { sources: ["rules.md"] },
  delegation: {
    workers: {
      docs: { endpoint: "local", kinds: ["documentation"], command: ["true"], writeScope: ["docs"] },
    },
    trust: { runs: 1 },
  },
};

/** The types of the events that a request adds, and how many commits hold them. */
async function written({ agent }, request) {
  const commits = async () =>
    (await agent.verify()).chains
      .filter(({ chain }) => chain.startsWith("work/"))
      .reduce((sum, one) => sum + one.commits, 0);
  const [before, head] = [await commits(), await agent.head()];
  await request();
  const types = [];
  for await (const { type } of agent.read({ after: head ?? undefined })) types.push(type);
  return { commits: (await commits()) - before, types: types.join(" ") };
}

test("one request is one commit", async () => {
  const both = await team({ "cairn.json": CONFIG, "rules.md": "Old\n" });
  const { agent, person } = both;
  const one = (types) => ({ commits: 1, types });

  const judge = () => agent.delegate.judge({ task: "Release", files: ["src/auth/keys.ts"], kind: "release" });
  expect(await written(both, judge)).toEqual(one("decision.asked decision.asked judgment.served"));
  const asked = (await agent.decision.list()).questions.map(({ id }) => id);
  expect((await agent.delegate.card()).recommendations.flatMap(({ question }) => question ?? [])).toEqual(
    asked,
  );

  const plan = () => agent.context.plan({ target: "rules.md", content: "New\n", summary: "Rules" });
  const racing = () => Promise.all([plan(), plan()]);
  expect(await written(both, racing)).toEqual(one("decision.asked context.change_planned"));

  const handoff = () => agent.handoff({ summary: "Half", next: "The rest", to: "codex" });
  expect(await written(both, handoff)).toEqual(one("handoff.recorded delegation.packed"));

  const id = await remember(both, "The tests need TZ=UTC");
  const supersede = () => person.memory.supersede({ id, text: "The tests set TZ" }, AT_A_TERMINAL);
  expect(await written(both, supersede)).toEqual(one("memory.proposed memory.reviewed"));
  expect((await agent.memory.list()).memories).toMatchObject([
    { text: "The tests set TZ", status: "approved" },
  ]);

  const { receipt } = await agent.delegate.run(
    { worker: "docs", task: "Write", execute: true },
    AT_A_TERMINAL,
  );
  await person.delegate.review({ id: receipt.id, verdict: "accept" });
  expect(await written(both, () => agent.delegate.trust({ request: true }))).toEqual(
    one("decision.asked delegation.trust_requested"),
  );
});

test("a refusal that pure code throws reaches a handler inside an operation, and a bug does not", () => {
  const handled = (action) =>
    Effect.runSyncExit(
      Effect.catch(
        op(function* () {
          yield* Effect.void;
          action();
        })(),
        ({ code }) => Effect.succeed(code),
      ),
    );
  expect(handled(() => requireCheckName("!"))).toMatchObject({ value: "INVALID_INPUT" });
  expect(handled(() => JSON.parse("{"))._tag).toBe("Failure");
});

test("MCP's groups hold only what has opted in, and no field that makes a worktree or reads a chosen path", () => {
  const operations = [...METHODS.values()];
  const later = { ...METHODS.get("task.list"), name: "task purge", mcp: undefined };
  const offered = (...extras) =>
    Object.fromEntries(
      toolsOf(FEATURES, [...operations, later], extras).map(({ name, actions }) => [
        name,
        actions.flatMap(({ fields }) => fields),
      ]),
    );
  for (const group of ["all", "task"]) {
    expect(offered(group)).not.toHaveProperty("task_purge");
    expect(offered(group).task_claim).toEqual(["id", "lease"]);
  }
  expect(offered("all").verify).toEqual(["keys"]);
  expect(offered("task_purge")).toHaveProperty("task_purge");
  expect(offered("task_claim", "all").task_claim).toContain("worktree");
});

test("a feature that a project does not use shows nowhere in its status or brief", () => {
  const project = Project.repository({ "cairn.json": CONFIG });
  project.start(["build"]);
  expect(project.json("status").topics).toEqual([]);
  expect(project.ok("status") + project.ok("resume")).not.toMatch(
    /decision|memor|task|message|graph|finding|context|delegat|session|pack/i,
  );
  project.ok("task", "add", "Parse");
  expect(project.ok("status")).toMatch(/task/i);
});

test("the memory provider gets no signing key", () => {
  const provider = { command: ["sh", "-c", `echo "[$CAIRN_SIGNING_KEY]" > seen; echo '{"candidates":[]}'`] };
  const project = Project.repository({ "cairn.json": { memory: { provider } } });
  project.ok("note", "Something to send");
  project.run(["memory", "consolidate", "--provider"], {
    env: { ...process.env, CAIRN_SIGNING_KEY: "dummy-value" },
  });
  expect(readFileSync(`${project.root}/seen`, "utf8")).toBe("[]\n");
});

test("the caller's signal stops the memory provider", async () => {
  const { agent } = await team({ "cairn.json": { memory: { provider: { command: ["sleep", "600"] } } } });
  await agent.note({ text: "Something to send" });
  const consolidating = agent.memory.consolidate({ provider: true }, { signal: AbortSignal.timeout(300) });
  await expect(consolidating).rejects.toMatchObject({ code: "PROVIDER_FAILED" });
});

test("git's complaints keep their letters", async () => {
  await expect(git(Project.repository().root, ["add", "naïve-远程"])).rejects.toThrow("'naïve-远程'");
});
