// The viewer's server: one page, its API, and change notifications. Nothing here writes an event.

import type { IncomingMessage, ServerResponse } from "node:http";
import { PAGE } from "../../generated/view-page.js";
import { EXIT_STATUS, toCairnError } from "../../projections/kernel/errors.js";
import type { OpenOptions } from "../engine/open.js";
import { FEATURES } from "../features.js";
import { openContext } from "../operation/context.js";
import { bearerOf, isToken, type Listening, listenOnLoopback } from "../platform/loopback.js";
import { type Answers, answersFor } from "./answers.js";
import { ChangeFeed } from "./changes.js";

const HEADERS = new Map([
  ["Cache-Control", "no-store"],
  ["Content-Security-Policy", "frame-ancestors 'none'"],
  ["Cross-Origin-Resource-Policy", "same-origin"],
  ["Referrer-Policy", "no-referrer"],
  ["X-Content-Type-Options", "nosniff"],
]);

export async function serveViewer(options: OpenOptions, port: number, token: string): Promise<Listening> {
  const context = openContext(options, FEATURES);
  // Report a bad bundle path or an unreachable database here, not on the page.
  await context.journal.store.chains(["work"]);
  const answers = answersFor(context, options.dir);
  const changes = new ChangeFeed(context.journal.store);

  function handle(request: IncomingMessage, response: ServerResponse): void {
    const [, path = "", search] = /^([^?]*)(.*)$/s.exec(request.url ?? "") ?? [];
    const query = Object.fromEntries(new URLSearchParams(search));
    const name = path.replace(/^\/api\//, "");
    response.setHeaders(HEADERS);
    if (!isToken(query.token ?? bearerOf(request), token))
      send(response, 401, "text/plain", "Open the whole address that `cairn view` printed, with its token.");
    else if (request.method !== "GET") response.writeHead(405, { Allow: "GET" }).end();
    else if (path === "/") send(response, 200, "text/html", PAGE);
    else if (name === "changes") changes.stream(response);
    else if (Object.hasOwn(answers, name)) void answer(response, answers[name as keyof Answers](query));
    else response.writeHead(404).end();
  }

  const { server, origin } = await listenOnLoopback(port, handle);
  return {
    url: `${origin}/?${new URLSearchParams({ token })}`,
    close: async () => {
      server.close().closeAllConnections();
      await context.journal.close();
    },
  };
}

async function answer(response: ServerResponse, coming: Promise<unknown>): Promise<void> {
  try {
    send(response, 200, "application/json", JSON.stringify(await coming));
  } catch (thrown) {
    const { code, message, hint } = toCairnError(thrown);
    const status = EXIT_STATUS[code] === 3 ? 500 : 400;
    send(response, status, "application/json", JSON.stringify({ error: { code, message, hint } }));
  }
}

function send(response: ServerResponse, status: number, type: string, body: string): void {
  response.writeHead(status, { "Content-Type": `${type}; charset=utf-8` }).end(body);
}
