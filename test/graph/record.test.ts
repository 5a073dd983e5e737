import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { collect } from "../support/ledgers.js";
import { everythingUnder, Project } from "../support/scratch.js";
import { addExample, assistant, ledgerIn, named } from "./support.js";

const eventsOf = (ledger, types) => collect(ledger.read({ log: "all", types }));
const idsOf = ({ findings }) => findings.map(({ id }) => id);

test("only differences are appended, and the past can be asked for", async () => {
  const project = assistant();
  const ledger = await ledgerIn(project);
  const first = await ledger.graph.scan();
  const before = await eventsOf(ledger);
  expect(await ledger.graph.scan()).toMatchObject({
    changedFiles: [],
    nodes: first.nodes,
    edges: first.edges,
  });
  expect(await eventsOf(ledger)).toHaveLength(before.length);

  project.write({ "src/extra.ts": "export const region = process.env.REGION;" });
  expect(named("env", await ledger.graph.list())).toContain("REGION");
  expect((await eventsOf(ledger)).slice(before.length).map(({ type, data }) => data.file ?? type)).toEqual([
    "src/extra.ts",
    "graph.scanned",
  ]);
  expect(named("env", await ledger.graph.list({ at: before.at(-1).id }))).not.toContain("REGION");

  rmSync(join(project.root, "src/extra.ts"));
  expect(await ledger.graph.scan()).toMatchObject({ removed: ["env:REGION"], nodes: first.nodes });
});

test("a file that does not parse keeps its nodes and its routes' prefix, and passes no gate", async () => {
  const project = Project.repository({
    "app.ts": `import express from "express"; import routes from "./routes"; express().use("/api", routes).get("/", h);`,
    "routes.ts": `import { Router } from "express"; export default Router().get("/users", h);`,
  });
  const ledger = await ledgerIn(project);
  expect((await ledger.graph.check()).ok).toBe(true);
  project.write({ "app.ts": "import express from;\n", "new.ts": "const = ;" });
  const scan = await ledger.graph.scan();
  expect(named("endpoint", scan)).toEqual(["GET:/", "GET:/api/users"]);
  expect(scan.problems).toEqual([
    { file: "app.ts", problem: expect.stringMatching(/^line 1: /), keepsLastGood: true },
    { file: "new.ts", problem: expect.any(String), keepsLastGood: false },
  ]);
  expect((await ledger.graph.check()).reasons).toEqual([
    expect.stringContaining("2 files could not be parsed"),
  ]);
  project.write({ "app.ts": "", "new.ts": "" });
  expect(named("endpoint", await ledger.graph.scan())).toEqual(["GET:/users"]);
});

test("worktrees keep their own graphs and findings, and share dismissals", async () => {
  const project = assistant();
  const [main, other, third] = await Promise.all(
    [project, addExample(project.worktree("fix"), "repair"), project.worktree("third")].map(ledgerIn),
  );
  const [top, ...rest] = idsOf(await main.graph.scan());
  expect(idsOf(await other.graph.scan())).toEqual([]);
  expect(await main.graph.scan()).toMatchObject({ changedFiles: [], opened: [], closed: [] });

  await main.graph.dismiss({ finding: top, reason: "The gateway checks it" });
  expect(idsOf(await third.graph.findings())).toEqual(rest);
  expect((await third.graph.findings({ all: true })).findings[0].dismissal.reason).toBe(
    "The gateway checks it",
  );
  expect(await main.graph.verify({ finding: top })).toMatchObject({
    ok: false,
    finding: { status: "dismissed" },
  });
  await third.graph.restore({ finding: top });
  expect(idsOf(await main.graph.findings())).toEqual([top, ...rest]);
});

test("a finding keeps its id when the code moves, and turning its rule off is no repair", async () => {
  const project = assistant();
  const ledger = await ledgerIn(project);
  const { findings } = await ledger.graph.scan();
  project.git("mv", "src", "lib");
  const moved = await ledger.graph.scan();
  expect(moved).toMatchObject({ opened: [], closed: [], added: [], removed: [] });
  expect(moved.findings[0]).toMatchObject({
    id: findings[0].id,
    evidence: expect.arrayContaining([expect.objectContaining({ file: "lib/assistant.ts", line: 13 })]),
  });

  project.write({ "cairn.json": { graph: { rules: { [findings[0].rule]: "off" } } } });
  expect(await ledger.graph.verify({ finding: findings[0].id })).toMatchObject({
    ok: false,
    finding: { status: "waived" },
  });
  await expect(ledger.graph.verify({ finding: "audit-log-0000000000" })).rejects.toMatchObject({
    code: "NOT_FOUND",
  });
});

