import { expect, test } from "vitest";
import { found, graphFrom, named, uses } from "./support.js";

test("a tool's name is followed by symbol, and once for each caller of a helper", () => {
  expect(
    found("tool", {
      "one.ts": `const name = "one"; export const add = (server) => server.registerTool(name, {}, async () => {});`,
      "two.ts": `enum Names { Two = "two" } const name = Names.Two; server.experimental.tasks.registerToolTask(name, {}, {});
        server.registerPrompt("a-prompt", {}, () => {}); client.callTool("remote", {}, () => {});`,
      "search.ts": `export function addSearch(server, name?: string) { server.tool(name ?? "search", {}, async () => {}); }`,
      "main.ts": `import { addSearch } from "./search.js"; addSearch(server); addSearch(server, "deep_search");`,
    }),
  ).toEqual(["deep_search", "one", "search", "two"]);
});

test("a low-level server's descriptors are tools, and each has the code of its own branch", () => {
  const graph = graphFrom({
    "server.ts": `const READ = { name: "read", description: "", inputSchema: {} };
      new Server({ name: "files", version: "1" });
      server.setRequestHandler(List, () => ({ tools: [READ, { name: "write", inputSchema: {} }] }));
      server.setRequestHandler(Prompts, () => ({ prompts: [{ name: "greet", description: "", arguments: [] }] }));
      server.setRequestHandler(Call, ({ params }) => { process.env.SHARED; switch (params.name) {
        case READ.name: return process.env.FROM; case "write": return process.env.TO; case "greet": return; } });`,
  });
  expect(named("tool", graph)).toEqual(["read", "write"]);
  expect(uses(graph, "tool:write")).toEqual(["reads env:SHARED", "reads env:TO"]);
});

test("the AI SDK names tools by key, and LangChain and OpenAI Agents by name", () => {
  expect(
    found("tool", {
      "tools.ts": `import { tool } from "ai";
        export const weatherTool = tool({ execute() {} }); export const unused = tool({ execute() {} });
        export const createDocument = ({ session }) => tool({ execute() {} });`,
      "chat.ts": `import * as all from "./tools"; const { createDocument } = all;
        streamText({ model, tools: { weather: all.weatherTool, draft: createDocument({}), web: provider.search() } });
        generateObject({ response_format: { json_schema: { name: "reply", description: "", schema: {} } } });`,
      "agents.ts": `import { tool } from "@langchain/core/tools";
        tool(async () => {}, { name: "add", description: "", schema }); new DynamicTool({ name: "echo", description: "", func });
        class Lookup extends StructuredTool { name = "lookup"; description = ""; _call() {} }`,
    }),
  ).toEqual(["add", "draft", "echo", "lookup", "weather", "web"]);
});

test("variables are found wherever the environment flows, and not in comments, types or tests", () => {
  expect(
    found("env", {
      "a.ts": `// process.env.IN_A_COMMENT
        declare namespace NodeJS { interface ProcessEnv { IN_A_TYPE: string } }
        const { DESTRUCTURED, RENAMED: other } = process.env; process.env.ONLY_WRITTEN = "1"; JSON.stringify(process.env);
        const url = process.env?.FIRST ?? process.env["SECOND"];
        function load(source = process.env) { return source.BY_DEFAULT; }
        const need = (key) => process.env[key]; need("BY_HELPER");
        { const process = { env: { SHADOWED: 1 } }; process.env.SHADOWED; }`,
      "b.ts": `import { z } from "zod"; export const env = z.object({ BY_SCHEMA: z.string() }).parse(process.env);`,
      "c.ts": `import env from "@fastify/env"; export const autoConfig = { schema: { properties: { BY_JSON_SCHEMA: {} } } };`,
      "schema.prisma": `datasource db { url = env("BY_PRISMA") } // env("COMMENTED")`,
      "vitest.config.ts": "process.env.OF_THE_RUNNER;",
    }),
  ).toEqual([
    "BY_DEFAULT",
    "BY_HELPER",
    "BY_JSON_SCHEMA",
    "BY_PRISMA",
    "BY_SCHEMA",
    "DESTRUCTURED",
    "FIRST",
    "RENAMED",
    "SECOND",
  ]);
});

