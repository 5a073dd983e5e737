import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { install } from "../../src/features/agents/install/operation.js";
import { proposeChecks } from "../../src/features/agents/install/proposals.js";
import { Project } from "../support/scratch.js";
import { withLedger } from "./support.js";

const scripts = (given) => ({ "package.json": { scripts: given } });

test.each([
  [
    scripts({ test: "vitest run", lint: "eslint .", dev: "vite" }),
    { test: "npm test", lint: "npm run lint" },
  ],
  [{ ...scripts({ test: "jest" }), "bun.lock": "" }, { test: "bun run test" }],
  [
    { "package.json": '\ufeff{"packageManager": "pnpm@9", "scripts": {"test": "x"}}\r\n' },
    { test: "pnpm test" },
  ],
  [scripts({ test: 'echo "Error: no test specified" && exit 1', typecheck: "tsc --watch" }), {}],
  [{ "package.json": "{", "Makefile/a": "" }, {}],
  [{ "pyproject.toml": "[tool.pytest.ini_options]", "uv.lock": "" }, { test: "uv run pytest" }],
  [{ "pyproject.toml": "[project]" }, {}],
  [
    { "go.mod": "", "Cargo.toml": "" },
    { test: "go test ./...", "test-cargo": "cargo test" },
  ],
  [{ Makefile: "\ufefftest: all\r\n\tgo test\r\nlint := x\r\n", "go.mod": "" }, { test: "make test" }],
])("%j suggests %j", (files, checks) => {
  expect(proposeChecks(new Project().write(files).root)).toEqual(checks);
});

test("install shows a cairn.json that works, writes none, and is silent once there are checks", async () => {
  const project = Project.repository(scripts({ test: "node -e 0" }));
  const request = { agents: ["claude"] };
  const installed = () => withLedger(project, (ledger) => ledger.install(request));
  const proposal = install
    .text(await installed(), request)
    .split("\n")
    .at(-1);
  expect(existsSync(join(project.root, "cairn.json"))).toBe(false);
  project.write({ "cairn.json": proposal });
  expect(project.json("check", "test").outcome).toBe("passed");
  expect((await installed()).proposedChecks).toEqual({});
  project.write({ "cairn.json": "{" });
  expect((await installed()).proposedChecks).toEqual({});
});
