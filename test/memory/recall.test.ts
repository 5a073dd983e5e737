import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { memoryStore } from "../../src/sdk/testing.js";
import { remember, team } from "../decisions/support.js";
import { note, open } from "../support/ledgers.js";
import { lacksPublicData, publicJson } from "../support/public-data.js";
import { scratchFolder } from "../support/scratch.js";
import { NOTES, QUESTIONS } from "./coding-questions.js";

async function holding(events) {
  const ledger = await open({ store: memoryStore(), cwd: scratchFolder() });
  const ids = (await ledger.append(events)).events.map(({ id }) => id);
  const places = async (query, limit = 10) =>
    (await ledger.recall({ query, limit })).hits.map(({ eventId }) => ids.indexOf(eventId));
  return { ledger, places };
}

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

describe("words", () => {
  const TEXTS = [
    "parseHTTPResponse drops the retry_count header",
    "Moved the handler to src/auth/index.ts",
    "Moved the handler to src/billing/index.ts",
    "Le café à Zürich, Straße",
    "数据库连接池已满",
    "キャッシュを削除しました",
    "데이터베이스를 백업했다",
    "Ошибка авторизации",
    "The authentication layer was rewritten",
    "Upgraded to v2.14.0",
    "Upgraded to v2.0.14",
  ];

  test.each([
    ["http response", 0],
    ["PARSE_HTTP_RESPONSE", 0],
    ["retryCount", 0],
    ["auth/index.ts", 1],
    ["./src/billing/index.ts", 2],
    ["cafe zurich", 3],
    ["strasse", 3],
    ["Zu\u0308rich", 3],
    ["连接池", 4],
    ["池", 4],
    ["ｷｬｯｼｭ", 5],
    ["데이터베이스", 6],
    ["ошибка", 7],
    ["rewrite", 8],
    ["authn layers", 8],
    ["v2.14.0", 9],
  ])("%s is found", async (query, place) => {
    expect((await (await holding(TEXTS.map(note))).places(query))[0]).toBe(place);
  });

  test.each(["kubernetes", "the of", "?!", "constructor __proto__"])("%s finds nothing", async (query) => {
    expect(await (await holding(TEXTS.map(note))).places(query)).toEqual([]);
  });
});

test("an actor, a date and the session around a note all count", async () => {
  const said = (text, actor, at, session) => ({ ...note(text), actor, at, session });
  const { places } = await holding([
    said("Fixed the build", "codex", "2026-03-05"),
    said("Fixed the build", "claude", "2026-06-20"),
    said("Fixed the build", "gemini", "2026-09-01"),
    said("Which port does the proxy use?", "person", "2026-10-01", "s"),
    said("Unrelated", "claude", "2026-10-01"),
    said("8443, behind TLS", "claude", "2026-10-01", "s"),
  ]);
  const first = async (query) => (await places(query))[0];
  expect(
    await Promise.all(["build", "what did codex fix", "the build in June", "build 2026-03-05"].map(first)),
  ).toEqual([2, 0, 1, 0]);
  expect(await places("proxy port")).toEqual([3, 5]);
});

test("every hit says how it stands, and what was turned down is left out", async () => {
  const crew = await team();
  const { project, agent, person } = crew;
  const approved = await remember(crew, "Queue jobs are idempotent");
  const stale = await remember(crew, "Queue names are in the readme", { files: ["README.md"] });
  const { id: candidate } = await agent.memory.propose({ text: "Queue depth is alarming" });
  await person.memory.reject({ ids: [(await agent.memory.propose({ text: "Queue is cursed" })).id] });
  const { id: old } = await agent.decision.record({ title: "Queue in Redis", reason: "Simple" });
  const { id: current } = await agent.decision.supersede({
    id: old,
    title: "Queue in SQS",
    reason: "Durable",
  });
  const { id: answer } = await person.decision.resolve({
    id: (await agent.decision.ask({ question: "Drain the queue?" })).id,
    answer: "At night",
  });
  project.write({ "README.md": "changed" });
  const { hits } = await agent.recall({ query: "queue" });
  expect(Object.fromEntries(hits.map(({ eventId, standing }) => [eventId, standing]))).toEqual({
    [approved]: "approved",
    [stale]: "stale",
    [candidate]: "unreviewed",
    [old]: "superseded",
    [current]: "unreviewed",
    [answer]: "approved",
  });
  expect(hits.at(-1).eventId).toBe(old);
  expect((await agent.recall({ query: "queue", at: old, kinds: ["decision"] })).hits).toMatchObject([
    { eventId: old, standing: "unreviewed" },
  ]);
});

