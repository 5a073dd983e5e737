import { expect, test } from "vitest";
import { graphOf } from "../../projections/graph/graph.js";
import { findingsOf } from "../../projections/graph/judge.js";
import { unsafeInput } from "../../projections/graph/unsafe-input.js";
import { Extractor } from "../../src/features/graph/extract/extractor.js";
import { Project } from "../support/scratch.js";
import { graphFrom, ledgerIn, sourcesOf } from "./support.js";

const IMPORTS = `import express from "express"; import fs from "node:fs"; import path from "node:path";
  import { exec, execFile, spawn } from "node:child_process"; import { promisify } from "node:util";
  import { Pool } from "pg"; import { z } from "zod"; const db = new Pool(), app = express();`;
const script = (code) => ({ "a.ts": `${IMPORTS}\n${code}` });
const route = (body) => script(`app.post("/a/:id", async (req, res) => { ${body} });`);
const sinksIn = (files) => graphFrom(files).nodes.flatMap(({ flows = [] }) => flows.map(({ sink }) => sink));

test.each([
  ["sql", `db.query("DELETE FROM users WHERE id = " + req.params.id)`],
  ["sql", `const { name } = req.body; db.query({ text: \`SELECT \${name}\` })`],
  ["sql", `let q = "SELECT 1"; if (req.query.by) q += req.query.by; db.query(q, [])`],
  ["sql", `const set = []; for (const key of Object.keys(req.body)) set.push(key); db.query(set.join())`],
  ["sql", `sql\`SELECT \${sql.raw(req.query.by)}\``],
  ["sql", `prisma.$queryRawUnsafe(req.body.text.trim())`],
  ["sql", `if (typeof req.body.a === "string") db.query(req.body.a)`],
  ["shell", `await promisify(exec)("ls " + req.query.dir)`],
  ["shell", `spawn("sh", ["-c", req.body.line])`],
  ["shell", `spawn("ls", [req.body.dir], { shell: true })`],
  ["shell", `req.body.names.forEach((name) => exec("rm " + name))`],
  ["shell", `exec("cat " + path.basename(req.body.name))`],
  ["eval", `new Function(req.body.code)`],
  ["path", `fs.writeFileSync(req.query.path, req.query.body)`],
  ["path", `const { file } = req.query; ensurePathExists(file); fs.readFileSync(file)`],
  ["shell", `const { file } = req.query; assertPathAllowed(file); exec("cat " + file)`],
  ["path", `res.sendFile(path.join("files", req.params.id))`],
])("input reaches %s in %s", (sink, body) => {
  expect(sinksIn(route(body))).toEqual([sink]);
});

test.each([
  `db.query("SELECT $1", [req.params.id]); db.query({ text: "SELECT $1", values: [req.params.id] })`,
  `db.execute(sql\`SELECT \${req.params.id}\`)`,
  `db.prepare("SELECT ?").get(req.params.id)`,
  `execFile("ls", [req.query.dir])`,
  `db.query("SELECT " + Number(req.params.id) + parseInt(req.query.a) + +req.query.b + req.query.c * 2)`,
  `let { id } = req.params; id = Number(id); db.query("SELECT " + id)`,
  `db.query("SELECT " + req.body.ids.map(() => "?").join(), req.body.ids)`,
  `db.query("SELECT " + COLUMNS[req.query.by] + req.user.id)`,
  `const { by } = req.query; db.query("SELECT " + (ALLOWED.includes(by) ? by : "id"))`,
  `const { n } = z.object({ n: z.number() }).parse(req.body); db.query("SELECT " + n)`,
  `fs.writeFileSync("log", req.body.text); fs.readFileSync(path.basename(req.query.name))`,
  `const file = path.resolve("/a", req.query.name); if (!file.startsWith("/a/")) return; fs.readFileSync(file)`,
  `const { file } = req.query; await assertPathAllowed(file); fs.readFileSync(file)`,
  `/a/.exec(req.query.text)`,
])("%s is safe", (body) => {
  expect(sinksIn(route(body))).toEqual([]);
});

