import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { AGENT_VARIABLES } from "../../src/features/decisions/steps.js";
import { collect } from "../support/ledgers.js";
import { Project } from "../support/scratch.js";
import { AT_A_TERMINAL, enact, overMcp, team } from "./support.js";

const NOT_ALLOWED = { code: "NOT_ALLOWED" };
const DROP = { question: "Drop the table?", options: ["yes", "no"] };

beforeEach(() => {
  for (const name of AGENT_VARIABLES) vi.stubEnv(name, "");
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

const later = (ms) => vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + ms });

describe("a decision", () => {
  test("keeps its reasons, and is superseded", async () => {
    const { agent } = await team();
    const fields = {
      reason: "It survives a deploy",
      alternatives: ["Cookies"],
      constraints: ["One region"],
      files: ["README.md"],
    };
    const first = await agent.decision.record({ title: "Redis", ...fields });
    expect(first.decision).toMatchObject({ ...fields, status: "unreviewed", actor: "claude" });
    const second = await agent.decision.supersede({
      id: first.id.toLowerCase(),
      title: "Postgres",
      reason: "Fewer",
    });
    expect(await agent.decision.show({ id: `cairn:${first.id}` })).toMatchObject({
      status: "superseded",
      supersededBy: second.id,
    });
    expect((await agent.decision.list()).decisions.map(({ title }) => title)).toEqual(["Postgres"]);
    expect((await agent.decision.list({ at: first.id })).decisions.map(({ title }) => title)).toEqual([
      "Redis",
    ]);
    await expect(agent.decision.supersede({ id: first.id, title: "x", reason: "y" })).rejects.toMatchObject({
      code: "INVALID_TRANSITION",
    });
  });

  test("that a person approved cannot be lifted by an agent, by any road", async () => {
    const crew = await team();
    const { agent, person } = crew;
    const id = await enact(crew, "block", { paths: ["README.md"] });
    const verdict = async () => (await agent.guard({ files: ["README.md"] })).verdict;
    await expect(agent.decision.reject({ id })).rejects.toMatchObject(NOT_ALLOWED);
    await expect(agent.memory.retract({ id, reason: "x" })).rejects.toMatchObject({ code: "INVALID_INPUT" });
    const draft = await agent.decision.supersede({ id, title: "No rule", reason: "It is in the way" });
    expect(draft.outranking).toBe(id);
    const redraft = await agent.decision.supersede({ id: draft.id, title: "Still none", reason: "Really" });
    await expect(agent.decision.approve({ id: redraft.id, by: "person" })).rejects.toMatchObject(NOT_ALLOWED);
    expect(await verdict()).toBe("block");
    await person.decision.approve({ id: redraft.id });
    expect(await verdict()).toBe("allow");
  });

  test("typed at a terminal is approved, unless the terminal is an agent's", async () => {
    const { agent } = await team();
    const record = async () =>
      (await agent.decision.record({ title: "A", reason: "B" }, AT_A_TERMINAL)).decision;
    expect(await record()).toMatchObject({ status: "approved", review: { via: "terminal" } });
    vi.stubEnv("CURSOR_AGENT", "1");
    expect(await record()).toMatchObject({ status: "unreviewed" });
  });

  test.each([
    { policy: "block" },
    { paths: ["a"] },
    { policy: "block", paths: ["!a"] },
    { policy: "warn", commands: ["# x"] },
  ])("with a policy that could match nothing is refused: %j", async (rest) => {
    const { agent } = await team();
    await expect(agent.decision.record({ title: "A", reason: "B", ...rest })).rejects.toMatchObject({
      code: "INVALID_INPUT",
    });
  });
});

