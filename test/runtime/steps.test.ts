import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import { expect, test, vi } from "vitest";
import { QuestionAsked } from "../../projections/decisions/events.js";
import { makeLedger } from "../../src/sdk/effect.js";
import { memoryStore } from "../../src/sdk/testing.js";
import { collect, open } from "../support/ledgers.js";
import { everythingUnder, Project, scratchFolder } from "../support/scratch.js";
import { refusal, team } from "../team/support.js";
import { never, startProgram } from "./support.js";

test("after a kill, a finished step gives its result and a begun one is unknown until it is resolved", async () => {
  const project = new Project();
  const dir = join(project.root, ".cairn");
  const killed = startProgram(
    dir,
    `await ledger.step("a", () => ({ paid: 1 }));
    await ledger.step("b", () => ledger.step("c", () => process.kill(process.pid, "SIGKILL")));`,
  );
  expect(await killed.done).toMatchObject({ status: null, stderr: "" });

  const ledger = await open({ dir, session: "default" });
  expect(await ledger.step("a", never)).toEqual({ paid: 1 });
  await expect(ledger.step("b", never)).rejects.toMatchObject(refusal("STEP_UNKNOWN", /"b" began at/));
  expect((await ledger.resume({ budget: 1 })).brief).toMatch(/no result.*\n- Step b \(unknown\)\n- Step c/);

  expect(project.cairn("step", "resolve", "b").status).toBe(2);
  expect(project.cairn("step", "resolve", "b", "--result", "{oops").stderr).toContain("line 1, column 2");
  project.ok("step", "resolve", "b", "--result", '{"found": true}');
  project.ok("step", "resolve", "c", "--rerun");
  expect(await ledger.step("b", never)).toEqual({ found: true });
  expect(await ledger.step("c", () => "again")).toBe("again");
  expect(await ledger.step.list({ unknown: true })).toEqual({ steps: [] });
  expect(project.ok("step", "show", "c")).toBe('"again"\n');
});

test("of processes that race through the same steps, none runs one that another did", async () => {
  const dir = scratchFolder();
  const effects = join(scratchFolder(), "effects");
  const source = `import { appendFileSync } from "node:fs";
    console.log("ready"); for await (const _ of process.stdin);
    for (let n = 0; n < 100; n++)
      await ledger.step("s" + n, () => appendFileSync(${JSON.stringify(effects)}, n + "\\n"))
        .catch((error) => { if (error.code !== "STEP_UNKNOWN") throw error; });`;
  const racers = [1, 2, 3].map(() => startProgram(dir, source));
  await vi.waitUntil(() => racers.every(({ seen }) => seen.stdout), { timeout: 30_000 });
  for (const { child } of racers) child.stdin.end();
  for (const { done } of racers) expect(await done).toMatchObject({ status: 0 });
  const ran = readFileSync(effects, "utf8").trim().split("\n").map(Number);
  expect(ran.sort((one, other) => one - other)).toEqual([...Array(100).keys()]);
});

test("of two ledgers that begin a step at once, one runs it", async () => {
  const ledgers = await team(["a", "b"]);
  const action = vi.fn(() => "done");
  await Promise.allSettled(ledgers.map((ledger) => ledger.step("k", action)));
  expect(await collect(ledgers[0].read({ types: ["step.started"] }))).toHaveLength(1);
  expect(action).toHaveBeenCalledTimes(1);
});

test("a result comes back exactly, however large, and unredacted", async () => {
  const dir = scratchFolder();
  const results = {
    nothing: undefined,
    ordered: { z: 1, a: [null, "\ud800", Number.NaN], token: `ghp_${"a1B2".repeat(9)}`, $cairn: "Date" },
    rich: {
      when: new Date(5),
      big: 2n ** 70n,
      map: new Map([[1, new Set(["x"])]]),
      bytes: Buffer.from("é"),
      raw: Uint8Array.of(255),
    },
    large: 'é"'.repeat(1_000_000),
  };
  const first = await open({ dir });
  for (const [key, result] of Object.entries(results)) await first.step(key, async () => result);
  const second = await open({ dir });
  for (const [key, result] of Object.entries(results))
    expect(await second.step(key, never)).toStrictEqual(result);
  expect(Object.keys(await second.step("ordered", never))).toEqual(["z", "a", "token", "$cairn"]);
  expect(await second.head()).toBeNull();
});

test("a result that cannot be kept is refused by name, and the step is not run again", async () => {
  const [ledger] = await team(["a"]);
  await expect(ledger.step("k", () => ({ at: [new URL("file:///")] }))).rejects.toMatchObject(
    refusal("INVALID_INPUT", /ran, but.*at\.0 is a URL/),
  );
  await expect(ledger.step("k", never)).rejects.toMatchObject(refusal("STEP_UNKNOWN"));
});

test("a failure is passed on as it is, and the next call tries again", async () => {
  const [ledger] = await team(["a"]);
  const failure = new RangeError("no");
  await expect(ledger.step("k", () => Promise.reject(failure))).rejects.toBe(failure);
  expect(await ledger.step.show({ key: "k" })).toMatchObject({ status: "failed", error: "no" });
  expect(await ledger.step("k", () => 2)).toBe(2);
  expect(await ledger.step.show({ key: "k" })).toMatchObject({ attempt: 2, result: 2 });
});

