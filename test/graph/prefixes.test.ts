import { expect, test } from "vitest";
import { isSource } from "../../src/features/graph/extract/sources.js";
import { found, graphFrom, named, uses } from "./support.js";

const endpoints = (files) => found("endpoint", files);
const express = (body) => `import express from "express"; const app = express(), users = express.Router();
  users.get("/users", () => {}); ${body}`;

test.each([
  ["a sample", "", "process.env.BASE", "GET:/sampled/users"],
  ["joined parts", "", `process.env.BASE + "/v" + process.env.MAJOR`, "GET:/sampled/v2/users"],
  ["variables that a framework hands in", "", "app.config.BASE", "GET:/sampled/users"],
  ["a fallback", "", `process.env.BASE ?? "/coded"`, "GET:/coded/users"],
  [
    "a schema's default",
    `import { z } from "zod"; const env = z.object({ BASE: z.string().default("/zod") }).parse(process.env);`,
    "env.BASE",
    "GET:/zod/users",
  ],
  [
    "a default among options",
    `import { cleanEnv, str } from "envalid"; const env = cleanEnv(process.env, { ROOT: str({ default: "/valid" }) });`,
    "env.ROOT",
    "GET:/valid/users",
  ],
  ["nowhere, and is left off", "", "process.env.UNSET", "GET:/users"],
])("a prefix comes from %s", (_, before, prefix, expected) => {
  const sample = 'MAJOR=2 # bumped\r\n\r\nexport BASE="/sampled"\r\n';
  const app = express(`${before} app.use(${prefix}, users);`);
  expect(endpoints({ ".env.example": sample, "app.ts": app })).toEqual([expected]);
});

test("each application has its own sample", () => {
  const app = express("app.use(process.env.BASE, users);");
  expect(
    endpoints({ "a/.env.sample": "BASE=/a", "a/app.ts": app, "b/.env.sample": "BASE=/b", "b/app.ts": app }),
  ).toEqual(["GET:/a/users", "GET:/b/users"]);
});

test("only samples are read, and neither a secret nor a value outside a path is kept", () => {
  const paths = [".env", ".env.local", ".env.production", "prod.env", ".env.example", "api/.env.sample"];
  expect(paths.filter(isSource)).toEqual([".env.example", "api/.env.sample"]);
  const graph = graphFrom({
    ".env.example": "BOT_TOKEN=hunter2\nREGION=hunter3",
    "app.ts": express(`app.post("/hook/" + process.env.BOT_TOKEN, () => process.env.REGION);
      app.get(process.env.UNSET, () => {});`),
  });
  expect(named("endpoint", graph)).toEqual(["GET:/users", "POST:/hook/:param"]);
  expect(JSON.stringify(graph.nodes)).not.toContain("hunter");
});

test("a lifted Fastify plugin has a prefix only if it applies it", () => {
  expect(
    endpoints({
      "app.js": `const fp = require("fastify-plugin"); const app = require("fastify")();
        app.register(fp(async (server, options) => server.get(options.prefix + "/taken", () => {})), { prefix: "/api" });
        app.register(fp(async (other, options) => other.get("/ignored", () => {})), { prefix: "/api" });`,
    }),
  ).toEqual(["GET:/api/taken", "GET:/ignored"]);
});

test("NestJS puts a module's path after a prefix and a version from its configuration", () => {
  const feature = (name) => `@Controller("${name}") class C { @Get() list() {} }
    @Module({ controllers: [C] }) export default class M {}`;
  expect(
    endpoints({
      ".env.example": "MAJOR=3",
      "staff.ts": feature("staff"),
      "bills.ts": feature("bills"),
      "notes.ts": feature("notes"),
      "open.ts": feature("open"),
      "main.ts": `import { RouterModule } from "@nestjs/core"; import { ConfigService, registerAs } from "@nestjs/config";
        import { NestFactory } from "@nestjs/core";
        import Staff from "./staff"; import Bills from "./bills"; import Notes from "./notes";
        registerAs("app", () => ({ url: { prefix: "api", version: process.env.MAJOR } }));
        RouterModule.register([{ path: "admin", module: Staff, children: [{ path: "money", module: Bills }, Notes] }]);
        const app = await NestFactory.create(Root); const config = app.get(ConfigService);
        const prefix = config.get("app.url.prefix");
        app.setGlobalPrefix(prefix);
        app.enableVersioning({ defaultVersion: config.getOrThrow("app.url.version") });`,
    }),
  ).toEqual([
    "GET:/api/v3/admin/money/bills",
    "GET:/api/v3/admin/notes",
    "GET:/api/v3/admin/staff",
    "GET:/api/v3/open",
  ]);
});

test("`all` before other methods of a route is their middleware", () => {
  const graph = graphFrom({
    "app.ts": express(`app.route("/notes").all(() => process.env.REALM).get(() => {});
      app.route("/any").all(() => {});`),
  });
  expect(named("endpoint", graph)).toEqual(["ALL:/any", "GET:/notes", "GET:/users"]);
  expect(uses(graph, "endpoint:GET:/notes")).toEqual(["reads env:REALM"]);
});

test("a wrapper of ConfigService reads the variables that its callers name", () => {
  expect(
    found("env", {
      "settings.ts": `import { ConfigService } from "@nestjs/config";
        class Settings { constructor(private config: ConfigService) {}
          private read(key) { return this.config.get(key); }
          get zone() { return this.read("ZONE"); } }`,
    }),
  ).toEqual(["ZONE"]);
});

test("an agent that is offered as a tool is one", () => {
  expect(
    found("tool", { "agents.ts": `writer.asTool({ toolName: "draft", toolDescription: "Drafts" });` }),
  ).toEqual(["draft"]);
});
