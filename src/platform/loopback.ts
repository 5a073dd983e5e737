// HTTP for this machine only. A web page can reach a loopback port too, hence the three checks.
import { timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { localhostHostValidation, localhostOriginValidation } from "@modelcontextprotocol/node";
import { CairnError, messageOf } from "../../projections/kernel/errors.js";
import { sha256Hex } from "../engine/log/digest.js";

export interface Listening {
  readonly url: string;
  close(): Promise<void>;
}

const HOST = "127.0.0.1";

/** `handle` gets only the requests whose Host and Origin are this machine's. */
export async function listenOnLoopback(
  port: number,
  handle: RequestListener,
): Promise<{ server: Server; origin: string }> {
  const guards = [localhostHostValidation(), localhostOriginValidation()];
  const server = createServer((request, response) => {
    if (guards.every((guard) => guard(request, response))) handle(request, response);
  });
  try {
    await once(server.listen(port, HOST), "listening");
  } catch (cause) {
    const hint = "Give another --port, or 0 for any free one.";
    throw new CairnError("INVALID_INPUT", `Port ${port} cannot be used: ${messageOf(cause)}`, hint, cause);
  }
  return { server, origin: `http://${HOST}:${(server.address() as AddressInfo).port}` };
}

export function bearerOf({ headers }: IncomingMessage): string {
  return /^Bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1] ?? "";
}

/** Digests are compared, since they have one length whatever was sent. */
export function isToken(given: string, token: string): boolean {
  return timingSafeEqual(Buffer.from(sha256Hex(given)), Buffer.from(sha256Hex(token)));
}
