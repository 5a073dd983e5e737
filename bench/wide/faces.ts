import { spawn, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { commandsOf, FEATURES } from "../internals.ts";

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

function argumentsFor(name: string, given: Input, cwd: string): string[] {
  const { positional = [], fromFile } = OPERATIONS.get(name).cli ?? {};
  const isInFile = given[fromFile] !== undefined;
  if (isInFile) fs.writeFileSync(join(cwd, "../input"), given[fromFile] as string);
  const input = isInFile ? { ...given, [fromFile]: "../input" } : given;
  const flags = Object.entries(input).flatMap(([field, value]) => {
    const flag = `--${field.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
    if (positional.includes(field)) return [];
    if (Array.isArray(value)) return value.flatMap((item) => [flag.replace(/s$/, ""), item]);
    return value === true ? [flag] : [flag, value];
  });
  return [...name.split(" "), ...positional.flatMap((field) => input[field] ?? []), ...flags].map(String);
}

async function untilReady(args: readonly string[], cwd: string): Promise<void> {
  const child = spawn(process.execPath, args, { cwd, stdio: ["ignore", "pipe", "inherit"] });
  try {
    for await (const chunk of child.stdout) if (String(chunk).includes("Watching.")) return;
    throw new Error("It ended before it was ready.");
  } finally {
    child.kill();
  }
}

/** A call's name is that of one of Claude Code's events. */
async function hook(cwd: string): Promise<Face> {
  const call: Face["call"] = async (name, fields) => {
    const input = JSON.stringify({ hook_event_name: name, session_id: "wide", cwd, ...fields });
    const { status, stderr } = spawnSync(process.execPath, [CLI, "hook", "claude"], {
      cwd,
      input,
      encoding: "utf8",
    });
    if (status !== 0 || stderr !== "") throw new Error(stderr);
  };
  return { call, close: async () => {} };
}

async function cli(cwd: string): Promise<Face> {
  const call: Face["call"] = async (name, input) => {
    const args = [CLI, ...argumentsFor(name, input, cwd), "--json"];
    if (name === "graph watch") return untilReady(args.slice(0, -1), cwd);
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

export const FACES = { SDK: sdk, CLI: cli, MCP: mcp, hook };
