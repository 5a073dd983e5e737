import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";

export const CLI = join(import.meta.dirname, "../../dist/bin/cairn.cjs");

export type Input = Readonly<Record<string, unknown>>;

export interface Face {
  /** Throws if the operation is refused. */
  call(name: string, input: Input): Promise<unknown>;
  close(): Promise<void>;
}

const METHODS = await Promise.all(
  [...commandsOf(FEATURES)].map(async ([path, load]) => [path, await load()]),
);
export const OPERATIONS = new Map(METHODS.map(([, operation]) => [operation.name, operation]));

/** No tool takes a command, or runs until it is stopped. */
export function isTool(name: string): boolean {
  const { cli } = OPERATIONS.get(name);
  return name === "check" || !(cli?.trailing || cli?.runsUntilStopped);
}

async function sdk(cwd: string): Promise<Face> {
  const ledger = await (await import("../../dist/lib/index.js")).openLedger({ cwd });
  const methods = new Map(
    METHODS.map(([path, { name }]) => [name, path.split(".").reduce((inner, key) => inner[key], ledger)]),
  );
  return { call: (name, input) => methods.get(name)(input), close: ledger.close };
}

function argumentsFor(name: string, input: Input, cwd: string): string[] {
  const { positional = [], fromFile } = OPERATIONS.get(name).cli ?? {};
  const flags = Object.entries(input).flatMap(([field, value]) => {
    const flag = `--${field.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
    if (positional.includes(field)) return [];
    if (Array.isArray(value)) return value.flatMap((item) => [flag.replace(/s$/, ""), item]);
    if (field !== fromFile) return value === true ? [flag] : [flag, value];
    fs.writeFileSync(join(cwd, "../input"), value as string);
    return [flag, "../input"];
  });
  return [...name.split(" "), ...positional.flatMap((field) => input[field] ?? []), ...flags].map(String);
}

async function cli(cwd: string): Promise<Face> {
  const call: Face["call"] = async (name, input) => {
    const args = [CLI, ...argumentsFor(name, input, cwd), "--json"];
    const { stdout, stderr } = spawnSync(process.execPath, args, {
      cwd,
      encoding: "utf8",
      maxBuffer: 2 ** 30,
    });
    const answer = JSON.parse(stdout || "null");
    if (answer === null || answer.error?.code) throw new Error(`${stdout}${stderr}`);
    return answer;
  };
  return { call, close: async () => {} };
}

async function mcp(cwd: string): Promise<Face> {
  const { Client } = await import("@modelcontextprotocol/client");
  const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
  const toolOf = (name: string): string => name.replace(/[ -]/g, "_");
  const args = [CLI, "mcp", "--tool", [...OPERATIONS.keys()].filter(isTool).map(toolOf).join()];
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, env: process.env }));
  const call: Face["call"] = async (name, input) => {
    const request = { name: toolOf(name), arguments: input, _meta: { "cairnlog/structured": true } };
    const result = await client.callTool(request, { timeout: 600_000 });
    if (result.isError) throw new Error(JSON.stringify(result.content));
    return result.structuredContent;
  };
  return { call, close: () => client.close() };
}

export const FACES = { SDK: sdk, CLI: cli, MCP: mcp };