test("calls in one process share a run, and steps that begin together share their commits", async () => {
  const store = memoryStore();
  const ledger = await open({ store });
  const action = vi.fn(async () => "once");
  expect(await Promise.all([ledger.step("k", action), ledger.step("k", action)])).toEqual(["once", "once"]);
  expect(action).toHaveBeenCalledTimes(1);

  const commits = async () => (await store.chains(["activity"]))[0].witness.number;
  const before = await commits();
  await Promise.all(Array.from({ length: 50 }, (_, index) => ledger.step(`p${index}`, () => index)));
  expect((await commits()) - before).toBe(2);
});

test("a call that could give a wrong result is refused", async () => {
  const [ledger] = await team(["a"]);
  await ledger.step("k", () => 1, { input: { a: 1, b: 2 } });
  expect(await ledger.step("k", never, { input: { b: 2, a: 1 } })).toBe(1);
  await expect(ledger.step("k", never, { input: { a: 2 } })).rejects.toMatchObject(refusal("RUN_DIVERGED"));
  await expect(ledger.step("x", never, { aproval: "Sure?" })).rejects.toMatchObject(
    refusal("INVALID_INPUT", /aproval/),
  );
  await expect(ledger.step("x", Promise.resolve())).rejects.toMatchObject(
    refusal("INVALID_INPUT", /no function/),
  );
  await expect(ledger.step("x", () => ledger.step("x", never))).rejects.toMatchObject(
    refusal("INVALID_INPUT", /running around/),
  );

  await ledger.session.start();
  expect(await ledger.step("k", () => "its own")).toBe("its own");
  const { id } = await ledger.session.start();
  await expect(ledger.step("k", never)).rejects.toMatchObject(refusal("INVALID_INPUT", /several sessions/));
  expect(await ledger.step("k", () => 3, { session: id })).toBe(3);
});

test("a sensitive step waits for another process to approve it, for that input only", async () => {
  const project = new Project();
  const [agent] = await team(["agent"], { cwd: project.root });
  const deploy = vi.fn(() => "deployed");
  const step = (input, more) => agent.step("deploy", deploy, { approval: "Deploy?", input, ...more });
  const questions = () => collect(agent.read({ types: [QuestionAsked.type] }));
  const answer = async (index, reply) =>
    project.ok("decision", "resolve", (await questions())[index].id, "--answer", reply, "--actor", "person");

  for (const _ of ["first run", "restart"])
    await expect(step("prod", { approvalTimeout: 0.01 })).rejects.toMatchObject(refusal("TIMED_OUT"));
  expect(await questions()).toHaveLength(1);
  await answer(0, "deny");
  await expect(step("prod")).rejects.toMatchObject(refusal("NOT_ALLOWED", /"deny"/));

  const waiting = step("staging");
  await vi.waitUntil(async () => (await questions()).length === 2, 20_000);
  expect(deploy).not.toHaveBeenCalled();
  await answer(1, "approve");
  expect(await waiting).toBe("deployed");
});

test("the Effect face records effects, and an interrupted one is unknown unless it is idempotent", async () => {
  const program = Effect.gen(function* () {
    const ledger = yield* makeLedger({ store: memoryStore() });
    const nested = ledger.step("outer", ledger.step("inner", Effect.succeed(1)));
    const results = [yield* nested, yield* ledger.step("outer", Effect.die("ran"))];
    results.push(yield* Effect.flip(ledger.step("bad", Effect.fail("typed"))));
    results.push(
      (yield* ledger.replay("default", (run) => run.step("outer", Effect.die("ran")))).divergence.key,
    );
    for (const idempotent of [false, true]) {
      const step = (action) => ledger.step(`slow ${idempotent}`, action, { idempotent });
      yield* Effect.timeoutOption(step(Effect.never), 100);
      results.push(yield* Effect.catch(step(Effect.succeed("rerun")), ({ code }) => Effect.succeed(code)));
    }
    return results;
  });
  expect(await Effect.runPromise(Effect.scoped(program))).toEqual([
    1,
    1,
    "typed",
    "bad",
    "STEP_UNKNOWN",
    "rerun",
  ]);
});

test("a sub-agent that runs inside a step has keys and a recording of its own", async () => {
  const [ledger] = await team(["a"]);
  const { id: parent } = await ledger.session.start();
  const { id: session } = await ledger.session.start({ parent });
  expect(await ledger.step("tool", () => ledger.step("tool", () => "found", { session }))).toBe("found");
  expect((await ledger.replay(session, () => {})).divergence).toMatchObject({ kind: "skipped", key: "tool" });
});

test("processes that both run an idempotent step get the one result that was recorded", async () => {
  const ledgers = await team(["a", "b"]);
  const action = vi.fn(() => action.mock.calls.length);
  const results = await Promise.all(ledgers.map((ledger) => ledger.step("k", action, { idempotent: true })));
  expect(action).toHaveBeenCalledTimes(2);
  expect(results[0]).toBe(results[1]);
});

test("an erased result is gone from the disk, and its step does not run again", async () => {
  const dir = scratchFolder();
  const ledger = await open({ dir });
  for (const length of [1, 20_000]) {
    await ledger.step(`k${length}`, () => "private".repeat(length));
    const { endedBy } = await ledger.step.show({ key: `k${length}` });
    await ledger.erase({ id: endedBy, reason: "asked to" });
    await expect(ledger.step(`k${length}`, never)).rejects.toMatchObject(refusal("NOT_FOUND", /was erased/));
  }
  expect(everythingUnder(dir)).not.toContain("private");
});