describe("a question", () => {
  test("is asked once, even by two at a time, and again once it is answered", async () => {
    const { agent, as, person } = await team();
    const twin = { question: "drop  the table", options: ["no", "yes"] };
    const both = await Promise.all([agent.decision.ask(DROP), (await as("claude")).decision.ask(twin)]);
    expect(both[0].id).toBe(both[1].id);
    expect(both.filter(({ isDuplicate }) => isDuplicate)).toHaveLength(1);
    await person.decision.resolve({ id: both[0].id, answer: "NO" });
    expect((await agent.decision.ask(DROP)).id).not.toBe(both[0].id);
  });

  test("with a key stays the same question after its answer", async () => {
    const { agent, person } = await team();
    const { id } = await agent.decision.ask({ ...DROP, key: "step-1" });
    await person.decision.resolve({ id, answer: "1" });
    expect(await agent.decision.ask({ ...DROP, key: "step-1" })).toMatchObject({
      id,
      question: { answer: "yes" },
    });
  });

  test("records who answered and how", async () => {
    const { project, agent, as } = await team();
    const ask = async (question) => (await agent.decision.ask({ ...DROP, question })).id;
    const typed = await agent.decision.resolve({ id: await ask("A?"), answer: "yes" }, AT_A_TERMINAL);
    const relayed = await (await as("codex")).decision.resolve({
      id: await ask("B?"),
      answer: "yes",
      by: "the owner",
    });
    const input = { id: await ask("C?"), answer: "yes", by: "the owner" };
    const elicited = await overMcp(project, "decision.resolve", input, () => "no");
    expect([typed, relayed, elicited].map(({ question }) => question)).toMatchObject([
      { answer: "yes", resolution: { via: "terminal", by: "claude" } },
      { answer: "yes", resolution: { via: "relayed", by: "the owner", actor: "codex" } },
      { answer: "no", resolution: { via: "elicitation", by: "the user of claude" } },
    ]);
    expect((await overMcp(project, "decision.ask", DROP, () => null)).question.status).toBe("open");
    expect((await overMcp(project, "decision.ask", DROP, () => "no")).question.answer).toBe("no");
  });

  test("is not its asker's to answer, under any name in the same session, unless cairn.json allows it", async () => {
    const { project, as } = await team();
    const asker = await as("claude", { session: "s1" });
    const { id } = await asker.decision.ask({ ...DROP, blocking: true });
    await expect(asker.decision.resolve({ id, answer: "yes", by: "the owner" })).rejects.toMatchObject(
      NOT_ALLOWED,
    );
    await expect(asker.decision.withdraw({ id, reason: "x" })).rejects.toMatchObject(NOT_ALLOWED);
    await expect(
      (await as("other", { session: "s1" })).decision.resolve({ id, answer: "yes" }),
    ).rejects.toMatchObject(NOT_ALLOWED);
    project.write({ "cairn.json": { decisions: { allowSelfApproval: true } } });
    await expect(asker.decision.resolve({ id, answer: "maybe" })).rejects.toMatchObject({
      code: "INVALID_INPUT",
    });
    expect((await asker.decision.resolve({ id, answer: "yes" })).question.status).toBe("answered");
  });

  test("that blocks holds its own phase and the finish shut, and expiry opens neither", async () => {
    const { agent, person } = await team();
    await agent.workflow.start({ goal: "Ship", plan: "- build\n- docs" });
    const ask = () => agent.decision.ask({ ...DROP, recommend: "yes", blocking: true, expires: "1h" });
    const { id } = await ask();
    const commit = (phase) => agent.phase.commit({ id: phase, summary: "Done" });
    const refused = { code: "GATE_REFUSED", message: expect.stringContaining(id) };
    expect((await agent.status()).nextCommand).toContain(id);
    await commit("docs");
    later(7_200_000);
    expect(await agent.decision.wait({ id })).toMatchObject({ status: "expired", answer: null });
    await expect(commit("build")).rejects.toMatchObject(refused);
    await expect(agent.workflow.finish({ summary: "Done" })).rejects.toMatchObject(refused);
    await expect(person.decision.resolve({ id, answer: "yes" })).rejects.toMatchObject({
      code: "INVALID_TRANSITION",
    });
    await person.decision.resolve({ id: (await ask()).id, answer: "no" });
    expect((await commit("build")).phase.closing.verdict).toBe("unverified");
  });

  test("that is overridden leaves the closing overridden", async () => {
    const { agent } = await team();
    await agent.workflow.start({ goal: "Ship" });
    const { id } = await agent.decision.ask({ ...DROP, blocking: true });
    const { report } = await agent.workflow.finish({ summary: "Done", override: "Nobody is in" });
    expect(report).toMatchObject({
      verdict: "overridden",
      decisionsAwaitingReview: [expect.stringContaining(id)],
    });
  });

  test("answered in two clones has one answer, and the loser is told", async () => {
    const { project, agent, as } = await team();
    const remote = new Project();
    remote.git("init", "-q", "--bare");
    project.git("remote", "add", "origin", remote.root);
    const { id } = await agent.decision.ask(DROP);
    project.ok("sync");
    const clone = new Project();
    clone.git("clone", "-q", remote.root, ".");
    clone.ok("sync");
    await (await as("first")).decision.resolve({ id, answer: "yes" });
    clone.ok("decision", "resolve", id, "no", "--actor", "second");
    for (const side of [project, clone, project]) side.ok("sync");
    expect([project, clone].map((side) => side.json("decision", "show", id).answer)).toEqual(["yes", "yes"]);
    expect(clone.ok("status", "--actor", "second")).toContain(
      "Your answer “no” lost to first, who answered “yes”",
    );
    expect(project.ok("status", "--actor", "first")).not.toContain("lost");
  });

  test("can be awaited from another process", async () => {
    const { project, agent } = await team();
    const { id } = await agent.decision.ask(DROP);
    await expect(agent.decision.wait({ id, timeout: 0.05 })).rejects.toMatchObject({ code: "TIMED_OUT" });
    const waiting = agent.decision.wait({ id });
    project.ok("decision", "resolve", id, "no", "--actor", "person");
    expect((await waiting).answer).toBe("no");
  });

  test("answered alike three times in a row proposes a policy, once, and for review only", async () => {
    const { agent, person } = await team();
    const proposals = [];
    for (const answer of ["no", "yes", "no", "no", "no", "no"]) {
      const { id } = await agent.decision.ask({ ...DROP, commands: ["dropdb shop"] });
      proposals.push((await person.decision.resolve({ id, answer })).proposed);
    }
    expect(proposals.map(Boolean)).toEqual([false, false, false, false, true, false]);
    const verdict = async () => (await agent.guard({ commands: ["dropdb shop"] })).verdict;
    expect(await verdict()).toBe("allow");
    await expect(agent.decision.approve({ id: proposals[4] })).rejects.toMatchObject(NOT_ALLOWED);
    const { decision } = await person.decision.approve({ id: proposals[4] });
    expect(await verdict()).toBe("block");
    await person.erase({ id: decision.sources[0], reason: "Private" });
    expect(await person.decision.show({ id: decision.id })).toMatchObject({
      title: expect.not.stringContaining("Drop"),
      doubts: [{ fate: "erased" }],
    });
  });
});

describe("the report", () => {
  test("has every flagged note, however many there are", async () => {
    const { agent } = await team();
    await agent.workflow.start({ goal: "Ship" });
    const texts = Array.from({ length: 45 }, (_, index) => `Check ${index}`);
    await Promise.all(
      texts.map((text) => agent.note({ text, attention: "review", risks: [`${text} fails`] })),
    );
    const written = (await collect(agent.read({ types: ["note.added"] }))).map(({ data }) => data.text);
    const { report } = await agent.workflow.finish({ summary: "Done" });
    expect(report.decisionsAwaitingReview).toEqual(written);
    expect(report.risks).toHaveLength(45);
  });

  test("says so if git cannot tell what is uncommitted", async () => {
    const { project, agent } = await team();
    await agent.workflow.start({ goal: "Ship" });
    project.write({ ".git/index": "broken" });
    expect(project.ok("finish", "--summary", "Done")).toContain("`git status` failed");
  });
});
