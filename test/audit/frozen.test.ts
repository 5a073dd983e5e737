// What format 1 wrote must open in every later version. Never regenerate these files: add others beside them.
// `ledger` holds a torn write, a repair, an erasure and another clone's chain. `every-type` holds a generated event
// of each other type. The signing key's private half was thrown away.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT, Project } from "../support/scratch.js";

const FROZEN = join(PACKAGE_ROOT, "test/fixtures/format-1");
const frozen = (name) => readFileSync(join(FROZEN, name), "utf8").trim();
const parsed = (lines) =>
  lines
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** A copy, since opening a ledger leaves a cache in it. */
function thawed() {
  const project = new Project();
  cpSync(FROZEN, project.root, { recursive: true });
  return project;
}

test.each([
  ["ledger", "events.jsonl"],
  ["every-type", "every-type.jsonl"],
])("%s verifies, gives the same events, and takes more", (dir, expected) => {
  const project = thawed();
  const events = parsed(frozen(expected));
  expect(parsed(project.ok("log", "--all", "--format", "jsonl", "--dir", dir))).toEqual(events);
  // This reads each event by today's definition, and folds it.
  expect(project.json("audit", "diff", "2000-01-01", "--all", "--dir", dir).events).toHaveLength(
    events.length,
  );
  project.ok("note", "Years later", "--dir", dir);
  expect(project.json("verify", "--dir", dir)).toMatchObject({ ok: true });
});

test("its checkpoint, proof and bundle hold", () => {
  const project = thawed();
  const signer = frozen("key.txt");
  for (const args of [
    ["--dir", "ledger", "--checkpoint", "checkpoint"],
    ["--proof", "proof.json"],
    ["bundle.cairn"],
  ])
    expect(project.json("verify", ...args, "--key", signer)).toMatchObject({ ok: true, signer });
});

test("its state is what it was", () => {
  const project = thawed();
  const show = (...args) => project.ok(...args, "--dir", "ledger");
  const brief = show("resume");
  for (const text of ["Add login, naïvely ☃", "Write the docs", "Sessions live in Postgres", "TZ=UTC"])
    expect(brief).toContain(text);
  expect(show("phase", "list")).toMatch(/completed.*build|build.*completed/);
  expect(show("task", "ready")).toContain("parser");
  expect(show("checkpoint", "show", "--session", "work")).toContain("a.ts");
  expect(show("pack", "get", "latest", "--lines", "42")).toBe("42\n");
  expect(project.cairn("guard", "--command", "git push -f", "--dir", "ledger").status).toBe(1);
  expect(show("log", "--all")).not.toMatch(/private remark|will be d.maged/);
});
