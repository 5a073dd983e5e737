import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { collect, deposit, note, open } from "../support/ledgers.js";
import { Remote } from "../support/remote.js";
import {
  chainFile,
  everythingUnder,
  fetchedObjects,
  Project,
  SWITCHABLE_CHECK,
  scratchFolder,
} from "../support/scratch.js";

const ledgerOf = (project) => open({ cwd: project.root });
const textsOf = async (ledger) =>
  (await collect(ledger.read({ types: ["note.added"] }))).map(({ data }) => data.text);

async function pair(...options) {
  const remote = new Remote();
  const projects = [remote.clone(...options), remote.clone(...options)];
  return { remote, projects, one: await ledgerOf(projects[0]), other: await ledgerOf(projects[1]) };
}

async function publish(ledger, ...texts) {
  for (const text of texts) await ledger.append([note(text)]);
  return ledger.sync();
}

test("shallow clones with autocrlf exchange only what is new, and their repositories are untouched", async () => {
  const { remote, projects, one, other } = await pair("--depth=1", "--config=core.autocrlf=true");
  projects[0].write({ "README.md": "edited", ".git/hooks/pre-push": "#!/bin/sh\nexit 1" });
  execFileSync("chmod", ["+x", join(projects[0].root, ".git/hooks/pre-push")]);
  const stateOf = (project) =>
    [["for-each-ref"], ["count-objects", "-v"], ["status", "--porcelain"]].map((args) =>
      project.git(...args),
    );
  const before = projects.map(stateOf);
  await one.append([{ type: "pinged", data: { text: "activity" } }]);
  await one.check({ name: "say", command: ["node", "-p", "'out' + 'put'.repeat(2)"] });
  await publish(one, "first");
  expect(await publish(other, "second")).toMatchObject({ ok: true, received: 3, sent: 1 });
  expect(await publish(one, "third")).toMatchObject({ received: 1, sent: 1 });
  expect(await other.sync()).toMatchObject({ received: 1, sent: 0 });

  expect([await textsOf(one), await textsOf(other)]).toEqual(Array(2).fill(["first", "second", "third"]));
  expect(projects.map(stateOf)).toEqual(before);
  expect(remote.history()).not.toMatch(/activity|outputput/);
  expect(
    remote.refs().map((ref) => remote.git("show", `${ref}:commits`).match(/note\.added/g).length),
  ).toEqual([1, 1]);
});

test("a dry run lists what would leave, and the one-way forms go one way", async () => {
  const { remote, one, other } = await pair();
  await publish(other, "theirs");
  const { id } = await one.note({ text: "ours" });
  expect(await one.sync({ dryRun: true })).toMatchObject({ received: 1, sent: 1, leaving: [{ id }] });
  expect([await textsOf(one), remote.refs().length]).toEqual([["ours"], 1]);
  await one.sync({ pushOnly: true });
  expect([await textsOf(one), remote.refs().length]).toEqual([["ours"], 2]);
  await one.note({ text: "kept back" });
  await one.sync({ pullOnly: true });
  expect(await textsOf(one)).toEqual(["theirs", "ours", "kept back"]);
  expect(remote.history()).not.toContain("kept back");
});

test("a secret stops the push and names its event, until it is erased", async () => {
  const { remote, one } = await pair();
  const [{ id }] = (await one.append([deposit(`ghp_${"a1".repeat(18)}`, 1)])).events;
  await expect(one.sync()).rejects.toMatchObject({
    code: "SECRET_FOUND",
    message: expect.stringContaining(id),
  });
  expect(remote.refs()).toEqual([]);
  await one.erase({ id, reason: "a token" });
  expect((await one.sync()).sent).toBe(2);
  expect(remote.history()).not.toContain("ghp_");
});

test("an erasure by any clone leaves every clone, what they fetched, and the remote's history", async () => {
  const { remote, projects, one, other } = await pair();
  await publish(one, "private");
  await publish(one, "public");
  await other.sync();
  await other.erase({ text: "private", reason: "r", yes: true });
  expect((await other.sync()).replaced).toHaveLength(1);
  expect(remote.history()).not.toContain("private");
  await publish(one, "later");
  await other.sync();
  for (const ledger of [one, other, await ledgerOf(remote.clone())]) {
    expect((await ledger.sync()).problems).toEqual([]);
    expect(await textsOf(ledger)).toEqual(["[erased]", "public", "later"]);
  }
  for (const { ledger } of projects)
    expect(everythingUnder(ledger) + fetchedObjects(ledger)).not.toContain("private");
});

