// Streamable HTTP, for this machine only. A web page can reach a loopback port too, hence the three checks.
import { timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import {
  localhostHostValidation,
  localhostOriginValidation,
  toNodeHandler,
} from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { CairnError, messageOf } from "../../projections/kernel/errors.js";
import { sha256Hex } from "../log/digest.js";
import type { Service } from "./server.js";

export interface Listening {
  readonly url: string;
  close(): Promise<void>;
}

const HOST = "127.0.0.1";
const PATH = "/mcp";

export async function serveHttp(service: Service, port: number, token: string | null): Promise<Listening> {
  const handler = createMcpHandler(service.newServer);
  const handle = toNodeHandler(handler);
  const guards = [localhostHostValidation(), localhostOriginValidation()];
  const server = createServer((request, response) => {
    if (!guards.every((guard) => guard(request, response))) return;
    if (token !== null && !bears(request, token))
      response.writeHead(401, { "WWW-Authenticate": "Bearer" }).end();
    else if (request.url?.split("?", 1)[0] !== PATH) response.writeHead(404).end();
    else void handle(request as Parameters<typeof handle>[0], response);
  });
  try {
    await once(server.listen(port, HOST), "listening");
  } catch (cause) {
    const hint = "Give another --port, or 0 for any free one.";
    throw new CairnError("INVALID_INPUT", `Port ${port} cannot be used: ${messageOf(cause)}`, hint, cause);
  }
  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}${PATH}`,
    close: async () => {
      server.close();
      await handler.close();
      server.closeAllConnections();
    },
  };
}

/** Digests are compared, since they have one length whatever was sent. */
function bears({ headers }: IncomingMessage, token: string): boolean {
  const given = /^Bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1] ?? "";
  return timingSafeEqual(Buffer.from(sha256Hex(given)), Buffer.from(sha256Hex(token)));
}