test("Prisma and Drizzle tables have their real names, and relations count", () => {
  const graph = graphFrom({
    "schema.prisma": `model BlogPost {\n tags Tag[]\n @@map("posts")\n}\nmodel Tag {\n id Int\n}\nmodel Idle {\n id Int\n}`,
    "migration.sql": "create table since_dropped (id int);",
    "tables.ts": `import { pgTable, pgTableCreator } from "drizzle-orm/pg-core";
      export const old = pgTable("message", {}); export const message = pgTable("message_v2", {});
      export const vote = pgTableCreator((name) => \`app_\${name}\`)("vote", {});`,
    "queries.ts": `import { message, vote } from "./tables";
      export const list = () => prisma.blogPost.findMany({ include: { tags: true } });
      export const save = () => { prisma.$transaction([]); cache.tag.delete(1); db.insert(message).values({}); return db.query.vote.findMany(); };`,
  });
  expect(named("database", graph)).toEqual(["Idle", "Tag", "app_vote", "message", "message_v2", "posts"]);
  expect(uses(graph, "function:queries.ts#list")).toEqual(["reads database:Tag", "reads database:posts"]);
  expect(uses(graph, "function:queries.ts#save")).toEqual([
    "reads database:app_vote",
    "writes database:message_v2",
  ]);
});

test("Knex, Supabase and SQL name tables in text", () => {
  const graph = graphFrom({
    "1.sql": "create table kept (id int); create table gone (id int); -- create table commented",
    "2.sql": "drop table gone;",
    "data.ts": `export const a = (trx) => (trx ?? fastify.knex)("users as u").join("roles", "a", "b").update({});
      export const b = (client) => { client.storage.from("bucket").update(); Array.from("text"); ["x"].join("sep");
        return client.from("prices").select("*, item:products(*), owner:user_id(name)"); };
      export const c = () => pool.query("with recent as (select 1 from visits) select extract(day from at) from recent");`,
  });
  expect(named("database", graph)).toEqual(["kept", "prices", "products", "roles", "users", "visits"]);
  expect(uses(graph, "function:data.ts#a")).toEqual(["reads database:roles", "writes database:users"]);
});

test("a caller of an HTTP wrapper writes only if its own call does", () => {
  const graph = graphFrom({
    "api.ts": `const KEY = process.env.API_KEY; import { Octokit } from "octokit";
      const github = new Octokit({ auth: process.env.GITHUB_TOKEN });
      const request = (path, options) => fetch(new URL(path, "https://user:pw@API.acme.dev"), { headers: { KEY }, ...options });
      export const list = () => { fetch("/own"); fetch("http://localhost:3000"); return request("/items"); };
      export const add = () => request("/items", { method: "POST" });
      export const report = () => github.rest.issues.create({});`,
  });
  expect(uses(graph, "function:api.ts#list")).toEqual([
    "calls external:api.acme.dev",
    "uses_secret env:API_KEY",
  ]);
  expect(uses(graph, "function:api.ts#add")).toContain("writes external:api.acme.dev");
  expect(uses(graph, "function:api.ts#report")).toEqual([
    "calls external:api.github.com",
    "uses_secret env:GITHUB_TOKEN",
    "writes external:api.github.com",
  ]);
});

test("commands, schemas, services and tests are nodes, with file and line", () => {
  const graph = graphFrom({
    "cli.ts": `import { program } from "commander"; import { z } from "zod";
      export const Name = z.string();
      export class MailService { send(to) { Name.parse(to); } }
      program.command("mail").command("send <to>").action((to) => new MailService().send(to));
      app.post("/mail/:id", () => {});`,
    "cli.test.ts": `describe("mail", () => { it("is sent", () => request(app).post(\`/mail/\${id}\`)); });`,
  });
  expect(named("command", graph)).toEqual(["mail", "mail send"]);
  expect(graph.node("service:MailService")).toMatchObject({ file: "cli.ts", line: 3 });
  expect(uses(graph, "command:mail send")).toEqual(["validates schema:Name"]);
  expect(uses(graph, "test:cli.test.ts#mail > is sent")).toEqual(["covers endpoint:POST:/mail/:id"]);
});

test("code that recurs or nests without end costs only itself", () => {
  const doubling = Array.from({ length: 60 }, (_, n) => `const f${n + 1} = (x) => c ? f${n}(x) : f${n}(x);`);
  expect(
    found("tool", {
      "a.ts": `export * from "./b"; export const x = { ...x, ...y }, y = { ...x }; class A extends A {} new A().z;`,
      "b.ts": `export * from "./a"; import { missing } from "./a"; ${doubling.join("\n")} server.tool(f60(missing), h);`,
      "deep.ts": `x = ${"[".repeat(20_000)}${"]".repeat(20_000)};`,
      "fine.ts": `server.tool("fine", h);`,
    }),
  ).toEqual(["fine"]);
});
