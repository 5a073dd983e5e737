import { chmodSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { uncommittedPaths } from "../../src/platform/changes.js";
import { pathToText } from "../../src/platform/entries.js";
import { Workspace } from "../../src/platform/workspace.js";
import { posixTest } from "../support/posix.js";
import { Project } from "../support/scratch.js";

const treeOf = ({ root }) => new Workspace(root, join(root, "ledger")).tree();
const fingerprintOf = async (project) => (await treeOf(project)).fingerprint;

function awkwardFiles(project) {
  project.write({
    'a "b"\n\\c.txt': "1",
    "ünï/ç.txt": "2",
    "run.sh": "3",
    ".gitignore": "*.log\n",
    "ünï/.gitignore": "!keep.log\n",
  });
  project.write({ "x.log": "ignored", "ünï/keep.log": "kept" });
  // Other systems refuse a name that is not UTF-8.
  if (process.platform === "linux") writeFileSync(Buffer.from(`${project.root}/latin-\xe9`, "latin1"), "4");
  chmodSync(join(project.root, "run.sh"), 0o755);
  symlinkSync("nowhere", join(project.root, "link"));
  return project;
}

posixTest("the same content has one fingerprint: loose, untracked, staged, committed or cloned", async () => {
  const project = awkwardFiles(new Project());
  const loose = await fingerprintOf(project);
  for (const step of [
    ["init", "-q"],
    ["add", "-A"],
    ["commit", "-qm", "x"],
  ]) {
    project.git(...step);
    expect(await fingerprintOf(project)).toBe(loose);
  }
  const clone = new Project();
  clone.git("clone", "-q", project.root, ".");
  expect(await fingerprintOf(clone)).toBe(loose);
});

posixTest("every kind of change is seen and named, and committing it changes nothing more", async () => {
  const project = Project.repository({ edit: "1", gone: "2", mode: "3", "dir/file": "4" });
  const before = await treeOf(project);
  for (const path of ["gone", "dir"]) rmSync(join(project.root, path), { recursive: true });
  project.write({ edit: "9", "né w": "5", dir: "now a file" });
  chmodSync(join(project.root, "mode"), 0o755);
  const dirty = await treeOf(project);
  expect(dirty.changesSince(before).map(({ change, path }) => `${change} ${path}`)).toEqual([
    "added dir",
    "deleted dir/file",
    "modified edit",
    "deleted gone",
    "modified mode",
    "added né w",
  ]);
  expect(await fingerprintOf(project.commitAll())).toBe(dirty.fingerprint);
});

test("ignored files, the ledger and nested worktrees do not count", async () => {
  const project = Project.repository({ ".gitignore": "build/\n" });
  const before = await fingerprintOf(project);
  project.write({ "build/out": "x", "ledger/work/a.jsonl": "x" }).git("worktree", "add", "-q", "nested");
  expect(await fingerprintOf(project)).toBe(before);
});

test.each(["--assume-unchanged", "--skip-worktree"])("%s cannot hide an edit", async (flag) => {
  const project = Project.repository({ file: "1" });
  const before = await fingerprintOf(project);
  project.git("update-index", flag, "file");
  expect(await fingerprintOf(project)).toBe(before);
  expect(await fingerprintOf(project.write({ file: "2" }))).not.toBe(before);
});

test("line endings and modes count as git is set to count them", async () => {
  const project = Project.repository();
  project.git("config", "core.autocrlf", "true");
  project.git("config", "core.fileMode", "false");
  chmodSync(join(project.write({ "new.txt": "a\r\nb\r\n" }).root, "new.txt"), 0o755);
  const dirty = await fingerprintOf(project);
  expect(await fingerprintOf(project.commitAll())).toBe(dirty);
});

test("an edit inside a submodule counts", async () => {
  const project = Project.repository();
  project.git(
    "-c",
    "protocol.file.allow=always",
    "submodule",
    "add",
    "-q",
    Project.repository({ inner: "1" }).root,
    "sub",
  );
  const before = await treeOf(project.commitAll());
  expect((await treeOf(project.write({ "sub/inner": "2" }))).changesSince(before)).toEqual([
    { path: "sub/inner", change: "modified" },
  ]);
  expect(await new Workspace(project.root, "").changed()).toEqual(["sub"]);
});

test("the uncommitted paths are those of git's status, before the first commit too", async () => {
  const project = awkwardFiles(new Project()).write({ edit: "1", gone: "2", undone: "3", moved: "4" });
  const expectSame = async () =>
    expect(await new Workspace(project.root, "").changed()).toEqual(
      (await uncommittedPaths(project.root)).map(pathToText),
    );
  project.git("init", "-q");
  project.git("add", "edit");
  await expectSame();
  project.commitAll().write({ edit: "9", undone: "9", staged: "5", intended: "6", "né w/file": "7" });
  rmSync(join(project.root, "gone"));
  project.git("mv", "moved", "there");
  project.git("add", "staged", "undone");
  project.git("add", "--intent-to-add", "intended");
  project.write({ undone: "3" });
  await expectSame();
});
