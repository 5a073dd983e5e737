import { expect, test } from "vitest";
import { PACKAGE_ROOT, Project, startNode } from "../support/scratch.js";

const HEAVY = {
  compiler: /node_modules\/(?:@?ts-morph|typescript)\//,
  driver: /node_modules\/pg\b/,
  mcp: /node_modules\/@modelcontextprotocol\/|src\/mcp\//,
};

// The debugger hears of every script, whether it was imported or required.
const PROGRAM = `
  import { Session } from "node:inspector";
  const scripts = [];
  const debug = new Session();
  debug.connect();
  debug.on("Debugger.scriptParsed", ({ params }) => scripts.push(params.url));
  debug.post("Debugger.enable");

  const ledger = await (await import("cairnlog")).openLedger({ cwd: process.argv[1] });
  await ledger.note({ text: "hello" });
  await ledger.status();
  const daily = [...scripts];

  await ledger.graph.scan();
  await Promise.all([import("pg"), import("@modelcontextprotocol/server"), ledger.close()]);
  console.log(JSON.stringify([daily, scripts]));`;

test("importing and using cairnlog loads no compiler, database driver or MCP code", async () => {
  const { root } = Project.repository({ "main.ts": "export const a = 1;" });
  const { stdout } = await startNode(["--input-type=module", "-e", PROGRAM, root], { cwd: PACKAGE_ROOT })
    .done;
  const [daily, all] = JSON.parse(stdout).map((urls) =>
    Object.keys(HEAVY).filter((kind) => urls.some((url) => HEAVY[kind].test(url))),
  );
  expect(daily).toEqual([]);
  // Each is seen once it is loaded.
  expect(all).toEqual(["compiler", "driver", "mcp"]);
});
