import { expect, test } from "vitest";
import { intentOf } from "../../projections/graph/intent.js";
import { findingsOf } from "../../projections/graph/judge.js";
import { outline, toMermaid } from "../../projections/graph/mermaid.js";
import { rulesOf } from "../../projections/graph/settings.js";
import { unjudged } from "../../projections/graph/unjudged.js";
import { graphFrom, uses } from "./support.js";

const POST = `fetch("https://api.acme.dev/x", { method: "POST", headers: { key: process.env.ACME_KEY } })`;
const ALL = ["audit-log", "input-validation", "permission-check", "refusal-test", "secret-redaction"];

const tool = (body, options = "{}") => ({
  "tool.ts": `import { z } from "zod"; server.registerTool("send", ${options}, async (input) => { ${body} });`,
});
const broken = (files, rules = {}) =>
  findingsOf(graphFrom(files), rulesOf({ rules }))
    .map(({ rule }) => rule)
    .sort();

test.each([
  ["input-validation", tool(POST, "{ inputSchema: { to: z.string() } }")],
  ["input-validation", tool(`z.string().parse(input); ${POST}`)],
  ["permission-check", tool(`requirePermission("send"); ${POST}`)],
  ["audit-log", tool(`auditLog.record(input); ${POST}`)],
  ["secret-redaction", tool(`return redactSecrets(await ${POST})`)],
  [
    "refusal-test",
    { ...tool(POST), "a.test.ts": `test("denies a guest", () => client.callTool({ name: "send" }));` },
  ],
])("%s is met by its own safeguard, and no other rule is", (rule, files) => {
  expect(broken(files)).toEqual(ALL.filter((other) => other !== rule));
});

test.each([
  ["a comment", tool(`/* audit, redact, requirePermission */ ${POST}`)],
  [
    "JSON.parse, or a schema that takes anything",
    tool(`JSON.parse(input); ${POST}`, "{ inputSchema: z.any() }"),
  ],
  ["another server's 401", tool(`if ((await ${POST}).status === 401) throw new Error("Unauthorized");`)],
  ["making its own credentials", tool(`getAuthHeaders(); author(); ${POST}`)],
  [
    "another tool's safeguards",
    {
      "tool.ts": `function all() { ${tool(POST)["tool.ts"].slice(24)} server.tool("other", () => audit()); }`,
    },
  ],
  [
    "a test that expects no refusal",
    { ...tool(POST), "a.test.ts": `test("sends", () => client.callTool({ name: "send" }));` },
  ],
])("%s is no safeguard", (_, files) => {
  expect(broken(files)).toEqual(ALL);
});

test("reading, asking a model and sending a log line are not acting", () => {
  expect(
    broken(tool(`fetch("https://api.acme.dev/x"); fetch("https://api.openai.com/v1/x", { method: "POST" })`)),
  ).toEqual([]);
  expect(
    broken({ "a.ts": `const logError = () => ${POST}; server.tool("a", (input) => logError());` }),
  ).toEqual([]);
});

test("a tool that is named for reading is asked only to validate", () => {
  const called = (name) => ({ "a.ts": `server.tool("${name}", (input) => ${POST});` });
  expect(broken(called("searchIssues"))).toEqual(["input-validation"]);
  expect(broken(called("find_and_delete"))).toEqual(ALL);
});

test("middleware guards the routes that come after it, under its path", () => {
  const graph = graphFrom({
    "app.ts": `import express from "express"; const app = express(); const act = () => ${POST};
      app.post("/admin/early", act);
      app.use("/admin", requireAuth);
      app.post("/admin/late", act);
      app.post("/administer", act);`,
  });
  const findings = findingsOf(graph, rulesOf({})).filter(({ rule }) => rule === "permission-check");
  expect(findings.map(({ subject }) => subject)).toEqual([
    "endpoint:POST:/admin/early",
    "endpoint:POST:/administer",
  ]);
});