/** Puts other content in the newest git commit of the only chain, as whoever runs the remote could. */
function tamper(remote, name, change) {
  const [ref] = remote.refs();
  const git = (input, ...args) =>
    execFileSync("git", args, { cwd: remote.root, input, encoding: "utf8" }).trim();
  const blob = git(change(remote.git("show", `${ref}:${name}`)), "hash-object", "-w", "--stdin");
  const tree = git(remote.git("ls-tree", ref).replace(new RegExp(`\\w+(?=\\t${name})`), blob), "mktree");
  remote.git("update-ref", ref, git("changed", "commit-tree", tree));
}

test.each([
  ["an edited event", "commits", (text) => text.replace("second", "secund")],
  ["a cut tail", "commits", (text) => text.slice(0, text.lastIndexOf("\n\n") + 1)],
  ["an added line", "commits", (text) => `${text}junk\n`],
  ["an edited head", "head", (text) => text.replace("\n2\n", "\n1\n")],
])("%s on the remote is refused by old clones and new, until it is restored", async (_, name, change) => {
  const { remote, one, other } = await pair();
  await publish(one, "first", "second");
  await other.sync();
  tamper(remote, name, change);
  const fresh = remote.clone();
  expect(await other.sync()).toMatchObject({ ok: false, problems: [{ code: "REFUSED" }] });
  expect(fresh.cairn("sync")).toMatchObject({ status: 1, stdout: expect.stringContaining("It was changed") });
  expect([await textsOf(other), fresh.json("log").events]).toEqual([["first", "second"], []]);
  await other.sync({ restore: true });
  expect(fresh.json("sync")).toMatchObject({ ok: true, received: 2 });
});

test.each(["moved back", "deleted"])("a ref that is %s is reported, and put right", async (harm) => {
  const { remote, one, other } = await pair();
  await publish(one, "first");
  await publish(one, "second");
  await other.sync();
  const [ref] = remote.refs();
  remote.git("update-ref", ...(harm === "deleted" ? ["-d", ref] : [ref, `${ref}^`]));
  expect(await other.sync()).toMatchObject({ ok: false, problems: [{ code: "ROLLED_BACK" }] });
  expect([(await other.sync()).ok, remote.clone().json("sync").received]).toEqual([true, 2]);
});

/** Puts the folder's files back in place, as restoring a machine's image would. The chain stays this clone's own. */
function image(project) {
  const copy = scratchFolder();
  cpSync(project.ledger, copy, {
    recursive: true,
    filter: (path) => !/clone$|cache/.test(path.slice(project.ledger.length)),
  });
  return () => {
    for (const name of readdirSync(join(project.ledger, "heads")))
      if (name !== "clone") rmSync(join(project.ledger, "heads", name));
    cpSync(copy, project.ledger, { recursive: true });
  };
}

test("a fork is told from tampering, and both sides are kept", async () => {
  const { projects, one, other } = await pair();
  await publish(one, "shared");
  const restore = image(projects[0]);
  await publish(one, "left", "left again");
  await one.close();
  restore();
  projects[0].ok("note", "right");
  const stranger = { env: { ...process.env, HOME: scratchFolder() } };
  expect(projects[0].run(["sync"], stranger)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("rewritten"),
  });
  expect(projects[0].ok("sync")).toContain("a fork, not tampering");
  projects[0].ok("note", "after");
  projects[0].ok("sync");
  await other.sync();
  for (const ledger of [await ledgerOf(projects[0]), other]) {
    expect(await textsOf(ledger)).toEqual(["shared", "left", "left again", "right", "after"]);
    expect((await ledger.verify()).ok).toBe(true);
  }
});

test("an author who rewrites what was sent is refused, even under a good signature", async () => {
  const { remote, projects, one, other } = await pair();
  await publish(one, "shared");
  const restore = image(projects[0]);
  await publish(one, "a failure");
  await other.sync();
  await one.close();
  restore();
  remote.git("update-ref", remote.refs()[0], `${remote.refs()[0]}^`);
  projects[0].ok("note", "a success");
  projects[0].ok("sync");
  expect((await other.sync()).problems).toMatchObject([
    { message: expect.stringContaining("rewritten: its commit 2") },
  ]);
  expect(await textsOf(other)).toEqual(["shared", "a failure"]);
});

test("a clone that repaired its copy of a chain gets it back whole, and cuts nobody else short", async () => {
  const { projects, one, other } = await pair();
  await publish(one, "first", "second", "third");
  await other.sync();
  const file = chainFile(projects[1].ledger);
  writeFileSync(file, readFileSync(file, "utf8").replace("second", "secund"));
  await other.audit.repair();
  await other.sync();
  await publish(one, "fourth");
  await other.sync();
  for (const ledger of [one, other]) {
    expect(await textsOf(ledger)).toEqual(["first", "second", "third", "fourth"]);
    expect(await ledger.verify()).toMatchObject({ ok: true, repairs: { length: 1 } });
  }
  expect(everythingUnder(projects[1].ledger)).toContain("secund");
});

