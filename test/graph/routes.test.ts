import { expect, test } from "vitest";
import { found, graphFrom, uses } from "./support.js";

const endpoints = (files) => found("endpoint", files);

test("Express prefixes add up across files, factories, loops and CommonJS", () => {
  expect(
    endpoints({
      "app.js": `const express = require("express"); const app = express();
        const { PREFIX } = require("./settings");
        app.use(express.json());
        app.use(PREFIX, require("./routes"));
        require("./health")(app);
        app.get("env"); new Map().get("/not-a-route", () => {});`,
      "settings.js": `exports.PREFIX = process.env.PREFIX || "/api";`,
      "health.js": `module.exports = (server) => { server.get("/health", (req, res) => res.end()); };`,
      "routes/index.js": `const router = require("express").Router(); const { crud } = require("./crud");
        [{ path: "/users", routes: require("./users") }, { path: "/tags", routes: crud() }]
          .forEach((entry) => router.use(entry.path, entry.routes));
        module.exports = router;`,
      "routes/users.js": `module.exports = require("express").Router().get(["/me", "/self"], h);
        module.exports.route("/:id(\\\\d+)").get(h).delete(h);`,
      "routes/crud.js": `const { Router } = require("express");
        function crud() { const router = Router(); for (const verb of ["get", "post"]) router[verb]("/", h); return router; }
        module.exports = { crud };`,
    }),
  ).toEqual([
    "DELETE:/api/users/:id",
    "GET:/api/tags",
    "GET:/api/users/:id",
    "GET:/api/users/me",
    "GET:/api/users/self",
    "GET:/health",
    "POST:/api/tags",
  ]);
});

test("routers in classes are followed through constructors", () => {
  expect(
    endpoints({
      "main.ts": `import { App } from "./app.js"; import { Users } from "./users.js"; new App([new Users()]);`,
      "app.ts": `import express from "express";
        export class App { app: express.Application;
          constructor(routes) { this.app = express(); this.mount(routes); }
          mount(routes) { routes.forEach((route) => this.app.use("/v1", route.router)); } }`,
      "users.ts": `import { Router } from "express";
        export class Users { path = "/users"; router = Router();
          constructor() { this.router.get(\`\${this.path}/:id\`, (req, res) => res.end()); } }`,
    }),
  ).toEqual(["GET:/v1/users/:id"]);
});

test("clients, mocks and tests add no endpoints, and circular mounts end", () => {
  expect(
    endpoints({
      "client.ts": `import axios from "axios"; import { http } from "msw";
        const api = axios.create(); api.get("/users", { params: {} }); http.get("/mocked", () => {});`,
      "app.test.ts": `import express from "express"; express().get("/only-in-a-test", () => {});`,
      "loop.ts": `import { Router } from "express"; const a = Router(); const b = Router();
        a.use("/b", b); b.use("/a", a); a.get("/x", h);`,
    }),
  ).toEqual(["GET:/a/x"]);
});

test("Fastify takes prefixes from options and from folders, but not through fastify-plugin", () => {
  expect(
    endpoints({
      "src/app.ts": `import Fastify from "fastify"; import autoload from "@fastify/autoload"; import path from "node:path";
        import shared from "./shared.js"; const app = Fastify();
        app.register(autoload, { dir: path.join(import.meta.dirname, "routes"), options: { prefix: "/api" } });
        app.register(import("./admin.js"), { prefix: "/admin" }); app.register(shared, { prefix: "/ignored" });`,
      "src/admin.ts": `import type { FastifyInstance } from "fastify";
        export default async (app: FastifyInstance) => { app.withTypeProvider().post("/ban", async () => {}); };`,
      "src/shared.ts": `import fp from "fastify-plugin"; export default fp(async (f) => { f.get("/ping", async () => {}); });`,
      "src/routes/tasks/list.ts": `export default async function (fastify) {
        fastify.get("/", async () => {}); fastify.route({ method: ["PUT", "PATCH"], url: "/:id", handler() {} }); }`,
    }),
  ).toEqual(["GET:/api/tasks", "GET:/ping", "PATCH:/api/tasks/:id", "POST:/admin/ban", "PUT:/api/tasks/:id"]);
});