test.each([
  [["shell"], `server.tool("a", { dir: z.string() }, ({ dir }) => exec("ls " + dir));`],
  [["eval"], `function Sums() { this.add = (req) => eval(req.body.a); } app.post("/a", new Sums().add);`],
  [[], `server.tool("a", { pid: z.number() }, ({ pid }) => exec("ps " + pid));`],
  [["eval"], `app.get("/a", wrap((c) => eval(c.req.query("code"))));`],
  [
    ["sql"],
    `const find = (id) => db.query("SELECT " + id); app.get("/a", () => find(1)); app.get("/b", (r) => find(r.query.id));`,
  ],
  [
    ["sql"],
    `import { Controller, Get, Param } from "@nestjs/common";
    class Users { find(id) { return db.query("SELECT " + id); } }
    @Controller("a") class A { constructor(private users: Users) {} @Get(":id") one(@Param("id") id) { return this.users.find(id); } }`,
  ],
])("%j is found in %s", (sinks, code) => {
  expect(sinksIn(script(code))).toEqual(sinks);
});

const CALLER = `import { remove } from "./users.js";\napp.delete("/users/:id", (req) =>\nremove({ id: req.params.id }));`;
const HELPER = `export function remove({ id }) {\nreturn db.query("DELETE FROM users WHERE id = " + id); }`;

test("the evidence is the path through a helper, and moves with an edit above it", () => {
  const extractor = new Extractor();
  const evidence = (helper) => {
    const graph = graphOf(extractor.extract(sourcesOf({ "a.ts": CALLER, "users.ts": helper })).values());
    return findingsOf(graph, [unsafeInput])[0].evidence.map(
      ({ file, line, note }) => `${file}:${line} ${note}`,
    );
  };
  expect(evidence(HELPER).slice(1)).toEqual([
    "a.ts:3 the input is the request's params",
    "a.ts:3 it is passed to remove",
    "users.ts:2 it reaches query",
  ]);
  expect(evidence(`\n${HELPER}`).at(-1)).toBe("users.ts:3 it reaches query");
});

test("a flow is recorded once, fails the gate, and closes when the helper is repaired", async () => {
  const project = Project.repository({ "a.ts": CALLER, "users.ts": HELPER });
  const ledger = await ledgerIn(project);
  const { ok, findings } = await ledger.graph.check();
  expect([ok, findings.map(({ rule }) => rule)]).toEqual([false, ["unsafe-input"]]);
  expect(await (await ledgerIn(project)).graph.scan()).toMatchObject({ findings, opened: [], closed: [] });
  project.write({ "users.ts": HELPER.replace('" + id', '$1", [id]') });
  expect(await ledger.graph.verify({ finding: findings[0].id })).toMatchObject({ ok: true });
});

test("a tool's branch is found when a schema parses its descriptor", () => {
  const code = `import { ToolSchema } from "@modelcontextprotocol/sdk/types.js";
    const List = ToolSchema.parse({ name: "list", inputSchema: {} });
    function call(name, args) { switch (name) { case List.name: return exec("ls " + args.dir); } }`;
  expect(sinksIn(script(code))).toEqual(["shell"]);
});

const STORE = `class Store { find(id) { return db.query("SELECT " + id); } }`;
const injecting = (parameter) =>
  `@Controller() class A { constructor(${parameter}) {} @Get(":id") one(@Param("id") id) { this.users.find(id); } }`;

test.each([
  [`app.decorate("users", new Store());`, `app.get("/a", (req) => app.users.find(req.query.id));`],
  [
    `app.decorate("users", new Store());`,
    `const { users } = fastify; app.get("/a", (req) => users.find(req.query.id));`,
  ],
  [`const provider = { provide: Users, useClass: Store };`, injecting("private users: Users")],
  [`const provider = { provide: "USERS", useClass: Store };`, injecting(`@Inject("USERS") private users`)],
])("input is followed into %s from %s, as the provider comes and goes", (provider, user) => {
  const extractor = new Extractor();
  const sinks = (store) =>
    graphOf(extractor.extract(sourcesOf({ "a.ts": user, "store.ts": store })).values()).nodes.flatMap(
      ({ flows = [] }) => flows.map(({ sink }) => sink),
    );
  const unsafe = `${STORE} ${provider}`;
  const versions = [STORE, unsafe, unsafe.replace('" + id', '$1", [id]'), unsafe, STORE];
  expect(versions.map(sinks)).toEqual([[], ["sql"], [], ["sql"], []]);
});
