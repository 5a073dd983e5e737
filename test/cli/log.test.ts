import { expect, test } from "vitest";
import { note, open } from "../support/ledgers.js";
import { Project } from "../support/scratch.js";

test("log filters, and prints each format", async () => {
  const project = Project.repository({ "src/a.ts": "" });
  const ledger = await open({ cwd: project.root });
  await ledger.append([{ ...note("old"), at: "2020-01-01T00:00:00Z" }]);
  await ledger.append([{ type: "pinged", data: { text: "ping" } }]);
  const id = project.start(["a"]);
  project.at("src").ok("note", "on a file", "--file", "a.ts", "--actor", "bo");
  const found = (...args) =>
    project
      .json("log", ...args)
      .events.filter(({ type }) => !type.startsWith("_"))
      .map(({ data }) => data.text ?? data.goal);

  expect(found()).toEqual(["old", "Ship it", "on a file"]);
  expect(found("--all")).toEqual(["old", "ping", "Ship it", "on a file"]);
  expect(found("--type", "pinged", "--type", "workflow.started")).toEqual(["ping", "Ship it"]);
  expect(found("--workflow", id)).toEqual(["Ship it", "on a file"]);
  expect(found("--until", "2021-01-01")).toEqual(["old"]);
  for (const filter of [
    ["--actor", "bo"],
    ["--file", "./src/a.ts"],
    ["--file", "src"],
    ["--limit", "1"],
  ]) {
    expect(found("--since", "2021-01-01", ...filter)).toEqual(["on a file"]);
  }
  expect(project.ok("log", "--format", "jsonl").trimEnd().split("\n").map(JSON.parse)).toEqual(
    project.json("log").events,
  );
  expect(project.ok("log", "--format", "md")).toMatch(/^- 2020-01-01 00:00Z `note.added` by tester: old/);
});

test("log shows the newest fifty, says so, and looks as far back as a filter needs", async () => {
  const project = Project.repository();
  const ledger = await open({ cwd: project.root });
  for (let index = 0; index < 900; index++)
    await ledger.append([{ ...note(`n${index}`), actor: index < 2 ? "early" : "late" }]);
  expect(project.json("log")).toMatchObject({
    hasMore: true,
    events: { length: 50, 0: { data: { text: "n850" } } },
  });
  expect(project.cairn("log").stderr).toContain("--all");
  expect(project.json("log", "--actor", "early")).toMatchObject({ hasMore: false, events: { length: 2 } });
  expect(project.json("log", "--all").events).toHaveLength(900);
});
