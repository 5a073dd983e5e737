import { request } from "node:http";
import { expect, test } from "vitest";
import { collect, deposit, note, open } from "../support/ledgers.js";
import { Remote } from "../support/remote.js";
import { Project } from "../support/scratch.js";
import { served, viewing } from "./support.js";

const statusOf = (url, options = {}) =>
  new Promise((resolve, reject) => {
    request(url, options, (response) => resolve(response.resume().statusCode))
      .on("error", reject)
      .end();
  });
const ids = (events) => events.map(({ id }) => id);
const asJson = (value) => JSON.parse(JSON.stringify(value));

test("the command serves this machine, with the token, for reading only, and creates nothing", async () => {
  const project = new Project();
  const { url, token, stop } = await viewing(project);
  const { origin, hostname } = new URL(url);
  expect(hostname).toBe("127.0.0.1");
  const statuses = await Promise.all([
    statusOf(url),
    statusOf(`${origin}/api/now`, { headers: { Authorization: `Bearer ${token}` } }),
    statusOf(origin),
    statusOf(`${origin}/api/changes?token=wrong`),
    statusOf(url, { headers: { Host: "example.com" } }),
    statusOf(url, { headers: { Origin: "https://example.com" } }),
    statusOf(url, { method: "POST" }),
    statusOf(`${origin}/api/constructor?token=${token}`),
    statusOf(`${origin}/api/now?at=noon&token=${token}`),
    statusOf(`${origin}/api/history?end=-1&token=${token}`),
  ]);
  expect(statuses).toEqual([200, 200, 401, 401, 403, 403, 405, 404, 400, 400]);
  expect(project.json("view", "--port", new URL(url).port).error.hint).toContain("another --port");
  expect((await stop()).status).toBe(0);
  expect(project.cairn("verify").stdout).toContain("There is no ledger");
});

test("a stream begins with the state of the logs, and tells of each new one", async () => {
  const project = new Project();
  const ledger = await open({ cwd: project.root });
  const { address } = await served({ cwd: project.root });
  const states = new Set();
  for await (const chunk of (await fetch(address("changes"))).body.pipeThrough(new TextDecoderStream())) {
    expect(chunk).toMatch(/^data: \w{16}\n\n/);
    if (states.add(chunk).size === 3) break;
    await ledger.note({ text: "live" });
  }
});

test("the history is the log, through a late chain and an erasure", async () => {
  const remote = new Remote();
  const [one, other] = [remote.clone(), remote.clone()];
  const [here, there] = [await open({ cwd: one.root }), await open({ cwd: other.root, actor: "codex" })];
  const { ask } = await served({ cwd: one.root });
  for (let round = 0; round < 12; round++) {
    await here.append(
      Array.from({ length: 40 }, (_, n) => deposit("a".repeat(900), n, { session: `s${n % 3}` })),
    );
    await here.append([{ type: "pinged", data: {} }]);
    await there.append([note(`private ${round}`)]);
    expect((await ask("moment")).total).toBe(41 * (round + 1));
  }
  await there.sync();
  await here.sync();
  const all = await collect(here.read({ log: "all" }));
  expect(all).toHaveLength(504);
  for (const end of [7, 310, 504])
    expect(ids((await ask("history", { end, limit: 250 })).rows)).toEqual(
      ids(all.slice(Math.max(0, end - 250), end)),
    );
  const at = all[333].id;
  expect(await ask("moment", { at })).toMatchObject({ count: 334, event: { id: at } });
  expect(ids((await ask("history", { session: "s1", at })).rows)).toEqual(
    ids(all.slice(0, 334).filter(({ session }) => session === "s1")),
  );
  expect((await ask("history", { log: "activity" })).total).toBe(12);
  expect((await ask("facets")).actor).toEqual([
    ["codex", 12],
    ["tester", 492],
  ]);
  const signed = (await ask("integrity")).chains.filter(({ signature }) => signature !== null);
  expect(signed).toMatchObject(
    Array(2).fill({ state: "intact", isTrusted: true, signature: expect.stringContaining("own key") }),
  );

  const { id } = all.find(({ actor }) => actor === "codex");
  await here.erase({ id, reason: "Private" });
  const { rows } = await ask("sources", { ids: `${id},7ZZZZZZZZZZZZZZZZZZZZZZZZZ` });
  expect(rows).toMatchObject([{ id, erased: true, data: { text: "[erased]" } }]);
});

test("any point of the past, in any order, is what the SDK says of it", async () => {
  const remote = new Remote();
  const [one, other] = [remote.clone(), remote.clone()];
  const [here, there] = [await open({ cwd: one.root }), await open({ cwd: other.root })];
  const points = [];
  await here.workflow.start({ goal: "Ship it" });
  for (let round = 0; round < 10; round++) {
    const { id } = await here.task.add({ title: `Task ${round}` });
    await there.task.add({ title: `Theirs ${round}` });
    await here.append([deposit("a".repeat(70_000), round)]);
    if (round % 2 === 0) await here.task.claim({ id });
    points.push((await here.handoff({ summary: `Round ${round}`, next: "More" })).id);
  }
  const { ask } = await served({ cwd: one.root, actor: "tester" });
  const agree = async (rounds) => {
    for (const at of rounds.map((round) => points[round])) {
      const [{ status }, board] = [await ask("workflow", { at }), await ask("tasks", { at })];
      expect([status, board]).toEqual(asJson([await here.status({ at }), await here.task.list({ at })]));
    }
  };
  await agree([5, 9, 0, 7, 3]);
  await there.sync();
  await here.sync();
  await agree([1, 8, 4]);
  await here.erase({ id: points[2], reason: "Private" });
  await agree([2, 6]);
});
