import { expect, test } from "vitest";
import { CLI, Project, startNode } from "../support/scratch.js";
import { team, texts } from "./support.js";

test("an inbox holds direct messages, mentions, broadcasts and joined rooms, each once", async () => {
  const [ann, bob, cy] = await team(["ann", "Bob", "cy"]);
  await ann.message.send({ text: "before you joined", room: "build" });
  await bob.message.join({ room: "#Build" });
  await ann.message.send({ text: "direct, about @cy", to: "bob" });
  await ann.message.send({ text: "to all" });
  await ann.message.send({ text: "@BOB, and @cy.", room: "build" });
  await ann.message.send({ text: "bob@bob.example uses @bob/pkg", room: "other" });
  await ann.message.send({ text: "chatter", to: "#build" });

  expect(texts(await ann.message.inbox())).toEqual([]);
  expect(texts(await cy.message.inbox())).toEqual(["to all", "@BOB, and @cy."]);
  expect(texts(await bob.message.read({ mentions: true }))).toEqual(["direct, about @cy", "@BOB, and @cy."]);
  expect(await bob.message.read({ limit: 1 })).toMatchObject({
    messages: [{ text: "to all" }],
    hasMore: true,
  });
  expect(texts(await bob.message.read())).toEqual(["chatter"]);
  await bob.message.leave({ room: "build" });
  await ann.message.send({ text: "after you left", room: "build" });
  expect(texts(await bob.message.inbox())).toEqual([]);
  expect(texts(await bob.message.list({ room: "build", limit: 2 }))).toEqual(["chatter", "after you left"]);
});

test("readers that share a name never get the same message", async () => {
  const [ann, ...workers] = await team(["ann", "worker", "worker", "worker"]);
  for (const text of ["1", "2", "3"]) await ann.message.send({ text, to: "worker" });
  const taken = await Promise.all(workers.map((worker) => worker.message.read({ limit: 1 })));
  expect(taken.flatMap(texts).sort()).toEqual(["1", "2", "3"]);
});

test("a wait ends with a message from another process, a timeout, an abort or a close", async () => {
  const project = new Project();
  const [ann] = await team(["ann"], { cwd: project.root });
  const waiter = startNode([CLI, "message", "wait", "--mentions", "--actor", "bob"], { cwd: project.root });
  expect(project.cairn("message", "wait", "--timeout", "0.05", "--actor", "cy").status).toBe(1);
  await ann.message.send({ text: "for nobody" });
  await ann.message.send({ text: "@bob go \u001b[2J" });
  expect(await waiter.done).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^ann to everyone, .*@bob go \\u001b\[2J\n$/),
  });

  expect(texts(await ann.message.wait({}, { signal: AbortSignal.timeout(10) }))).toEqual([]);
  const open = ann.message.wait();
  setTimeout(() => ann.close(), 20);
  expect(texts(await open)).toEqual([]);
});

test("the brief shows unread mentions, and leaves them unread", async () => {
  const [ann, bob] = await team(["ann", "bob"]);
  await ann.message.send({ text: "@bob the schema changed" });
  await ann.message.send({ text: "lunch" });
  expect((await bob.resume()).brief).toMatch(
    /Unread messages.*\n- ann to everyone.*the schema changed\n- 1 other/,
  );
  await bob.message.read();
  expect((await bob.resume()).brief).not.toContain("Unread");
});
