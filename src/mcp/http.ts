// Streamable HTTP, for this machine only.
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { bearerOf, isToken, type Listening, listenOnLoopback } from "../platform/loopback.js";
import type { Service } from "./server.js";

const PATH = "/mcp";

export async function serveHttp(service: Service, port: number, token: string | null): Promise<Listening> {
  const handler = createMcpHandler(service.newServer);
  const handle = toNodeHandler(handler);
  const { server, origin } = await listenOnLoopback(port, (request, response) => {
    if (token !== null && !isToken(bearerOf(request), token))
      response.writeHead(401, { "WWW-Authenticate": "Bearer" }).end();
    else if (request.url?.split("?", 1)[0] !== PATH) response.writeHead(404).end();
    else void handle(request as Parameters<typeof handle>[0], response);
  });
  return {
    url: origin + PATH,
    close: async () => {
      server.close();
      await handler.close();
      server.closeAllConnections();
    },
  };
}