test("hiding or renaming a tool proves no repair, and deleting it does", async () => {
  const tool = (name) => ({
    "a.ts": `server.tool("${name}", () => fetch("https://acme.dev", { method: "PUT" }));`,
  });
  const project = Project.repository(tool("send"));
  const ledger = await ledgerIn(project);
  const [finding] = idsOf(await ledger.graph.scan());
  const after = (files) => project.write(files) && ledger.graph.verify({ finding });
  expect(await after(tool("mail"))).toMatchObject({ ok: false, doubt: expect.stringContaining("now have") });
  expect(await after({ "cairn.json": { graph: { exclude: ["a.ts"] } } })).toMatchObject({
    ok: false,
    doubt: "a.ts is no longer scanned",
  });
  expect(await after({ "cairn.json": {}, "a.ts": "" })).toMatchObject({
    ok: true,
    finding: { status: "removed" },
  });
});

test("erasing a change, a finding or a dismissal hides nothing", async () => {
  const project = assistant();
  const ledger = await ledgerIn(project);
  const first = await ledger.graph.scan();
  await ledger.graph.dismiss({ finding: first.findings[0].id, reason: "Private" });
  for (const type of ["graph.changed", "finding.opened", "finding.dismissed"])
    project.ok("erase", (await eventsOf(ledger, [type]))[0].id, "--reason", "Test");
  expect(idsOf(await ledger.graph.findings())).toEqual(idsOf(first));
  expect((await ledger.graph.scan()).nodes).toEqual(first.nodes);
});

test("a route under /home is kept, a secret in one is not, and saved forms read alike", async () => {
  const token = `ghp_${"a1".repeat(18)}`;
  const source = (path) => `// é\r\napp.get("${path}", () => {});\r\n`;
  const project = Project.repository({
    "a.ts": `\ufeff${source("/home/feed")}`,
    "b.ts": Buffer.from(`\ufeff${source(`/hook/${token}`)}`, "utf16le"),
  });
  const ledger = await ledgerIn(project);
  const scan = await ledger.graph.scan();
  expect(named("endpoint", scan)).toEqual(["GET:/home/feed", "GET:/hook/[redacted:token]"]);
  expect(scan.nodes.filter(({ kind }) => kind === "endpoint").map(({ line }) => line)).toEqual([2, 2]);
  expect((await ledger.graph.scan()).changedFiles).toEqual([]);
  expect(everythingUnder(project.ledger)).not.toContain(token);
});

test("a graph larger than any one commit is recorded", async () => {
  const name = "f".repeat(370);
  const helpers = Array.from({ length: 100 }, (_, n) => `${name}${n}`);
  const calls = helpers.map((_, n) => `h${n}();`).join("");
  const project = Project.repository({
    "big.ts": [
      ...helpers.map((helper, n) => `function ${helper}() {} const h${n} = ${helper};`),
      ...Array.from({ length: 220 }, (_, n) => `function ${name}_${n}() { ${calls} }`),
    ].join("\n"),
  });
  const ledger = await ledgerIn(project);
  const { edges } = await ledger.graph.scan();
  expect(JSON.stringify(edges).length).toBeGreaterThan(16 * 1024 * 1024);
  expect(edges).toHaveLength(220 * 100 + 100);
});

test("a folder outside the tree can be scanned, and questions are then about it", async () => {
  const ledger = await ledgerIn(Project.repository());
  const { root } = addExample(new Project(), "unsafe");
  expect((await ledger.graph.scan({ folder: root })).findings).toHaveLength(5);
  expect((await ledger.graph.symbol({ node: "create_issue" })).node.file).toBe("src/assistant.ts");
  expect((await ledger.graph.check()).subjects).toBe(0);
  await expect(ledger.graph.scan({ folder: "missing" })).rejects.toMatchObject({ code: "NOT_FOUND" });
});

test("a watch follows edits, new folders, deletions and settings", async () => {
  const project = assistant();
  const ledger = await ledgerIn(project);
  const stop = new AbortController();
  let said = "";
  const watching = ledger.graph.watch(
    {},
    {
      signal: stop.signal,
      onOutput: (chunk) => {
        said += Buffer.from(chunk);
      },
    },
  );
  const hears = (text) => vi.waitFor(() => expect(said).toContain(text), { timeout: 20_000, interval: 10 });
  await hears("Watching.");
  project.write({ "src/main.ts": "process.env.EDITED;" });
  await hears("The variable EDITED was added.");
  project.write({ "lib/deep/new.ts": "process.env.CREATED;" });
  await hears("The variable CREATED was added.");
  rmSync(join(project.root, "lib"), { recursive: true });
  await hears("The variable CREATED was removed.");
  project.write({ "cairn.json": { graph: { rules: { "audit-log": "off" } } } });
  await hears("Closed: audit-log-");
  stop.abort();
  await watching;
  expect((await ledger.graph.scan()).changedFiles).toEqual([]);
});
