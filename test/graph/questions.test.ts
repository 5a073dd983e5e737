import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project } from "../support/scratch.js";
import { addExample, assistant, ledgerIn } from "./support.js";

const pathsOf = ({ files }) => files.map(({ path }) => path);
const commandsOf = ({ checks }) => checks.map(({ command }) => command);

test("callers, imports, neighbours, paths and cards", async () => {
  const { graph } = await ledgerIn(addExample(assistant(), "repair"));
  const froms = ({ edges }) => edges.map(({ from }) => from);
  expect(froms(await graph.callers({ node: "openIssue" }))).toEqual([
    "function:src/create-issue.ts#createIssue",
  ]);
  expect(froms(await graph.callers({ node: "openIssue", depth: 2 }))).toContain("tool:create_issue");
  expect((await graph.imports({ node: "src/main.ts" })).edges.map(({ to }) => to)).toEqual([
    "file:src/assistant.ts",
  ]);
  expect(await graph.neighbours({ node: "createIssue", limit: 2 })).toMatchObject({
    edges: [{}, {}],
    isCut: true,
  });
  expect(
    (await graph.path({ from: "list_issues", to: "ISSUES_TOKEN" })).edges.map(({ kind }) => kind),
  ).toEqual(["calls", "calls", "uses_secret"]);
  expect((await graph.path({ from: "ISSUES_TOKEN", to: "list_issues" })).edges).toBeNull();
  expect(await graph.symbol({ node: "create_issue" })).toMatchObject({
    reaches: expect.arrayContaining(["schema:NewIssue", "external:issues.example"]),
    tests: ["test:test/create-issue.test.ts#refuses a caller without the scope"],
  });
  await expect(graph.symbol({ node: "create_isue" })).rejects.toMatchObject({
    hint: expect.stringContaining("tool:create_issue"),
  });
});

test("impact is bounded, follows a deleted file, and suggests the package's own scripts", async () => {
  const project = Project.repository({
    "pnpm-lock.yaml": "",
    "api/package.json": { scripts: { test: "vitest run", typecheck: "tsc", deploy: "never" } },
    "api/a.ts": "export const a = () => {};",
    "api/b.ts": `import { a } from "./a"; app.get("/b", () => a()); app.get("/other", () => {});`,
    "api/b $x.test.ts": `import "./b";`,
    "api/unrelated.test.ts": "",
  });
  const { graph } = await ledgerIn(project);
  const impact = await graph.impact({ files: ["api/a.ts"] });
  expect(impact).toMatchObject({
    capabilities: ["endpoint:GET:/b"],
    tests: ["api/b $x.test.ts"],
    isCut: false,
  });
  expect(commandsOf(impact)).toEqual([
    "(cd api && pnpm run test 'b $x.test.ts')",
    "(cd api && pnpm run typecheck)",
  ]);
  const cut = await graph.impact({ files: ["api/a.ts"], depth: 1 });
  expect([pathsOf(cut), cut.isCut, commandsOf(cut)[0]]).toEqual([
    ["api/b.ts"],
    true,
    "(cd api && pnpm run test)",
  ]);
  await expect(graph.impact({ files: ["api/z.ts"] })).rejects.toMatchObject({ code: "NOT_FOUND" });
  rmSync(join(project.root, "api/a.ts"));
  expect(pathsOf(await graph.impact())).toEqual(["api/b.ts", "api/b $x.test.ts"]);
});

test("commits that are not pushed count as changes when asked", async () => {
  const project = assistant();
  project.git("update-ref", "refs/remotes/origin/main", "HEAD");
  project
    .write({
      "src/create-issue.ts": `import { openIssue } from "./tracker.js"; export const createIssue = (x) => openIssue(x);`,
    })
    .commitAll();
  const { graph } = await ledgerIn(project);
  expect((await graph.impact()).changed).toEqual([]);
  expect((await graph.findings({ changed: true })).findings).toEqual([]);
  for (const range of [{ unpushed: true }, { base: "origin/main" }])
    expect(await graph.impact(range)).toMatchObject({
      changed: ["src/create-issue.ts"],
      capabilities: ["tool:create_issue"],
    });
  const { findings } = await graph.findings({ unpushed: true });
  expect(findings).toHaveLength(5);
  const drawn = async (input) => (await graph.mermaid(input)).mermaid;
  expect(await drawn({})).toContain("tool:list_issues");
  expect(await drawn({ unpushed: true })).toMatch(/^(?!.*list_issues).*tool:create_issue/s);
  expect(await drawn({ finding: findings[0].id })).toContain("createIssue");
  await expect(graph.impact({ base: "--output=x" })).rejects.toMatchObject({ code: "NOT_FOUND" });
});

test("Python and Go have impact through their imports", async () => {
  const { graph } = await ledgerIn(
    Project.repository({
      "src/shop/__init__.py": "",
      "src/shop/money.py": "",
      "src/shop/cart.py": "from . import (\n    money,\n)",
      "src/shop/docs.py": '"""\nimport shop.money\n"""',
      "tests/test_cart.py": "import os, shop.cart as cart",
      "go.mod": "module example.com/shop",
      "money/money.go": "package money",
      "money/money_test.go": "package money",
      "cmd/main.go": 'package main\nimport (\n\t"fmt"\n\tm "example.com/shop/money"\n)',
      "idle/idle.go": 'package idle\n// import "example.com/shop/money"',
    }),
  );
  const python = await graph.impact({ files: ["src/shop/money.py"] });
  expect([pathsOf(python), commandsOf(python)]).toEqual([
    ["src/shop/cart.py", "tests/test_cart.py"],
    ["python -m pytest tests/test_cart.py"],
  ]);
  const go = await graph.impact({ files: ["money/money.go"] });
  expect([pathsOf(go), commandsOf(go)]).toEqual([
    ["cmd/main.go", "money/money_test.go"],
    ["go test ./money/ ./cmd/"],
  ]);
});
