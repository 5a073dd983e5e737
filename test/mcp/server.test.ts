import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as OldHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished, test, vi } from "vitest";
import { estimateTokens } from "../../projections/shared/budget.js";
import {
  CLI,
  PACKAGE_ROOT,
  Project,
  SWITCHABLE_CHECK,
  scratchFolder,
  startNode,
} from "../support/scratch.js";

const SLOW = {
  "cairn.json": { checks: { test: ["node", "check.cjs"], slow: { command: "sleep 0.8", required: false } } },
};

async function serve(project, ...args) {
  const { child, seen, done } = startNode([CLI, "mcp", "--http", "--port", "0", "--json", ...args], {
    cwd: project.root,
  });
  onTestFinished(async () => {
    child.kill();
    expect((await done).status).toBe(0);
  });
  return vi.waitFor(() => JSON.parse(seen.stdout), 20_000);
}

async function connect(project, { era = "new", over = "stdio", args = [], answer = null } = {}) {
  const info = { name: "claude-code", version: "1" };
  const capabilities = answer === null ? {} : { elicitation: { form: {} } };
  const isNew = era === "new";
  const client = isNew
    ? new Client(info, { capabilities, versionNegotiation: { mode: "auto" } })
    : new OldClient(info, { capabilities });
  if (answer !== null)
    client.setRequestHandler(isNew ? "elicitation/create" : ElicitRequestSchema, () => ({
      action: "accept",
      content: { answer },
    }));
  if (over === "stdio") {
    const server = {
      command: process.execPath,
      args: [CLI, "mcp", ...args],
      cwd: project.root,
      env: process.env,
    };
    await client.connect(new (isNew ? StdioClientTransport : OldStdio)(server));
  } else {
    const { url, token } = await serve(project);
    const options = { requestInit: { headers: { Authorization: `Bearer ${token}` } } };
    await client.connect(new (isNew ? StreamableHTTPClientTransport : OldHttp)(new URL(url), options));
  }
  onTestFinished(() => client.close());
  const _meta = { "cairnlog/structured": true };
  const call = (name, input = {}, options = {}) =>
    client.callTool({ name, arguments: input, _meta }, ...(isNew ? [options] : [undefined, options]));
  return { client, call };
}

test.each([
  ["new", "stdio"],
  ["old", "stdio"],
  ["new", "http"],
  ["old", "http"],
])("a client of the %s era works through a phase over %s", async (era, over) => {
  const project = Project.repository({ ...SWITCHABLE_CHECK, ...SLOW, "verdict.txt": "fail" });
  const { client, call } = await connect(project, { era, over });
  if (era === "new") expect(client.getNegotiatedProtocolVersion()).toBe("2026-07-28");
  const commit = () => call("workflow", { action: "phase_commit", id: "build", summary: "Built", why: null });

  await call("workflow", { action: "start", goal: "Ship it", plan: "- build" });
  const failing = await call("check", { name: "test" });
  expect(failing.content[0].text).toContain("the verdict is fail");
  expect(failing.structuredContent).toMatchObject({ outcome: "failed", exitCode: 1 });
  expect(await commit()).toMatchObject({
    isError: true,
    structuredContent: { error: { code: "GATE_REFUSED" } },
  });

  project.write({ "verdict.txt": "pass" });
  const onprogress = vi.fn();
  await call("check", { name: "slow" }, { onprogress });
  expect(onprogress).toHaveBeenCalled();
  await call("check", { name: "test" });
  expect((await commit()).isError).toBeUndefined();
  const { contents } = await client.readResource({ uri: "cairn://brief" });
  expect(`${contents[0].text}\n`).toBe(project.ok("resume"));
});

test("the default surface is small, and holds nothing dangerous", async () => {
  const project = Project.repository(SWITCHABLE_CHECK);
  const { client, call } = await connect(project);
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name).join(" ")).toBe(
    "workflow check note handoff resume status decision memory recall task",
  );
  expect(estimateTokens(JSON.stringify(tools) + client.getInstructions())).toBeLessThanOrEqual(2500);
  // A field that an operation has lost would be listed with no type.
  for (const { inputSchema } of tools)
    for (const field of Object.values(inputSchema.properties)) expect(field).toHaveProperty("type");

  for (const [name, input, code] of [
    ["check", { name: "test", command: ["touch", "ran"] }, "INVALID_INPUT"],
    ["check", { name: "touch ran" }, "NOT_FOUND"],
    ["decision", { action: "approve", id: "x" }, "INVALID_INPUT"],
    ["note", { text: 7 }, "INVALID_INPUT"],
  ])
    expect(await call(name, input)).toMatchObject({ isError: true, structuredContent: { error: { code } } });
  expect(existsSync(join(project.root, "ran"))).toBe(false);
  expect((await call("note", { text: "hello" })).structuredContent.actor).toBe("claude");
  await call("task", { action: "add", title: "Write it" });
  expect((await call("task", { action: "next" })).content[0].text).toContain("Write it");
  expect((await call("recall", { query: "hello" })).structuredContent.hits).toHaveLength(1);
});

