import { onTestFinished } from "vitest";
import type { Agent } from "./agents.js";
import { Site } from "./site.js";

export const RIGHT = "exports.add = (a, b) => a + b;\n";
export const WRONG = "exports.add = (a, b) => a - b;\n";

/** Its tests fail until `add.js` is written. Each run leaves a mark in `runs.log`. */
const FILES = {
  ".gitignore": "runs.log\n",
  "cairn.json": {
    checks: { test: "npm test", lint: { command: "node --check add.test.js", required: false } },
  },
  "package.json": { scripts: { test: "node add.test.js" } },
  "docs/notes.md": "# Notes\n",
  "add.test.js": `require("node:fs").appendFileSync("runs.log", "x");
require("node:test").test("adds", () => require("node:assert").equal(require("./add").add(1, 2), 3));
`,
};

export function siteFor(agents: readonly Agent[], files: object = {}): Site {
  const site = new Site({ ...FILES, ...files }, agents);
  onTestFinished(() => site.remove());
  return site;
}

/** The newest brief in a request. */
export const briefIn = (request: string): string =>
  /^# Cairn brief\n.*?## Next action\n[^\n<]*/s.exec(
    request.slice(request.lastIndexOf("# Cairn brief\n")),
  )?.[0] ?? "";