test("it answers what changed, what is next and known traps", async () => {
  const crew = await team();
  const { agent } = crew;
  const trap = await remember(crew, "Seeding wipes the local database", { kind: "gotcha" });
  await agent.workflow.start({ goal: "Ship", plan: "- form\n- docs" });
  const { id: overtaken } = await agent.handoff({ summary: "Began", next: "Build the form" });
  const { id: phase } = await agent.phase.commit({ id: "form", summary: "Built the form" });
  const { id: handoff } = await agent.handoff({ summary: "Half done", next: "Write the docs" });
  const { id: risk } = await agent.note({ text: "Uploads work", risks: ["Large files time out"] });
  await agent.note({ text: "Lunch changed nothing, next" });
  const ids = async (query) => (await agent.recall({ query })).hits.map(({ eventId }) => eventId);
  expect(await ids("What changed recently?")).toEqual([handoff, phase, overtaken]);
  expect(await ids("what should I do next?")).toEqual([handoff]);
  expect((await agent.recall({ query: "what next" })).nextAction).toContain("cairn phase start docs");
  expect(await ids("known traps")).toEqual([trap, risk]);
  expect(await ids("any gotchas with uploads?")).toEqual([risk]);
});

test("the text fits the budget, and shows the part that matched", async () => {
  const { project, agent } = await team();
  const filler = "Nothing of note here. ".repeat(400);
  await agent.append(
    Array.from({ length: 12 }, (_, index) =>
      note(`${filler}The zeppelin ${index} \u001b[2J landed. ${filler}`),
    ),
  );
  for (const budget of [150, 600, 2000]) {
    const text = project.ok("recall", "zeppelin", "--budget", String(budget));
    const { hits, omitted } = await agent.recall({ query: "zeppelin", budget });
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(budget * 3);
    expect([text.match(/zeppelin/g).length, omitted]).toEqual([hits.length, 10 - hits.length]);
    expect(text).not.toContain("\u001b");
  }
});

test("the index gives the same answers kept up, restored or rebuilt", async () => {
  const { project, agent, as } = await team();
  const texts = Object.values(NOTES);
  const ask = (ledger) =>
    Promise.all(["shared cache worker", "item4500"].map((query) => ledger.recall({ query })));
  for (let batch = 0; batch < 5; batch++) {
    const numbers = Array.from({ length: 1000 }, (_, index) => batch * 1000 + index);
    await agent.append(
      numbers.map((n) => ({ ...note(`${texts[n % texts.length]} shared item${n}`), session: `s${n % 7}` })),
    );
    await ask(batch % 2 === 0 ? agent : await as("claude"));
  }
  const kept = await ask(agent);
  expect(kept[1].hits[0].text).toContain("item4500");
  expect(await ask(await as("claude"))).toEqual(kept);
  rmSync(join(project.ledger, "cache"), { recursive: true });
  expect(await ask(await as("claude"))).toEqual(kept);
});

test("model-labelled coding questions", async ({ annotate }) => {
  const names = Object.keys(NOTES);
  const { places } = await holding(Object.values(NOTES).map(note));
  const ranks = [];
  for (const [query, name] of QUESTIONS) ranks.push((await places(query, 3)).indexOf(names.indexOf(name)));
  const [first, topThree] = [
    ranks.filter((rank) => rank === 0).length,
    ranks.filter((rank) => rank >= 0).length,
  ];
  await annotate(`Of ${ranks.length}: ${first} first, ${topThree} in the top three`);
  expect(topThree / ranks.length).toBeGreaterThanOrEqual(0.85);
});

/** Each question's share of its evidence among the top ten hits. LoCoMo's authors labelled the evidence. */
async function sharesIn({ conversation, qa }) {
  const turns = Object.keys(conversation)
    .filter((name) => /^session_\d+$/.test(name))
    .flatMap((session) => {
      const at = new Date(conversation[`${session}_date_time`].replace(/^(.*) on (.*)$/, "$2 $1 UTC"));
      return conversation[session].map((turn) => ({ ...turn, session, at }));
    });
  const { places } = await holding(
    turns.map(({ text, blip_caption, speaker, session, at }) => ({
      ...note([text, blip_caption].join(" ").trim()),
      actor: speaker,
      session,
      at,
    })),
  );
  const shares = [];
  for (const { question, category, evidence = [] } of qa) {
    const wanted = evidence
      .map((id) => turns.findIndex(({ dia_id }) => dia_id === id))
      .filter((place) => place !== -1);
    if (category > 4 || wanted.length === 0) continue;
    const found = await places(question);
    shares.push(mean(wanted.map((place) => Number(found.includes(place)))));
  }
  return shares;
}

// The weights were chosen with the first three conversations in view, and never the last two.
test.skipIf(lacksPublicData)("Recall@10 on LoCoMo", async ({ annotate }) => {
  const shares = [];
  for (const conversation of publicJson("locomo/half.json")) shares.push(await sharesIn(conversation));
  const parts = { seen: shares.slice(0, 3).flat(), "held out": shares.slice(3).flat(), all: shares.flat() };
  await annotate(
    Object.entries(parts)
      .map(([name, some]) => `${name} ${mean(some).toFixed(3)} of ${some.length}`)
      .join("; "),
  );
  expect(mean(parts["held out"])).toBeGreaterThanOrEqual(0.73);
});
