import { expect, test } from "vitest";
import { CLI, Project, SWITCHABLE_CHECK, startNode } from "../support/scratch.js";

test("each worktree has its own workflow, and a real ambiguity lists them", () => {
  const main = Project.repository(SWITCHABLE_CHECK);
  const [side, bystander] = [main.worktree("side"), main.worktree("bystander")];
  const mainId = main.start(["a"]);
  expect(bystander.json("status").workflow.id).toBe(mainId);
  const sideId = side.start(["b"]);
  side.write({ "verdict.txt": "fail" }).cairn("check", "test");
  side.ok("note", "only on the side");
  expect(main.json("status")).toMatchObject({
    workflow: { id: mainId },
    checks: [{ standing: "missing" }],
    others: [{ id: sideId }],
  });
  expect(main.ok("resume")).not.toContain("only on the side");

  const { status, stderr } = bystander.cairn("note", "whose?");
  expect([status, stderr]).toEqual([
    2,
    expect.stringMatching(`AMBIGUOUS_WORKFLOW.*\n  ${mainId} \\(main\\).*\n  ${sideId} \\(side\\)`),
  ]);
  expect(bystander.json("status", "--workflow", "main").nextCommand).toBe(
    `cairn workflow move --workflow ${mainId}`,
  );

  main.git("worktree", "remove", "--force", side.root);
  main.git("clean", "-fdxq");
  expect(main.ok("resume", "--workflow", sideId.slice(0, 6))).toContain("only on the side");
  main.ok("workflow", "abandon", "--workflow", "side", "--reason", "Dropped");
  expect(bystander.json("workflow", "list")).toMatchObject({
    open: [{ id: mainId }],
    closed: [{ id: sideId }],
  });
});

test("of racing starts in one worktree exactly one wins, unless they are meant to be parallel", async () => {
  const project = Project.repository();
  const racers = Array.from(
    { length: 5 },
    () => startNode([CLI, "start", "--goal", "Race"], { cwd: project.root }).done,
  );
  expect((await Promise.all(racers)).map(({ status }) => status).sort()).toEqual([0, 2, 2, 2, 2]);
  project.ok("start", "--goal", "Second", "--parallel");
  expect(project.json("status").error.code).toBe("AMBIGUOUS_WORKFLOW");
});

test("a repeated finish does not close another worktree's workflow", () => {
  const main = Project.repository();
  const side = main.worktree("side");
  for (const project of [main, side]) project.ok("start", "--goal", "Work");
  main.ok("finish", "--summary", "Done");
  expect(main.json("finish", "--summary", "Done").error.code).toBe("NO_WORKFLOW");
  expect(side.json("status").workflow.status).toBe("open");
});
