import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { open } from "../support/ledgers.js";
import { CLI, PACKAGE_ROOT, Project, SWITCHABLE_CHECK, startNode } from "../support/scratch.js";
import { ids, passSeconds, refusal, team } from "./support.js";

test.each([
  ["their own names", (index) => `worker-${index}`],
  ["one name", () => "worker"],
])("of processes that race for a task under %s, one wins and the others are told who", async (_, nameOf) => {
  const project = new Project();
  const { id } = project.json("task", "add", "Write the parser");
  const racers = Array.from(
    { length: 5 },
    (_, index) => startNode([CLI, "task", "claim", id, "--actor", nameOf(index)], { cwd: project.root }).done,
  );
  const results = await Promise.all(racers);
  expect(results.map(({ status }) => status).sort()).toEqual([0, 1, 1, 1, 1]);
  const winner = nameOf(results.findIndex(({ status }) => status === 0));
  for (const { stderr } of results.filter(({ status }) => status === 1))
    expect(stderr).toContain(`claimed by ${winner} `);
  expect(project.json("task", "list").tasks).toMatchObject([{ id, status: "claimed", owner: winner }]);
});

test("the ready queue goes by priority, then age, and follows dependencies", async () => {
  const [ann] = await team(["ann"]);
  await ann.task.add({ title: "a", id: "a" });
  await ann.task.add({ title: "b", id: "b", priority: 5 });
  await ann.task.add({ title: "c", id: "c", priority: 9, dependsOn: ["a", "B"] });
  await ann.task.add({ title: "d", id: "d" });
  expect(ids(await ann.task.ready())).toEqual(["b", "a", "d"]);
  await expect(ann.task.claim({ id: "c" })).rejects.toMatchObject(
    refusal("DEPENDENCY_OPEN", /waits for a, b/),
  );

  for (const expected of ["b", "a"]) {
    expect((await ann.task.next()).task.id).toBe(expected);
    await ann.task.complete({ id: expected });
  }
  const before = await ann.head();
  expect(ids(await ann.task.ready())).toEqual(["c", "d"]);
  await ann.task.reopen({ id: "a", reason: "wrong" });
  await ann.task.edit({ id: "d", priority: 1 });
  expect(ids(await ann.task.ready())).toEqual(["d", "a"]);
  expect(ids(await ann.task.ready({ at: before }))).toEqual(["c", "d"]);

  await ann.task.cancel({ id: "a", reason: "not needed" });
  expect(await ann.task.show({ id: "c" })).toMatchObject({ isReady: false, waitsFor: ["a"] });
  await ann.task.edit({ id: "c", without: ["a"] });
  expect(await ann.task.ready({ limit: 1 })).toMatchObject({ tasks: [{ id: "c" }], hasMore: true });
});

test("a task that cannot be is refused, and creates no ledger", async () => {
  const project = new Project();
  const [ann] = await team(["ann"], { cwd: project.root });
  await expect(ann.task.add({ title: "a", dependsOn: ["nope"] })).rejects.toMatchObject(refusal("NOT_FOUND"));
  await expect(ann.task.claim({ id: "nope" })).rejects.toMatchObject(refusal("NOT_FOUND", /"nope"/));
  expect(await ann.task.next()).toMatchObject({ task: null });
  expect(existsSync(join(project.root, ".cairn"))).toBe(false);

  await ann.task.add({ title: "a", id: "a" });
  await ann.task.add({ title: "b", id: "b", dependsOn: ["a"] });
  await ann.task.add({ title: "c", id: "c", dependsOn: ["b"] });
  await expect(ann.task.add({ title: "again", id: "A" })).rejects.toMatchObject(refusal("CONFLICT"));
  await expect(ann.task.edit({ id: "a", dependsOn: ["c"] })).rejects.toMatchObject(
    refusal("INVALID_INPUT", /itself/),
  );
  expect(await ann.task.edit({ id: "c", dependsOn: ["b"], title: "c" })).toMatchObject({ event: null });
});

