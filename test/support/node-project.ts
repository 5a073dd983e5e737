import { expect } from "vitest";
import { open } from "./ledgers.js";
import { Project } from "./scratch.js";

export const testFile = (...tests) =>
  `const { test } = require("node:test");\nconst assert = require("node:assert");\nconst { add } = require("./add");\n${tests.join("\n")}\n`;

export const ADDS = 'test("adds", () => assert.equal(add(1, 2), 3));';
export const KEEPS_ZERO = 'test("keeps zero", () => assert.equal(add(4, 0), 4));';
export const BROKEN = { "add.js": "exports.add = (a, b) => a - b;\n" };

/** A package whose one check runs real tests. */
export const NODE_PROJECT = {
  "add.js": "exports.add = (a, b) => a + b;\n",
  "add.test.js": testFile(ADDS, KEEPS_ZERO),
  "package.json": { scripts: { test: "node --test" } },
  "cairn.json": { checks: { test: "node --test" } },
  "README.md": "# Adding\n",
};

export const refusal = (pattern) => ({ code: "GATE_REFUSED", message: expect.stringMatching(pattern) });

export async function opened(files = NODE_PROJECT) {
  const project = Project.repository(files);
  const ledger = await open({ cwd: project.root });
  return {
    project,
    ledger,
    check: (name = "test") => ledger.check({ name }),
    finish: async (rest = {}) => (await ledger.workflow.finish({ summary: "Done", ...rest })).report.verdict,
    standing: async (name = "test") => (await ledger.status()).checks.find((one) => one.name === name),
  };
}

export async function begun(files = NODE_PROJECT, plan = undefined) {
  const work = await opened(files);
  await work.ledger.workflow.start({ goal: "Ship", plan });
  return work;
}
