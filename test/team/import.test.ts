import { expect, test } from "vitest";
import { ids, refusal, team } from "./support.js";

const task = (id, status, ...dependencies) =>
  `---\nid: ${id}\ntitle: Do ${id}\nstatus: ${status}\ndependencies: [${dependencies}]\n---\n## Implementation Plan\n1. a\n2. b\n`;

test("an import keeps dependencies, skips what is done, and can be repeated", async () => {
  const [ann] = await team(["ann"]);
  const file = task("t-3", "To Do", "t-2", "t-9") + task("t-2", "To Do", "t-1") + task("t-1", "Done");
  expect(await ann.task.import({ file })).toMatchObject({
    added: ["t-3", "t-2"],
    done: ["t-1"],
    missing: ["t-9"],
  });
  expect(ids(await ann.task.ready())).toEqual(["t-2"]);
  expect(await ann.task.import({ file })).toMatchObject({ id: null, added: [], unchanged: ["t-3", "t-2"] });

  await ann.task.import({ file: task("t-9", "To Do") });
  expect(await ann.task.import({ file })).toMatchObject({ changed: ["t-3"], missing: [] });
  await ann.task.claim({ id: "t-2" });
  await ann.task.complete({ id: "t-2" });
  expect((await ann.task.show({ id: "t-3" })).waitsFor).toEqual(["t-9"]);
});

test("an import follows edits, and keeps what was added by hand", async () => {
  const [ann] = await team(["ann"]);
  await ann.task.import({
    file: [{ id: "a" }, { id: "b", dependsOn: ["a"], files: ["src/*.ts", "*.md", "../x"] }],
  });
  await ann.task.add({ id: "own", title: "Mine" });
  await ann.task.edit({ id: "b", dependsOn: ["own"], priority: 4 });
  await ann.task.import({ file: [{ id: "a" }, { id: "b", title: "New" }] });
  expect(await ann.task.show({ id: "b" })).toMatchObject({
    title: "New",
    dependsOn: ["own"],
    priority: 4,
    files: ["src"],
  });
});

test("an import refuses another task's id, and a cycle through the board", async () => {
  const [ann] = await team(["ann"]);
  await ann.task.add({ id: "t-1", title: "Mine" });
  const file = task("t-1", "To Do");
  await expect(ann.task.import({ file })).rejects.toMatchObject(refusal("CONFLICT"));
  expect((await ann.task.import({ file, prefix: "web" })).added).toEqual(["web-t-1"]);

  await ann.task.import({ file: task("t-2", "To Do") });
  await ann.task.import({ file: task("t-3", "To Do", "t-2") });
  await expect(ann.task.import({ file: task("t-2", "To Do", "t-3") })).rejects.toMatchObject(
    refusal("INVALID_PLAN", /cycle/),
  );
});

test("a secret reaches neither an id nor the text, and does not count as an edit", async () => {
  const [ann] = await team(["ann"]);
  const secret = `ghp_${"a1B2c3".repeat(6)}`;
  const file = `- [ ] Revoke ${secret}\n  - it is ${secret}`;
  await ann.task.import({ file });
  expect(JSON.stringify(await ann.task.list())).not.toMatch(/a1b2c3/i);
  expect((await ann.task.import({ file })).id).toBeNull();
});