test("roles and assignment decide who is offered a task", async () => {
  const [ann, bob] = await team(["ann", "Bob"]);
  await ann.task.add({ title: "review", id: "review", role: "Reviewer", priority: 3 });
  await ann.task.add({ title: "bob's", id: "bobs", assignee: "@bob", priority: 2 });
  await ann.task.add({ title: "any", id: "any" });
  expect(ids(await ann.task.ready({ mine: true }))).toEqual(["any"]);
  expect(ids(await bob.task.ready({ roles: ["reviewer"] }))).toEqual(["review", "bobs", "any"]);
  await expect(ann.task.claim({ id: "bobs" })).rejects.toMatchObject(
    refusal("NOT_ALLOWED", /assigned to bob/),
  );
  await ann.task.assign({ id: "bobs", to: "anyone" });
  expect((await ann.task.next()).task.id).toBe("bobs");
});

test("a holder whose lease has passed cannot complete, and another takes over", async () => {
  const [ann, bob] = await team(["ann", "bob"]);
  const { id } = await ann.task.add({ title: "a" });
  await ann.task.claim({ id, lease: 60 });
  passSeconds(50);
  await ann.task.renew({ id, lease: 60 });
  passSeconds(50);
  await expect(bob.task.claim({ id })).rejects.toMatchObject(refusal("CLAIM_HELD", /by ann/));
  await expect(bob.task.complete({ id })).rejects.toMatchObject(refusal("CLAIM_HELD"));
  passSeconds(11);
  for (const verb of ["complete", "renew"])
    await expect(ann.task[verb]({ id })).rejects.toMatchObject(refusal("LEASE_EXPIRED"));
  await expect(ann.task.complete({ id, override: "late" })).rejects.toMatchObject(refusal("LEASE_EXPIRED"));

  expect((await bob.task.next()).task).toMatchObject({
    id,
    attempt: 2,
    setbacks: [{ actor: "ann", outcome: "lapsed" }],
  });
  await expect(ann.task.complete({ id })).rejects.toMatchObject(refusal("LEASE_EXPIRED", /bob has taken it/));
  expect(await bob.task.complete({ id })).toMatchObject({ status: "completed", owner: "bob" });
  expect(await bob.task.complete({ id })).toMatchObject({ event: null });
});

test("the attempt tells a stale process from its successor of the same name", async () => {
  const [stale, successor] = await team(["worker", "worker"]);
  const { id } = await stale.task.add({ title: "a" });
  const { attempt } = await stale.task.claim({ id, lease: 1 });
  passSeconds(2);
  await successor.task.claim({ id });
  await expect(stale.task.complete({ id, attempt })).rejects.toMatchObject(refusal("LEASE_EXPIRED"));
});

test("failures and lapses use up attempts, and a release does not", async () => {
  const [ann] = await team(["ann"]);
  const { id } = await ann.task.add({ title: "a", maxAttempts: 2 });
  await ann.task.claim({ id });
  await ann.task.release({ id });
  await ann.task.claim({ id });
  expect(await ann.task.fail({ id, reason: "red" })).toMatchObject({ status: "pending", failures: 1 });
  await ann.task.claim({ id, lease: 1 });
  passSeconds(2);
  expect(ids(await ann.task.ready())).toEqual([]);
  await expect(ann.task.claim({ id })).rejects.toMatchObject(refusal("NOT_ALLOWED", /used up/));

  expect(await ann.sweep()).toMatchObject({ isApplied: false, claims: [{ task: id, owner: "ann" }] });
  expect(await ann.task.show({ id })).toMatchObject({ status: "claimed", hasLapsed: true });
  await ann.sweep({ apply: true });
  expect(await ann.task.show({ id })).toMatchObject({ status: "failed", owner: null });
  expect(await ann.task.reopen({ id, reason: "fixed" })).toMatchObject({ isReady: true, failures: 0 });
});