test("Hono routers from one factory stay apart, across a monorepo's packages and aliases", () => {
  expect(
    endpoints({
      "api/package.json": {},
      "api/tsconfig.json": `{ // comments are allowed\n "extends": "./tsconfig.base", }`,
      "api/tsconfig.base.json": { compilerOptions: { paths: { "#app/*": ["./src/*"] } } },
      "kit/package.json": { name: "@acme/kit", exports: { "./*": { import: "./dist/*.js" } } },
      "kit/src/router.ts": `import { OpenAPIHono } from "@hono/zod-openapi"; export const make = () => new OpenAPIHono();`,
      "api/src/main.ts": `import { make } from "@acme/kit/router"; import * as all from "#app/parts";
        const app = make().basePath("/v2"); app.doc("/doc", {}); app.on(["GET", "POST"], "/auth/*", h);
        for (const [name, part] of Object.entries(all)) app.route(\`/\${name}\`, part);`,
      "api/src/parts/index.ts": `export * from "./notes.js"; export { default as tags } from "./tags.js";`,
      "api/src/parts/notes.ts": `import { make } from "@acme/kit/router"; import { createRoute } from "@hono/zod-openapi";
        export const notes = make().openapi(createRoute({ method: "patch", path: "/{id}" }), h);`,
      "api/src/parts/tags.ts": `import { make } from "@acme/kit/router"; export default make().get("/:id{[0-9]+}", h).put(h);`,
    }),
  ).toEqual([
    "GET:/v2/auth/*",
    "GET:/v2/doc",
    "GET:/v2/tags/:id",
    "PATCH:/v2/notes/:id",
    "POST:/v2/auth/*",
    "PUT:/v2/tags/:id",
  ]);
});

test("NestJS has a global prefix, its exceptions, and versions", () => {
  expect(
    endpoints({
      "main.ts": `import { VersioningType } from "@nestjs/common";
        app.setGlobalPrefix(config.get("app.prefix"), { exclude: ["health"] }); app.enableVersioning({ type: VersioningType.URI });`,
      "config.ts": `export default registerAs("app", () => ({ prefix: process.env.PREFIX || "api" }));`,
      "cats.ts": `@Controller({ path: "cats", version: "1" }) class Cats { @Get(":id") one() {} @Version("2") @Post() add() {} }
        @Controller() class Health { @Get("health") check() {} }`,
    }),
  ).toEqual(["GET:/api/v1/cats/:id", "GET:/health", "POST:/api/v2/cats"]);
});

test("tRPC procedures have dotted names under their adapter's path", () => {
  expect(
    endpoints({
      "trpc.ts": `import { initTRPC } from "@trpc/server"; const t = initTRPC.create();
        export const router = t.router; export const procedure = t.procedure;`,
      "root.ts": `import { router, procedure } from "./trpc";
        const posts = router({ list: procedure.query(() => []), drafts: { add: procedure.input(x).mutation(() => {}) } });
        export const root = router({ posts });`,
      "server.ts": `import express from "express"; import { root } from "./root";
        import { createExpressMiddleware } from "@trpc/server/adapters/express";
        express().use("/rpc", createExpressMiddleware({ router: root }));`,
    }),
  ).toEqual(["GET:/rpc/posts.list", "POST:/rpc/posts.drafts.add"]);
});

test("files are routes in both Next.js routers and on Vercel", () => {
  const graph = graphFrom({
    "src/app/(shop)/api/[...slug]/route.ts": `export const { GET, POST } = handlers; export const runtime = "edge";`,
    "src/app/test/route.ts": `export { handler as DELETE } from "../../handler";`,
    "src/app/_private/route.ts": "export function GET() {}",
    "src/handler.ts": "export const handler = () => process.env.REGION;",
    "src/pages/api/users/index.ts": `export default function users(req, res) {
      if (req.method === "GET") res.json(process.env.LISTED); else if (req.method === "POST") res.json(process.env.ADDED); }`,
    "src/pages/api/any.ts": "export default (req, res) => res.end();",
    "src/pages/about.tsx": "export default () => <p />;",
    "vercel.json": { rewrites: [{ source: "/mcp", destination: "/api/mcp" }] },
    "api/mcp.ts": "const serve = () => {}; export { serve as POST };",
  });
  expect(
    graph.nodes
      .filter(({ kind }) => kind === "endpoint")
      .map(({ id }) => id.slice(9))
      .sort(),
  ).toEqual([
    "ALL:/api/any",
    "DELETE:/test",
    "GET:/api/:slug",
    "GET:/api/users",
    "POST:/api/:slug",
    "POST:/api/mcp",
    "POST:/api/users",
    "POST:/mcp",
  ]);
  expect(uses(graph, "endpoint:DELETE:/test")).toEqual(["reads env:REGION"]);
  expect(uses(graph, "endpoint:GET:/api/users")).toEqual(["reads env:LISTED"]);
});