test("a write needs a permission check if a sibling has one", () => {
  const graph = graphFrom({
    "app.ts": `const write = () => db.query("DELETE FROM posts");
      app.put("/api/posts/:id", requireAuth, write);
      app.delete("/api/posts/:id", write);
      app.get("/api/posts", () => db.query("SELECT * FROM posts"));
      app.post("/api/posts/subscribe", write);
      app.post("/api/votes", write);`,
  });
  const findings = findingsOf(graph, rulesOf({}));
  expect(findings.map(({ rule, subject, evidence }) => [rule, subject, evidence.at(-1).note])).toEqual([
    ["sibling-permission", "endpoint:DELETE:/api/posts/:id", "endpoint:PUT:/api/posts/:id has a check"],
  ]);
});

test("what the rules did not judge is named", () => {
  expect(unjudged(graphFrom(tool(POST)), rulesOf({}))).toEqual([]);
  const hidden = graphFrom({ "a.ts": `import express from "express"; express().get("/a", handlers[name]);` });
  expect(unjudged(hidden, rulesOf({})).at(-1)).toContain("could not be followed");
  const chain = Array.from({ length: 20 }, (_, n) => `function f${n}(x) { f${n + 1}(x); }`).join("");
  const graph = graphFrom({
    ...tool(POST),
    "a.py": "",
    "b.ts": `${chain} app.get("/a", (req) => f0(req.body));`,
  });
  const rules = { "refusal-test": "off", "audit-log": { except: ["tool:*"] } };
  expect(unjudged(graph, rulesOf({ rules }))).toEqual([
    "1 node with no known outside action, so no safeguard was required: endpoint:GET:/a",
    "1 node whose input could not be followed: endpoint:GET:/a",
    "1 node that cairn.json excepts from a rule: tool:send",
    "1 file in Python or Go, read only for imports: file:a.py",
    "1 rule turned off: refusal-test",
  ]);
});

test("rules can be turned off, met by other code, and added", () => {
  const files = {
    "a.ts": `const note = () => {}; ${tool(`note(); knex("users").del(); ${POST}`)["tool.ts"]}`,
  };
  const rules = {
    "refusal-test": "off",
    "audit-log": { metBy: ["function:*#note"] },
    "input-validation": { except: ["tool:se*"] },
    "no-users": { subjects: ["tool:*"], reaches: ["database:users"] },
    "no-orders": { subjects: ["tool:*"], reaches: ["database:orders"] },
  };
  expect(broken(files, rules)).toEqual(["no-users", "permission-check", "secret-redaction"]);
  expect(() => rulesOf({ rules: { "audit-logs": "off" } })).toThrow(/"audit-logs" is not built in/);
});

test("intent says what is shown, what is missing and what it cannot tell", () => {
  const graph = graphFrom(tool(`z.string().parse(input); ${POST}`));
  const standings = (task) => {
    const { verdict, expectations } = intentOf(task, graph);
    return [verdict, ...expectations.map(({ capability, standing }) => `${standing} ${capability}`)];
  };
  expect(standings("Add a tool that sends mail. Validate it, and audit each call, using ACME_KEY")).toEqual([
    "missing",
    "shown env:ACME_KEY",
    "shown a tool",
    "shown input validation",
    "missing an audit log",
  ]);
  expect(standings("Add POST /api/mail")).toEqual(["missing", "missing endpoint:POST:/api/mail"]);
  expect(standings("Add a weather tool with validation")).toEqual([
    "unclear",
    "unclear a tool",
    "unclear input validation",
  ]);
  expect(standings("Remove the send tool")).toEqual(["unclear", 'unclear "Remove the send tool"']);
  expect(standings("Make it faster")).toEqual(["unclear"]);
});

test("a name stays text in a diagram", () => {
  const graph = graphFrom({ "a.ts": `app.get('/a"]) --> x<script>%%', () => {});` });
  expect(toMermaid(outline(graph, graph.nodes, 10)).mermaid).toBe(
    'flowchart LR\n  n0(["endpoint:GET:/a#34;#93;) --#62; x#60;script#62;#37;#37;"])',
  );
});