test("completion passes the evidence gate", async () => {
  const project = Project.repository(SWITCHABLE_CHECK);
  const [ann] = await team(["ann"], { cwd: project.root });
  const { id } = await ann.task.add({ title: "a", checks: ["lint"] });
  await ann.task.claim({ id });
  const complete = (more) => ann.task.complete({ id, summary: "done", ...more });
  await expect(complete({ evidence: ["passed:all"] })).rejects.toMatchObject(
    refusal("GATE_REFUSED", /test has not run/),
  );
  await ann.check({ name: "test" });
  await ann.check({ name: "lint", command: ["true"] });
  project.write({ "late.txt": "edit" });
  await expect(complete()).rejects.toMatchObject(refusal("GATE_REFUSED", /stale/));
  expect((await complete({ override: "only a note" })).completion).toMatchObject({ verdict: "overridden" });
});

test("a waiting worker gets a task once it is freed, and stops when none is open", async () => {
  const [ann, bob] = await team(["ann", "bob"]);
  await ann.task.add({ title: "a", id: "a" });
  await ann.task.add({ title: "b", id: "b", dependsOn: ["a"] });
  await ann.task.claim({ id: "a" });
  expect(await bob.task.next({ wait: 0.02 })).toMatchObject({ task: null, counts: { pending: 1 } });
  const waiting = bob.task.next({ wait: 50 });
  await ann.task.complete({ id: "a" });
  expect((await waiting).task.id).toBe("b");
  const idle = ann.task.next({ wait: 600 });
  await bob.task.complete({ id: "b" });
  expect(await idle).toMatchObject({ task: null, counts: { completed: 2 } });
});

test("status leads to a ready task, then to its completion", async () => {
  const [ann] = await team(["ann"]);
  await ann.task.add({ title: "Write\n## the parser", id: "parser" });
  expect((await ann.status()).nextCommand).toBe("cairn task claim parser");
  await ann.task.next();
  const { brief, nextAction } = await ann.resume();
  expect(nextAction).toContain("cairn task complete parser");
  expect(brief).toMatch(/## Your tasks\n- .*parser: Write ## the parser \(claimed by ann/);
});

test("of claims made in two clones the earlier wins in both, and the other's actor is told", async () => {
  const remote = new Project();
  remote.git("init", "-q", "--bare");
  const clones = ["ann", "bob"].map((actor) => {
    const project = Project.repository();
    project.git("remote", "add", "origin", remote.root);
    return open({ cwd: project.root, actor });
  });
  const [ann, bob] = await Promise.all(clones);
  const exchange = async () => {
    for (const ledger of [ann, bob, ann]) await ledger.sync();
  };
  await ann.task.add({ title: "a", id: "a" });
  await exchange();
  for (const ledger of [ann, bob]) await ledger.task.claim({ id: "a" });
  await bob.task.complete({ id: "a" });
  await exchange();

  const lost = async (ledger) =>
    (await ledger.status()).topics.find(({ title }) => title === "Lost claims")?.lines;
  for (const ledger of [ann, bob])
    expect((await ledger.task.list()).tasks).toMatchObject([{ status: "claimed", owner: "ann" }]);
  expect([await lost(ann), await lost(bob)]).toEqual([
    undefined,
    ["bob's claim on task a was lost: ann claimed it first, in another clone"],
  ]);
});

test("processes that share a folder under different host names share its chain, and one wins each claim", async () => {
  const project = Project.repository();
  const ids = Array.from({ length: 30 }, (_, index) => `t${index}`);
  const ledger = await open({ cwd: project.root });
  for (const id of ids) await ledger.task.add({ id, title: id });
  const program = `
    import os from "node:os";
    import { syncBuiltinESMExports } from "node:module";
    const [cwd, actor, ...ids] = process.argv.slice(1);
    os.hostname = () => actor;
    syncBuiltinESMExports();
    const ledger = await (await import("cairnlog")).openLedger({ cwd, actor });
    for (const id of ids) console.log(await ledger.task.claim({ id }).then(() => id, ({ code }) => code));`;
  const racers = ["one", "other"].map(
    (host) =>
      startNode(["--input-type=module", "-e", program, project.root, host, ...ids], { cwd: PACKAGE_ROOT })
        .done,
  );
  const answers = (await Promise.all(racers)).flatMap(({ stdout }) => stdout.trim().split("\n"));
  expect(answers.sort()).toEqual([...ids, ...ids.map(() => "CLAIM_HELD")].sort());
  expect((await ledger.verify()).chains).toHaveLength(1);
});
