import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { CLI, Project } from "../support/scratch.js";

test("a message that is too large is refused by its id, and the server goes on", async () => {
  const server = spawn(process.execPath, [CLI, "mcp"], { cwd: Project.repository().root });
  onTestFinished(() => void server.kill());
  const answers = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  const ask = async (message) => {
    server.stdin.write(`${JSON.stringify(message)}\r\n`);
    return JSON.parse((await answers.next()).value);
  };
  const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "t", version: "1" } };
  await ask({ jsonrpc: "2.0", id: 1, method: "initialize", params: hello });
  const params = { name: "note", arguments: { id: 8, text: "é".repeat(6_000_000), last: { a: 1, id: 9 } } };
  const large = { jsonrpc: "2.0", method: "tools/call", params };
  const error = { code: -32600, message: expect.stringContaining("10 MiB") };
  expect(await ask({ id: 2, ...large })).toEqual({ jsonrpc: "2.0", id: 2, error });
  expect(await ask({ ...large, id: "three" })).toEqual({ jsonrpc: "2.0", id: "three", error });
  expect(await ask(large)).toEqual({ jsonrpc: "2.0", error });
  expect(await ask({ jsonrpc: "2.0", id: 4, method: "ping" })).toMatchObject({ id: 4, result: {} });
  server.stdin.end();
  expect(await once(server, "exit")).toEqual([0, null]);
});