const unguarded = (files) =>
  findingsOf(graphFrom(files), rulesOf({}))
    .filter(({ rule }) => rule === "sibling-permission")
    .map(({ subject }) => subject.slice("endpoint:".length));

test("a check counts in a route's hooks and lists, unless it lets anyone in", () => {
  const app = `import Router from "koa-router"; import jwt from "koa-jwt"; import { bearerAuth } from "hono/bearer-auth";
    const [router, middleware, lenient] = [new Router(), [bearerAuth({})], jwt({ passthrough: true })];
    const change = () => Post.destroy();
    router.put("/posts/a", { onRequest: [server.authenticate] }, change);
    router.put("/posts/b", { middleware }, change);
    router.put("/posts/c", { onRequest: [server.authenticate_optional] }, change);
    router.put("/posts/e", jwtAuth.required, change);
    router.del("/posts/d", lenient, change);
    router.get("/auth/sessions", requireAuth, change);
    router.delete("/auth/session", change);
    router.delete("/auth/sessions/:id", change);
    router.get("/users", requireAuth, change);
    router.post("/users", () => db.query("INSERT INTO users VALUES (1)"));`;
  expect(unguarded({ "app.ts": app }).sort()).toEqual([
    "DELETE:/auth/sessions/:id",
    "DELETE:/posts/d",
    "PUT:/posts/c",
  ]);
});

test("learning who calls is no check, and a repository's save is a write", () => {
  const app = `@Entity("posts") class Post {}
    @Controller("posts") class Posts {
      constructor(private readonly posts: Repository<Post>) {}
      @UseGuards(AuthGuard) @Put() edit() {}
      @Post() add(@CurrentUser() user) { return this.posts.save({ user }); }
      @Post("mine") list() { return this.posts.find(); }
    }`;
  expect(unguarded({ "app.ts": app })).toEqual(["POST:/posts"]);
});

test.each([
  ['["/dashboard/:path*"]', ["DELETE:/api/posts"]],
  ['"/((?!_next|api).*)"', ["DELETE:/api/posts"]],
  ['["/", "/api/:path*"]', []],
  ['"/((?!_next|api/auth).*)"', []],
])("Next.js middleware with the matcher %s leaves %j unguarded", (matcher, subjects) => {
  const files = {
    "middleware.ts": `export default withAuth(() => {}); export const config = { matcher: ${matcher} };`,
    "app/api/posts/route.ts": "export function PUT() { requireAuth(); } export function DELETE() {}",
  };
  expect(unguarded(files)).toEqual(subjects);
});

test.each([
  [
    "a case of a dispatch",
    'const tools = [{ name: "a", inputSchema: {} }]; (request) => { const input = request.params.arguments; switch (name) { case "a": return eval(input.code); } };',
  ],
  [
    "a parameter's handler",
    'import Router from "koa-router"; const router = new Router(); router.param("id", (id, ctx) => eval(id)); router.get("/a/:id", () => {}); router.get("/b", () => {});',
  ],
  ["a parsed context", 'app.get("/a", (req, context) => eval(schema.parse(context).params.id));'],
  [
    "TypeORM's order",
    'app.get("/a", (req) => posts.createQueryBuilder("p").orderBy(req.query.sort)); app.get("/b", (req) => knex("p").orderBy(req.query.sort));',
  ],
])("input is followed through %s", (_, code) => {
  const findings = findingsOf(graphFrom({ "a.ts": code }), rulesOf({}));
  expect(findings.filter(({ rule }) => rule === "unsafe-input")).toHaveLength(1);
});

