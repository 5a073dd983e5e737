import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as Schema from "effect/Schema";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { BUILT_IN_EVENTS } from "../../projections/catalog.js";
import { fold } from "../../projections/index.js";
import { builtInEvent } from "../../projections/shared/built-in.js";
import { defineEvent, defineProjection, openLedger } from "../../src/engine/index.js";
import { collect, open as openFull } from "../support/ledgers.js";
import { everythingUnder, PACKAGE_ROOT, Project, scratchFolder } from "../support/scratch.js";

const schema = z.object({ body: z.string() });
const Said = defineEvent({ type: "said", schema });
const Ticked = defineEvent({ type: "ticked", schema, log: "activity" });
const said = (body, type = "said") => ({ type, data: { body } });
const count = defineProjection({
  name: "count",
  version: 1,
  events: [Said],
  initial: 0,
  evolve: (seen) => seen + 1,
});

async function open(options = {}) {
  const ledger = await openLedger({ dir: scratchFolder(), events: [Said, Ticked], ...options });
  onTestFinished(() => ledger.close());
  return ledger;
}

test("the core's ledger has the store's methods, and no others", async () => {
  expect(
    Object.keys(await open())
      .sort()
      .join(" "),
  ).toBe("append close consume erase head project read subscribe transact verify");
});

test("it erases by id and by text, and still verifies", async () => {
  const dir = scratchFolder();
  const ledger = await open({ dir });
  const { events } = await ledger.append([said("first secret"), said("second secret"), said("kept")]);
  await ledger.erase({ id: events[0].id, reason: "Asked" });
  expect(await ledger.erase({ text: "second" })).toMatchObject({
    isPreview: true,
    events: [{ id: events[1].id }],
  });
  await ledger.erase({ text: "second", yes: true, reason: "Asked" });
  expect(everythingUnder(dir)).not.toContain("secret");
  expect(await ledger.verify()).toMatchObject({ ok: true, erased: 2 });
  expect(new Project().json("verify", "--dir", dir)).toMatchObject({ ok: true, erased: 2 });
  await expect(ledger.erase({ txt: "kept" })).rejects.toMatchObject({ code: "INVALID_INPUT" });
});

test("erasing one of Cairn's receipts through it takes the output too", async () => {
  const project = Project.repository();
  const { id } = project.json("check", "--name", "t", "--", "sh", "-c", "echo private $((6 * 7))");
  await (await open({ dir: project.ledger })).erase({ id, reason: "Asked" });
  expect(everythingUnder(project.ledger)).not.toContain("private 42");
});

test("it takes an Effect schema as a Standard Schema, and says so of a plain one", async () => {
  const struct = () => Schema.Struct({ body: Schema.String });
  expect(() => defineEvent({ type: "said", schema: struct() })).toThrow(/has no schema/);
  const ledger = await open({
    events: [defineEvent({ type: "said", schema: Schema.toStandardSchemaV1(struct()) })],
  });
  await expect(ledger.append([said(1)])).rejects.toMatchObject({ code: "INVALID_EVENT" });
  expect((await ledger.append([said("a")])).events).toHaveLength(1);
});

describe("names", () => {
  test("a program may use every one of Cairn's, and the command still works on that ledger", async () => {
    const project = Project.repository({ "cairn.json": { checks: { test: "true" } } });
    project.start(["build"]);
    project.ok("check", "test");
    const before = ["status", "resume"].map((command) => project.ok(command));

    const events = BUILT_IN_EVENTS.filter(({ sharesName }) => sharesName).map(({ type, log }, index) =>
      defineEvent({ type, log, schema, ...(index % 2 && { version: 2, upcasters: [(old) => old] }) }),
    );
    const ledger = await open({ dir: project.ledger, events });
    for (const { type } of events) await ledger.append([said("mine", type)]);
    expect((await collect(ledger.read({ types: ["message.sent"] })))[0].data).toEqual({ body: "mine" });

    expect(["status", "resume"].map((command) => project.ok(command))).toEqual(before);
    expect(project.ok("log", "--type", "message.sent")).toContain('{"body":"mine"}');
    const remote = scratchFolder();
    project.git("init", "-q", "--bare", remote);
    for (const line of [
      "verify",
      "log --all",
      "changes",
      "message list",
      "recall mine",
      "audit gate",
      "report",
      "memory maintain",
      "audit export --outputs",
      `sync ${remote}`,
    ])
      project.ok(...line.split(" "));
    expect(Project.repository().json("sync", remote)).toMatchObject({ ok: true, problems: [] });
    expect(await collect((await openFull({ cwd: project.root })).read({ types: ["message.sent"] }))).toEqual(
      [],
    );
  });

  test("the full ledger refuses a name of its own, and says where it can be used", async () => {
    await expect(
      openFull({ dir: scratchFolder(), events: [defineEvent({ type: "check.ran", schema })] }),
    ).rejects.toMatchObject({
      hint: expect.stringContaining("cairnlog/core"),
    });
  });

  test("every built-in name is one of format 1, or has the prefix that no user can have", () => {
    const frozen = readFileSync(join(PACKAGE_ROOT, "test/fixtures/format-1/types.txt"), "utf8")
      .trim()
      .split("\n");
    const shared = BUILT_IN_EVENTS.filter(({ type }) => !type.startsWith("_"));
    expect(shared.map(({ type }) => type).sort()).toEqual(frozen);
    expect(shared.filter(({ version }) => version !== 1)).toEqual([]);
    expect(builtInEvent("_pin.added", { facts: {}, words: {}, describe: () => "" }).type).toBe("_pin.added");
    expect(() => defineEvent({ type: "_pin.added", schema })).toThrow(/unusable type/);
  });
});

