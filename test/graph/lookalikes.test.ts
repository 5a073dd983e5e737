// Code that looks like a route, a table or an action and is none, beside the code that is.
import { expect, test } from "vitest";
import { findingsOf } from "../../projections/graph/judge.js";
import { BUILT_IN_RULES } from "../../projections/graph/rules.js";
import { found, graphFrom, named } from "./support.js";

const SEND = `fetch("https://api.acme.dev/x", { method: "POST" })`;
const subjectsOf = (rule, files) =>
  findingsOf(graphFrom(files), BUILT_IN_RULES)
    .filter((finding) => finding.rule === rule)
    .map(({ subject }) => subject);

test("middleware that is added with a verb is no route, and guards only that method", () => {
  const files = {
    "app.js": `const app = require("express")();
      app.post("/admin/*", (req, res, next) => (req.user ? next() : res.status(401).end()));
      app.post("/admin/a", () => ${SEND}); app.put("/admin/a", () => ${SEND});`,
  };
  expect(found("endpoint", files)).toEqual(["POST:/admin/a", "PUT:/admin/a"]);
  expect(subjectsOf("permission-check", files)).toEqual(["endpoint:PUT:/admin/a"]);
});

test("middleware that tidies every body gives no route an input", () => {
  const files = {
    "app.js": `const app = require("express")();
      app.use((req, res, next) => { req.body = tidy(req.body); next(); });
      app.post("/bare", () => ${SEND}); app.post("/given", (req) => ${SEND}.then(() => req.body));`,
  };
  expect(subjectsOf("input-validation", files)).toEqual(["endpoint:POST:/given"]);
});

test("a bare server may answer through a helper, or turn other paths away first", () => {
  expect(
    found("endpoint", {
      "a.js": `createServer((req, res) => { const say = (body) => res.end(body);
        if (req.method === "PUT" && req.url === "/said") say("ok");
        if (req.url === "/counted") count(); });`,
      "b.js": `createServer((req, res) => { if (!req.url.startsWith("/callback")) return; res.end(); });
        createServer((req, res) => { if (req.url !== "/only") return res.end("no"); res.end(); });
        app.use((req, res, next) => { if (req.url !== "/skipped") return next(); log(res); next(); });`,
    }),
  ).toEqual(["ALL:/callback", "ALL:/only", "PUT:/said"]);
});

test("a prefix or a pattern is a route only for a method, and a socket and an edge function are routes", () => {
  expect(
    found("endpoint", {
      "a.js": `createServer((req, res) => { if (req.url.startsWith("/guarded/")) res.end();
        if (req.method === "DELETE" && req.url.startsWith("/notes/")) res.end();
        if (req.method === "POST" && /^\\/notes\\/[^/]+\\/pin$/.test(req.url)) res.end(); });
        require("express")().ws("/live", () => {});`,
      "supabase/functions/embed/index.ts": "Deno.serve(() => new Response());",
      "supabase/functions/_shared/index.ts": "Deno.serve(() => new Response());",
    }),
  ).toEqual(["ALL:/functions/v1/embed", "DELETE:/notes/:param", "GET:/live", "POST:/notes/:param/pin"]);
});

test("a tool acts through a class that it names as its handler", () => {
  const files = {
    "a.ts": `class Sender { runTool() { ${SEND}; } }
      const tools = [{ name: "send", description: "", schema: {}, handler: Sender }];`,
  };
  expect(subjectsOf("audit-log", files)).toEqual(["tool:send"]);
});

test("routing-controllers has controllers, under its prefix", () => {
  expect(
    found("endpoint", {
      "main.ts": `createExpressServer({ routePrefix: "/api" });`,
      "pets.ts": `@JsonController("/pets") class Pets { @Get("/:id") one() {} }`,
    }),
  ).toEqual(["GET:/api/pets/:id"]);
});

test("a helper's tables are those that its callers name, and not its placeholder", () => {
  expect(
    found("database", {
      "model.js": `export const model = ({ knex, tableName = "unset" }) => knex.select().from(tableName);`,
      "pets.js": `import { model } from "./model.js"; model({ knex, tableName: "pets" });`,
    }),
  ).toEqual(["pets"]);
});

test("a branch acts through the helpers that it calls, with the client that it hands them", () => {
  const graph = graphFrom({
    "a.ts": `import { google } from "googleapis";
      const tools = [{ name: "label", inputSchema: {} }, { name: "count", inputSchema: {} }];
      const make = (client) => client.users.labels.create({});
      server.setRequestHandler(Call, ({ name }) => { function work() { make(google.gmail()); }
        switch (name) { case "label": return work(); case "count": return 1; } });`,
  });
  expect(named("tool", graph)).toEqual(["count", "label"]);
  expect([...new Set(findingsOf(graph, BUILT_IN_RULES).map(({ subject }) => subject))]).toEqual([
    "tool:label",
  ]);
});

test("a procedure's findings are not its adapter's too", () => {
  expect(
    subjectsOf("audit-log", {
      "router.ts": `import { initTRPC } from "@trpc/server"; const t = initTRPC.create();
        export const router = t.router({ pay: t.procedure.mutation(() => ${SEND}) });`,
      "app/api/[trpc]/route.ts": `import { router } from "../../../router";
        export const POST = (req) => fetchRequestHandler({ endpoint: "/api", req, router });`,
    }),
  ).toEqual(["endpoint:POST:/api/pay"]);
});

test.each([
  ["https://api.replicate.com/v1/models", "", 0],
  ["https://api.acme.dev/images/inspect", "", 0],
  ["https://api.acme.dev/graphql", "query { viewer }", 0],
  ["https://api.acme.dev/graphql", "mutation { star }", 1],
  ["https://api.acme.dev/graphql", "", 1],
])("a POST to %s of `%s` acts %i times", (url, body, count) => {
  const files = { "a.ts": `server.tool("ask", () => fetch("${url}", { method: "POST", body: "${body}" }));` };
  expect(subjectsOf("audit-log", files)).toHaveLength(count);
});
