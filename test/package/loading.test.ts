import { readFileSync } from "node:fs";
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

test("importing cairnlog and appending loads no feature's operations, and the core loads no Effect", async () => {
  const sourcesOf = async (entry) => {
    const program = `${PROGRAM.slice(0, PROGRAM.indexOf("const ledger"))}
      const { defineEvent, openLedger } = await import("${entry}");
      const schema = { "~standard": { validate: (value) => ({ value }) } };
      const ledger = await openLedger({ dir: process.argv[1], events: [defineEvent({ type: "said", schema })] });
      await ledger.append([{ type: "said", data: {} }]);
      console.log(JSON.stringify(scripts.filter((url) => url.startsWith("file:"))));`;
    const { stdout } = await startNode(["--input-type=module", "-e", program, new Project().root], {
      cwd: PACKAGE_ROOT,
    }).done;
    const files = JSON.parse(stdout).filter((url) => !url.includes("eval"));
    return { count: files.length, code: files.map((url) => readFileSync(new URL(url), "utf8")).join("") };
  };
  const [core, full] = await Promise.all(["cairnlog/core", "cairnlog"].map(sourcesOf));
  expect([core.count <= 6, /~effect\/|"check\.ran"/.test(core.code)]).toEqual([true, false]);
  expect([full.count <= 20, /example: ["'`]cairn /.test(full.code)]).toEqual([true, false]);
  expect(full.code).toMatch(/~effect\//);
});