test("a decider is given the time of its events, and its result comes back", async () => {
  const ledger = await open({ actor: "ada" });
  const take = () =>
    ledger.transact(count, (seen, { now, actor }) => ({
      events: seen < 2 ? [said(`${actor} ${now}`)] : [],
      result: seen,
    }));
  const answers = await Promise.all([take(), take(), take()]);
  expect(answers.map(({ result, events }) => [result, events.length])).toEqual([
    [0, 1],
    [1, 1],
    [2, 0],
  ]);
  expect(answers[0].events[0].data.body).toBe(`ada ${answers[0].events[0].at}`);
});

test("a decider knows the ids of its events, beside other callers in one commit", async () => {
  const ledger = await open();
  const other = defineProjection({
    name: "other",
    events: [defineEvent({ type: "other", schema })],
    initial: 0,
    evolve: () => 0,
  });
  const cite = () => ledger.transact(other, (_, { idAt }) => [said(idAt(1)), said(idAt(0))]);
  const answers = await Promise.all([
    ledger.append(Array.from({ length: 40 }, () => said("x"))),
    cite(),
    cite(),
  ]);
  for (const { events } of answers.slice(1))
    expect(events.map(({ data }) => data.body).reverse()).toEqual(events.map(({ id }) => id));
});

test("folding what was read gives what the ledger projects, for erased events with a transforming schema", async () => {
  const counted = z.object({ n: z.string().transform(Number), note: z.string() });
  const events = [
    defineEvent({ type: "fits", schema: counted, facts: ["n"], erased: { note: "" } }),
    defineEvent({ type: "unfit", schema: counted, facts: ["n"] }),
  ];
  const sum = defineProjection({
    name: "sum",
    events,
    initial: 0,
    evolve: (total, { data }) => total + data.n,
  });
  const dir = scratchFolder();
  const ledger = await open({ dir, events });
  await ledger.append([
    { type: "fits", data: { n: "1", note: "gone" } },
    { type: "unfit", data: { n: "10", note: "gone" } },
  ]);
  await ledger.erase({ text: "gone", yes: true, reason: "Asked" });
  const asStored = new Project().json("log", "--dir", dir).events;
  expect([await ledger.project(sum), fold(sum, await collect(ledger.read())), fold(sum, asStored)]).toEqual([
    1, 1, 1,
  ]);
});

describe("a consumer", () => {
  async function drain(ledger, name = "mailer", options = {}) {
    const seen = [];
    await ledger.consume(name, ({ data }) => seen.push(data.body), {
      types: ["said", "ticked"],
      follow: false,
      ...options,
    });
    return seen;
  }

  test("goes on from its own position in both logs, after a restart and without the cache", async () => {
    const dir = scratchFolder();
    const first = await open({ dir });
    await first.append([said("a")]);
    await first.append([said("b", "ticked")]);
    expect(await drain(first)).toEqual(["a", "b"]);
    await first.append([said("c")]);
    await first.close();
    rmSync(join(dir, "cache"), { recursive: true, force: true });
    const second = await open({ dir });
    expect([await drain(second), await drain(second), await drain(second, "other")]).toEqual([
      ["c"],
      [],
      ["a", "b", "c"],
    ]);
  });

  test("gets older events that a sync brings later, and hears of erasures", async () => {
    const [here, there] = [Project.repository(), Project.repository()];
    const [mine, theirs] = [await open({ dir: here.ledger }), await open({ dir: there.ledger })];
    await theirs.append([said("older")]);
    const { events } = await mine.append([said("newer")]);
    expect(await drain(mine)).toEqual(["newer"]);
    here.ok("sync", there.json("audit", "export").file);
    await mine.erase({ id: events[0].id, reason: "Asked" });
    const erased = [];
    expect(await drain(mine, "mailer", { onErased: (id) => erased.push(id) })).toEqual(["older"]);
    expect(erased).toEqual([events[0].id]);
  });

  test("is given an event again if its handler failed, and none that it had finished", async () => {
    const ledger = await open();
    for (const body of ["a", "b", "c"]) await ledger.append([said(body)]);
    const failing = ledger.consume(
      "mailer",
      ({ data }) => data.body === "b" && Promise.reject(new Error("down")),
    );
    await expect(failing).rejects.toThrow("down");
    expect(await drain(ledger)).toEqual(["b", "c"]);
  });

  test("follows the log until its signal aborts, and does not wake itself", async () => {
    const ledger = await open();
    const [stop, seen] = [new AbortController(), []];
    const running = ledger.consume("mailer", ({ type }) => seen.push(type), {
      log: "all",
      signal: stop.signal,
    });
    for (const type of ["said", "ticked"]) await ledger.append([said("a", type)]);
    await expect.poll(() => seen).toEqual(["said", "ticked"]);
    stop.abort();
    await running;
    expect((await collect(ledger.read({ log: "activity" }))).length).toBeLessThanOrEqual(3);
    expect(await drain(ledger)).toEqual([]);
  });
});
