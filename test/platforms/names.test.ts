// Names as macOS gives them: in either normal form, in any case, and under a temporary folder that is a link.
import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { within } from "../../projections/shared/paths.js";
import { hook, recorded } from "../agents/support.js";
import { enact, team } from "../decisions/support.js";
import { open } from "../support/ledgers.js";
import { posixTest } from "../support/posix.js";
import { CLI, Project, SWITCHABLE_CHECK, scratchFolder } from "../support/scratch.js";

const [COMPOSED, DECOMPOSED] = ["NFC", "NFD"].map((form) => "café/menü.ts".normalize(form));
const BOTH_WAYS = [
  [COMPOSED, DECOMPOSED],
  [DECOMPOSED, COMPOSED],
];

function linkTo(folder) {
  const link = join(scratchFolder(), "tmp");
  symlinkSync(folder, link, "junction");
  return link;
}

test.each(BOTH_WAYS)("a policy and a scope cover a name in the other form, %#", async (named, typed) => {
  const both = await team();
  await enact(both, "block", { paths: [named] });
  const folder = typed.split("/")[0].toUpperCase();
  for (const action of [
    { files: [typed] },
    { files: [typed.toUpperCase()] },
    { commands: [`rm -r ${folder}`] },
  ])
    expect((await both.agent.guard(action)).verdict).toBe("block");
  expect((await both.agent.guard({ files: ["cafe/menu.ts"] })).verdict).toBe("allow");
  expect(within([named])(typed)).toBe(true);
});

test.each(BOTH_WAYS)("claims in the two forms overlap, and either releases one, %#", async (named, typed) => {
  const { agent, person } = await team();
  await agent.file.claim({ files: [named] });
  expect((await person.file.claim({ files: [typed] })).warnings).toHaveLength(1);
  await agent.file.release({ files: [typed] });
  expect((await person.file.list()).claims).toMatchObject([{ actor: "person" }]);
});

test("a receipt goes stale when a file in its scope changes, in whichever form the scope is written", async () => {
  const checks = { test: { command: ["node", "check.cjs"], paths: [COMPOSED.split("/")[0]] } };
  const project = Project.repository({ ...SWITCHABLE_CHECK, "cairn.json": { checks }, [DECOMPOSED]: "" });
  project.start({ phases: [{ id: "build", title: "Build" }] });
  project.ok("phase", "start", "build");
  project.ok("check", "test");
  project.write({ [DECOMPOSED]: "changed" });
  expect(project.cairn("phase", "commit", "build", "--summary", "Built").stderr).toContain("stale");
});

test("a path through a linked folder is a path in the tree", async () => {
  const both = await team({ "lib/a.ts": "" });
  const link = linkTo(both.project.root);
  await enact(both, "block", { paths: [join(link, "lib")] });
  expect((await both.agent.guard({ files: ["lib/new.ts"] })).verdict).toBe("block");
  const { claims } = await both.agent.file.claim({
    files: [join(link, "lib/new.ts"), join(link, "../other")],
  });
  expect(claims.map(({ path }) => path).sort()).toEqual([
    join(link, "../other").replaceAll("\\", "/"),
    "lib/new.ts",
  ]);

  const edit = {
    hook_event_name: "PostToolUse",
    tool_name: "Edit",
    tool_input: { file_path: join(link, "lib/a.ts") },
  };
  hook(both.project, "claude", edit);
  expect(await recorded(both.project, "tool")).toMatchObject([{ data: { files: ["lib/a.ts"] } }]);
});

posixTest("a path that is a pipe stays as it was typed", () => {
  const line = `echo | node '${CLI}' --json file claim /dev/stdin`;
  const { stdout } = spawnSync("sh", ["-c", line], { cwd: Project.repository().root, encoding: "utf8" });
  expect(JSON.parse(stdout).claims).toMatchObject([{ path: "/dev/stdin" }]);
});

test("a project that is reached through a link has one ledger, one worktree and one chain", async () => {
  const project = Project.repository(SWITCHABLE_CHECK);
  const linked = await open({ cwd: linkTo(project.root), events: [] });
  project.start({ phases: [{ id: "build", title: "Build" }] });
  project.ok("phase", "start", "build");
  await linked.check({ name: "test" });
  project.ok("phase", "commit", "build", "--summary", "Built");
  expect((await linked.memory.export()).pages).toHaveLength(4);
  expect(project.json("verify").chains).toHaveLength(1);
});