test("a model gets short text and no JSON, and can change the plan", async () => {
  const project = Project.repository(SWITCHABLE_CHECK);
  const { client } = await connect(project);
  const say = async (name, input) => {
    const { content, structuredContent, isError } = await client.callTool({ name, arguments: input });
    expect([structuredContent, isError], content[0].text).toEqual([undefined, undefined]);
    return content[0].text;
  };
  await say("workflow", { action: "start", goal: "Ship it", plan: "- build\n- docs" });
  const phase = [
    await say("workflow", { action: "phase_start", id: "build" }),
    await say("check", { name: "test" }),
    await say("workflow", { action: "phase_commit", id: "build", summary: "Built" }),
  ];
  expect(estimateTokens(phase.join("\n"))).toBeLessThan(300);

  await say("workflow", { action: "phase_add", title: "release" });
  await say("workflow", { action: "phase_skip", id: "docs", reason: "Nothing public changed" });
  await say("workflow", { action: "phase_revise", id: "release", acceptance: ["It is tagged"] });
  expect(await say("workflow", { action: "plan_show", phase: "release" })).toContain("It is tagged");
  expect(project.ok("phase", "list")).toMatch(/docs.*skipped|skipped.*docs/);
  expect(await client.callTool({ name: "note", arguments: {} })).not.toHaveProperty("structuredContent");
});

test("more is opt-in, and no choice gives a tool a command", async () => {
  const project = Project.repository();
  const { client, call } = await connect(project, { args: ["--tool", "all", "--tool", "decision approve"] });
  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(["log", "message_send", "decision_approve"]));
  expect(
    names.filter((name) =>
      /erase|audit|install|^import|export|sweep|pack_add|scan|memory_approve/.test(name),
    ),
  ).toEqual([]);
  expect((await call("check", { command: ["touch", "ran"] })).isError).toBe(true);
  expect(project.cairn("mcp", "--tool", "lgo")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('"log"'),
  });
});

test.each(["new", "old"])("a question reaches the user of a client of the %s era", async (era) => {
  const { call } = await connect(Project.repository(), { era, answer: "SQLite" });
  const { structuredContent } = await call("decision", {
    action: "ask",
    question: "Which?",
    options: ["SQLite", "Redis"],
  });
  expect(JSON.stringify(structuredContent.question)).toMatch(
    /"answer":"SQLite".*elicitation|elicitation.*"answer":"SQLite"/,
  );
});

test("cancelling a call stops its check", async () => {
  const project = Project.repository({ "cairn.json": { checks: { long: "sleep 60" } } });
  const { call } = await connect(project);
  const stop = new AbortController();
  await expect(
    call("check", { name: "long" }, { signal: stop.signal, onprogress: () => stop.abort() }),
  ).rejects.toThrow();
  await vi.waitFor(() => expect(project.json("log").events[0].data.outcome).toBe("interrupted"), 10_000);
});

test("HTTP needs the token, a local Host and a local Origin", async () => {
  const { url, token } = await serve(new Project());
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  const statusWith = (headers) =>
    new Promise((resolve) => {
      const usual = { authorization: `Bearer ${token}`, "content-type": "application/json" };
      const accept = "application/json, text/event-stream";
      request(url, { method: "POST", headers: { ...usual, accept, ...headers } }, (response) =>
        resolve(response.resume().statusCode),
      ).end(JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" }));
    });
  const variants = [
    {},
    { authorization: "" },
    { authorization: "Bearer x" },
    { host: "example.com" },
    { origin: "https://example.com" },
  ];
  expect(await Promise.all(variants.map(statusWith))).toEqual([200, 401, 401, 403, 403]);
});

test("the conformance scenarios that need no fixture tools pass", async () => {
  const { url } = await serve(new Project(), "--no-token");
  const scenarios = ["server-initialize", "ping", "tools-list", "resources-list", "dns-rebinding-protection"];
  const conformance = join(PACKAGE_ROOT, "node_modules/.bin/conformance");
  const run = (scenario) =>
    promisify(execFile)(conformance, ["server", "--url", url, "--scenario", scenario], {
      cwd: scratchFolder(),
    });
  for (const { stdout } of await Promise.all(scenarios.map(run)))
    expect(stdout).toMatch(/Passed: ([1-9])\/\1, 0 failed/);
});
