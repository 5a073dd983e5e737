import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished, vi } from "vitest";

/** A server on the loopback address, and the requests that it has had. */
export async function mock(answer) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    answer(request, response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const host = `127.0.0.1:${server.address().port}`;
  return { host, url: `http://${host}`, requests };
}

export const inDays = (days) => new Date(Date.now() + days * 86_400_000);

export function travel(days) {
  vi.useFakeTimers({ toFake: ["Date"], now: inDays(days) });
  onTestFinished(() => vi.useRealTimers());
}

export const refusal = (promise) =>
  promise.then(
    () => "no refusal",
    ({ code, message }) => `${code}: ${message}`,
  );