test("a comparison of the URL is a route only if it answers", () => {
  expect(
    endpoints({
      "server.ts": `createServer((req, res) => {
        if (req.url === "/health") return res.end("ok");
        if (req.method === "POST" && req.url === "/hook") return handleHook(req, res);
        if (req.url === "/old") return redirect("/new"); });`,
    }),
  ).toEqual(["GET:/health", "POST:/hook"]);
});

test("a Next.js page's methods are those that it lists, chains or hands to NextAuth", () => {
  expect(
    endpoints({
      "pages/api/chain.ts": `import { createRouter } from "next-connect"; const router = createRouter();
        router.get(() => {}).delete(() => {}); export default router.handler();`,
      "pages/api/list.ts": `export default (req, res) => { if (!["PUT", "POST"].includes(req.method)) res.end(); };`,
      "pages/api/table.ts": "export default byMethod({ PATCH: change });",
      "pages/api/who.ts": `import NextAuth from "next-auth";
        export default (req, res) => NextAuth(req, res, { isPost: req.method === "POST" });`,
    }),
  ).toEqual([
    "DELETE:/api/chain",
    "GET:/api/chain",
    "GET:/api/who",
    "PATCH:/api/table",
    "POST:/api/list",
    "POST:/api/who",
    "PUT:/api/list",
  ]);
});

test("a router or a handler may come from a container", () => {
  expect(
    endpoints({
      "app.ts": `import express from "express"; import { container } from "tsyringe";
        class Notes { router = express.Router(); constructor() { this.router.get("/notes", () => {}); } }
        express().use("/api", container.resolve(Notes).router);`,
      "plugin.js": `module.exports = async (server) => { server.get("/me", server.userController.show); };`,
    }),
  ).toEqual(["GET:/api/notes", "GET:/me"]);
});

test("a NestJS controller inherits routes, and a wildcard keeps the prefix off", () => {
  expect(
    endpoints({
      "main.ts": `app.setGlobalPrefix("api", { exclude: ["open/(.*)"] });
        class Base { @Get(":id") show() {} @Delete(":id") remove() {} }
        @Controller("cats") class Cats extends Base { remove() {} }
        @Controller("open") class Open { @Get("hours") hours() {} }`,
    }),
  ).toEqual(["GET:/api/cats/:id", "GET:/open/hours"]);
});

test("a tRPC router of version 9 is a chain", () => {
  expect(
    endpoints({
      "router.ts": `import * as trpc from "@trpc/server"; const make = () => trpc.router();
        const notes = make().query("list", { resolve() {} }).mutation("add", { resolve() {} });
        export const root = make().query("ping", { resolve() {} }).merge("note.", notes);`,
    }),
  ).toEqual(["GET:/trpc/note.list", "GET:/trpc/ping", "POST:/trpc/note.add"]);
});

test("Fastify's autoloader and environment schema, as other packages build them", () => {
  const files = {
    "app.js": `import autoload from "@fastify/autoload"; import env from "@fastify/env";
      import S from "fluent-json-schema"; import { join } from "desm";
      export default async function (fastify) {
        fastify.register(env, { schema: S.object().prop("SIGNING_KEY", S.string()).prop("other", S.string()) });
        fastify.register(autoload, { dir: join(import.meta.url, "routes") }); }`,
    "routes/admin.js": `export const autoPrefix = "/inside";
      export default async function (fastify) { fastify.get("/links", async () => {}); }`,
  };
  expect([endpoints(files), found("env", files)]).toEqual([["GET:/inside/links"], ["SIGNING_KEY"]]);
});

test("an error handler that answers 401 guards no route", () => {
  const authorizes = (parameters) =>
    graphFrom({
      "app.js": `const app = require("express")(); app.use((${parameters}) => res.status(401).end());
        app.post("/send", (req, res) => res.end());`,
    })
      .reach("endpoint:POST:/send")
      .some(({ node }) => node.traits.includes("authorizes"));
  expect(["req, res, next", "error, req, res, next"].map(authorizes)).toEqual([true, false]);
});
