import { randomBytes } from "node:crypto";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { CairnError } from "../../projections/kernel/errors.js";
import { isFolder } from "../features/agents/hooks/input.js";
import { openService, type Service } from "../mcp/server.js";
import { stdioTransport } from "../mcp/stdio.js";
import type { CommandCall } from "./command.js";
import { printJson, printLines } from "./print.js";
import { stopSignal } from "./stopping.js";

declare const CAIRN_VERSION: string;

type McpOptions = CommandCall["common"] & {
  readonly tool?: readonly string[];
  readonly http?: boolean;
  readonly port?: number;
  readonly token?: string | false;
};

const DEFAULT_PORT = 7339;

/** Serves until the client leaves or a signal comes. */
export async function mcp(options: McpOptions): Promise<void> {
  const { dir, actor, tool = [] } = options;
  const cwd = [process.env.CAIRN_PROJECT_DIR].find(isFolder);
  const tools = tool.flatMap((names) => names.split(","));
  const service = await openService({ dir, actor, cwd, tools, version: CAIRN_VERSION });
  const isHttp = options.http || options.port !== undefined;
  const stopped = new Promise((resolve) => {
    stopSignal().addEventListener("abort", resolve);
    if (!isHttp) process.stdin.once("end", resolve).once("close", resolve);
  });
  const server = isHttp
    ? await listen(service, options)
    : serveStdio(service.newServer, { transport: stdioTransport() });
  await stopped;
  await server.close();
  await service.close();
}

async function listen(
  service: Service,
  { port = DEFAULT_PORT, json, ...options }: McpOptions,
): Promise<{ close(): Promise<void> }> {
  const given = options.token ?? (process.env.CAIRN_MCP_TOKEN || undefined);
  if (given !== undefined && given !== false && !/^[!-~]+$/.test(given))
    throw new CairnError(
      "INVALID_INPUT",
      "The token cannot be sent in a header.",
      "Use ASCII with no spaces.",
    );
  const made = given === undefined ? randomBytes(24).toString("base64url") : null;
  const server = await (await import("../mcp/http.js")).serveHttp(service, port, given || made);
  const header = made === null ? "" : `\nSend the header: Authorization: Bearer ${made}`;
  if (json) printJson({ url: server.url, token: made });
  else printLines("stdout", `Serving MCP at ${server.url}${header}`);
  return server;
}