test("cairn.json can limit the keys, and ids far in the future need a flag", async () => {
  const { projects, one, other } = await pair();
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3 * 86_400_000 });
  await publish(one, "from the future").finally(() => vi.useRealTimers());
  const [{ publicKey }, stranger] = [
    await one.audit.key(),
    { env: { ...process.env, HOME: scratchFolder() } },
  ];
  expect(
    projects[1].write({ "cairn.json": { sync: { acceptedKeys: [] } } }).run(["sync"], stranger).stdout,
  ).toContain(`signed by ${publicKey}`);
  expect(
    projects[1].write({ "cairn.json": { sync: { acceptedKeys: [publicKey] } } }).run(["sync"], stranger)
      .stdout,
  ).toContain("--allow-future");
  expect(await textsOf(other)).toEqual([]);
  expect(projects[1].run(["sync", "--allow-future"], stranger).status).toBe(0);
  expect(await textsOf(other)).toEqual(["from the future"]);
});

test("clones with no remote exchange files, erasures too", async () => {
  const [one, other] = await Promise.all([1, 2].map(() => open({ cwd: scratchFolder() })));
  const send = async (from, to) =>
    to.sync({ remote: (await from.audit.export({ out: "ledger.cairn" })).file });
  const { id } = await one.note({ text: "private" });
  await other.note({ text: "theirs" });
  expect([
    (await send(one, other)).received,
    (await send(other, one)).received,
    (await send(one, other)).received,
  ]).toEqual([1, 1, 0]);
  await other.erase({ id, reason: "r" });
  await send(other, one);
  expect(await textsOf(one)).toEqual(["[erased]", "theirs"]);
  await expect(one.sync()).rejects.toMatchObject({ code: "NOT_FOUND" });
});

test("of two offline claims and two offline answers one wins everywhere, and the loser is told", () => {
  const remote = new Remote();
  const [first, second] = [remote.clone(), remote.clone()];
  const task = first.json("task", "add", "Only one").id;
  const question = first.json(
    "decision",
    "ask",
    "Which?",
    "--option",
    "red",
    "--option",
    "blue",
    "--actor",
    "asker",
  ).id;
  for (const clone of [first, second]) clone.ok("sync");
  for (const [clone, actor, answer] of [
    [first, "early", "red"],
    [second, "late", "blue"],
  ]) {
    clone.ok("task", "claim", task, "--actor", actor);
    clone.ok("decision", "resolve", question, "--answer", answer, "--actor", actor);
  }
  for (const clone of [second, first, second]) clone.ok("sync");
  for (const clone of [first, second])
    expect(clone.json("task", "list").tasks).toMatchObject([{ owner: "early" }]);
  expect(second.json("decision", "show", question)).toEqual(first.json("decision", "show", question));
  expect(
    second
      .ok("status", "--actor", "late")
      .match(/^.*\blost\b.*$/gm)
      .filter((line) => line.includes("early")),
  ).toHaveLength(2);
});

test("CI passes from a fresh clone, on a pull request and after a squash merge, under a required signature", () => {
  const { publicKey } = new Project().json("audit", "key");
  const config = {
    ...SWITCHABLE_CHECK["cairn.json"],
    trustedKeys: [publicKey],
    gate: { requireSignature: true },
  };
  const remote = new Remote({ ...SWITCHABLE_CHECK, "cairn.json": config });
  const author = remote.clone();
  author.git("switch", "-qc", "feature");
  author.write({ "a.txt": "a" }).commitAll().write({ "b.txt": "b" }).ok("check", "test");
  author.commitAll().git("push", "-q", "origin", "feature");
  const ci = (...options) => {
    const [clone, env] = [remote.clone(...options), { env: { ...process.env, HOME: scratchFolder() } }];
    return [
      ["sync", "--pull-only"],
      ["audit", "gate"],
    ].map((args) => clone.run(args, env).status);
  };
  expect(ci("--branch=feature")).toEqual([0, 3]);
  author.ok("sync");
  expect([ci("--branch=feature"), ci()]).toEqual([
    [0, 0],
    [0, 1],
  ]);
  for (const args of [
    ["switch", "-q", "main"],
    ["merge", "-q", "--squash", "feature"],
    ["commit", "-qm", "squashed"],
    ["push", "-q"],
  ])
    author.git(...args);
  expect(ci("--depth=1")).toEqual([0, 0]);
});
