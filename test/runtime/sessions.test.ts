import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project } from "../support/scratch.js";
import { refusal, team, texts } from "../team/support.js";
import { never } from "./support.js";

async function runNext(ledger, outcome = "completed") {
  const { turn, reason } = await ledger.turn.next();
  if (turn !== null) await ledger.turn.end({ outcome });
  return turn?.prompt ?? reason;
}

test("queued turns run oldest first, before the goal's next", async () => {
  const [runtime, operator] = await team(["runtime", "operator"]);
  await runtime.session.start();
  await runtime.goal.set({ text: "goal" });
  await runtime.turn.next();
  await expect(runtime.turn.start({ prompt: "x" })).rejects.toMatchObject(refusal("CONFLICT"));
  for (const text of ["a", "b", "c", "d"]) await operator.queue.add({ text });
  await operator.queue.edit({ item: 2, text: "B" });
  await operator.queue.delete({ item: "last" });
  const { queue } = await operator.queue.list();
  await operator.queue.delete({ item: queue[2].id });
  await expect(operator.queue.delete({ item: 3 })).rejects.toMatchObject(
    refusal("NOT_FOUND", /holds 2 turns/),
  );

  expect(await runNext(runtime)).toBe("running");
  await runtime.turn.end();
  expect([await runNext(runtime), await runNext(runtime), await runNext(runtime)]).toEqual([
    "a",
    "B",
    "goal",
  ]);
  await operator.queue.add({ text: "dropped" });
  await operator.queue.clear();
  await operator.goal.pause();
  expect(await runNext(runtime)).toBe("nothing to do");
  const waiting = runtime.turn.next({ wait: 50 });
  await operator.goal.resume();
  expect((await waiting).turn).toMatchObject({ number: 5, source: "goal" });
});

test.each(["failed", "interrupted"])(
  "a turn that is %s pauses the queue, and a retry leaves it paused",
  async (outcome) => {
    const [ledger] = await team(["runtime"]);
    await ledger.goal.set({ text: "goal" });
    for (const text of ["a", "b"]) await ledger.queue.add({ text });
    await runNext(ledger, outcome);
    expect(await runNext(ledger)).toBe("paused");
    expect(await ledger.turn.retry()).toMatchObject({ number: 1, attempt: 2, prompt: "a" });
    await ledger.turn.end();
    await expect(ledger.turn.retry()).rejects.toMatchObject(refusal("INVALID_TRANSITION"));
    expect(await runNext(ledger)).toBe("paused");
    await ledger.queue.resume();
    expect(await runNext(ledger)).toBe("b");

    await runNext(ledger, outcome);
    expect(await runNext(ledger)).toBe(outcome === "failed" ? "paused" : "goal");
  },
);

test.each([
  [null, "active"],
  ["pause", "paused"],
  ["block", "blocked"],
  ["complete", "complete"],
])("after %s and a restart, the goal is %s", async (verb, status) => {
  const [before, after] = await team(["runtime", "runtime"], { cwd: new Project().root });
  await before.session.start();
  await before.goal.set({ text: "goal" });
  await before.turn.next();
  if (verb) await before.goal[verb]({ reason: "why" });
  expect(await after.session.resume()).toMatchObject({ goal: { status }, turn: { status: "interrupted" } });
  expect(await runNext(after)).toBe(status === "active" ? "goal" : "nothing to do");
});

test("steering is delivered at a boundary, and at the same one on a retry", async () => {
  const [runtime, operator] = await team(["runtime", "operator"]);
  const at = async (key) => texts(await runtime.turn.boundary({ key }));
  await runtime.turn.start({ prompt: "work" });
  expect(await at("1")).toEqual([]);
  await operator.session.steer({ text: "left" });
  expect(await at("2")).toEqual(["left"]);
  await operator.session.steer({ text: "right" });

  await runtime.session.resume();
  expect((await runtime.turn.retry()).steering).toMatchObject([{ actor: "operator", text: "left" }]);
  expect([await at("1"), await at("2"), await at("3"), await at()]).toEqual([[], ["left"], ["right"], []]);
  await expect(runtime.step("3", never)).rejects.toMatchObject(refusal("RUN_DIVERGED"));
  await operator.session.steer({ text: "too late" });
  await runtime.turn.end();
  expect((await runtime.turn.next()).turn).toMatchObject({ source: "steering", prompt: "too late" });
});

test("a fork has the turns, steps, checkpoint and goal up to its point, and then goes its own way", async () => {
  const [ledger, other] = await team(["runtime", "runtime"]);
  await ledger.session.start({ id: "main" });
  await ledger.goal.set({ text: "goal" });
  for (const number of [1, 2]) {
    await ledger.turn.next();
    await ledger.step(`s${number}`, () => `main ${number}`);
    await ledger.checkpoint.save({ state: { number } });
    await ledger.turn.end({ output: [number] });
  }
  await ledger.goal.complete();
  await expect(ledger.goal.resume()).rejects.toMatchObject(refusal("INVALID_TRANSITION"));
  await expect(other.session.fork({ turn: 3 })).rejects.toMatchObject(refusal("NOT_FOUND", /only 2 turns/));

  const fork = await other.session.fork({ id: "main", turn: 1, as: "side" });
  expect(fork).toMatchObject({ forkOf: { session: "main", turn: 1 }, goal: { status: "active" } });
  expect((await other.session.resume()).state).toEqual({ number: 1 });
  expect((await other.turn.list()).turns).toMatchObject([{ session: "side", output: [1] }]);
  expect([await other.step("s1", never), await other.step("s2", () => "side 2")]).toEqual([
    "main 1",
    "side 2",
  ]);
  expect(await ledger.step("s2", never)).toBe("main 2");
});

test("sub-agents link to their parent, and do not take its place", async () => {
  const [ledger, operator] = await team(["runtime", "operator"]);
  const { id: parent } = await ledger.session.start();
  const child = await ledger.session.start({ parent, title: "search" });
  await ledger.turn.start({ prompt: "find it", session: child.id });
  expect(await operator.session.show()).toMatchObject({ id: parent, children: [child.id], turn: null });
  expect((await operator.session.list({ parent })).sessions).toMatchObject([
    { parent, turn: { prompt: "find it" } },
  ]);
  await expect(ledger.session.start({ parent: "nope" })).rejects.toMatchObject(refusal("NOT_FOUND"));
  await expect(ledger.session.start({ id: parent })).rejects.toMatchObject(refusal("CONFLICT"));
});

test("resume shows the checkpoint without its secrets, and the command that prints its state", () => {
  const project = new Project();
  expect(project.cairn("session", "steer", "stop", "--session", "typo").status).toBe(2);
  expect(project.cairn("turn", "next").status).toBe(1);
  expect(existsSync(join(project.root, ".cairn"))).toBe(false);

  const secret = `ghp_${"a1B2".repeat(9)}`;
  project.ok(
    "checkpoint",
    "save",
    "--state",
    `{"z": 1, "a": "${secret}"}`,
    "--summary",
    `Logged in with ${secret}`,
  );
  const brief = project.ok("resume");
  expect(brief).toMatch(/Checkpoint \w+ .*: Logged in with/);
  expect(brief).not.toContain(secret);
  const [, command] = /rehydrate: cairn (.*)/.exec(brief);
  expect(project.ok(...command.split(" "))).toBe(`{\n  "z": 1,\n  "a": "${secret}"\n}\n`);
});