test.each(["[...handlers].find((one) => one.kind === kind).save()", "({ text: handlers[0] })[kind].save()"])(
  "a route writes what its tool writes through %s",
  (call) => {
    const graph = graphFrom({
      "a.ts": `import { tool } from "ai";
        const handlers = [{ kind: "text", save: () => db.query("INSERT INTO documents VALUES (1)") }];
        const create = () => tool({ description: "Makes one", execute: ({ kind }) => { ${call}; } });
        app.post("/chat", () => streamText({ tools: { create: create() } }));`,
    });
    for (const id of ["endpoint:POST:/chat", "tool:create"])
      expect(uses(graph, id)).toContain("writes database:documents");
  },
);

test.each([
  [
    `apply(AuthMiddleware).forRoutes({ path: "posts/:slug", method: RequestMethod.PUT })`,
    ["DELETE:/api/posts/:id", "PUT:/api/posts/:id/pin"],
  ],
  [
    `apply(Gate).exclude({ path: "posts/:id", method: RequestMethod.DELETE }).forRoutes(Posts)`,
    ["DELETE:/api/posts/:id"],
  ],
  [`apply(Timer, Gate).exclude("posts/:id/pin").forRoutes("posts")`, ["PUT:/api/posts/:id/pin"]],
  [`apply(Gate).exclude(...["/posts/:id/pin"]).forRoutes("*")`, ["PUT:/api/posts/:id/pin"]],
  [
    `apply(Gate).forRoutes("posts/:id/pin"); consumer.apply(Timer, AuthLoader).forRoutes("*")`,
    ["DELETE:/api/posts/:id", "PUT:/api/posts/:id"],
  ],
])("a NestJS module's %s leaves out %j", (applied, open) => {
  const app = `import { RequestMethod } from "@nestjs/common"; app.setGlobalPrefix("api");
    @Controller("posts") class Posts { @Put(":id") edit() {} @Put(":id/pin") pin() {} @Delete(":id") drop() {} }
    class Gate { use(req, res, next) { return req.user ? next() : res.sendStatus(401); } }
    class AuthLoader { use(req, res, next) { req.user = decode(req.headers.token); next(); } }
    class Timer { use(req, res, next) { next(); } }
    class App { configure(consumer) { consumer.${applied}; } }`;
  expect(unguarded({ "app.ts": app }).sort()).toEqual(open);
});

test.each([
  [
    "DELETE:/auth/me",
    { "a.ts": `app.get("/auth/me", requireAuth, () => {}); app.delete("/auth/me", () => {});` },
  ],
  [
    "DELETE:/posts",
    {
      "a.ts": `import { ApiBearerAuth, ApiResponse } from "@nestjs/swagger";
        @Controller("posts") class Posts {
          @UseGuards(Jwt) @Put() edit() {}
          @ApiBearerAuth() @ApiResponse({ status: 401 }) @Delete() drop() {} }`,
    },
  ],
  [
    "PUT:/posts/open",
    {
      "a.ts": `app.decorate("identify", async (req) => { try { await req.jwtVerify(); } catch {} });
        app.decorate("admit", async (req) => { await req.jwtVerify(); });
        app.put("/posts/mine", { onRequest: [app.admit] }, () => {});
        app.put("/posts/open", { onRequest: [app.identify] }, () => {});`,
    },
  ],
  [
    "POST:/posts/:id/likes",
    {
      "a.ts": `import mongoose from "mongoose"; const Post = mongoose.model("Post", schema);
        app.post("/posts", requireAuth, () => Post.create({}));
        app.post("/posts/search", () => Post.find());
        app.post("/posts/:id/likes", async () => { const post = await Post.findById(1); await post.save(); });`,
    },
  ],
  [
    "DELETE:/api/posts/open",
    {
      "middleware.ts": `export default authMiddleware({ publicRoutes: ["/api/posts/:path*"] });`,
      "app/api/posts/mine/route.ts": "export function PUT() { requireAuth(); }",
      "app/api/posts/open/route.ts": "export function DELETE() {}",
    },
  ],
])("%s lacks its sibling's check", (open, files) => {
  expect(unguarded(files)).toEqual([open]);
});
