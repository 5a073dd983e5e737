// Every request that Cairn makes goes through here. Each rejects with an error whose message is the reason.

import { messageOf } from "../../projections/kernel/errors.js";
import { bytesUpTo, MEBIBYTE } from "./text-file.js";

export interface HttpRequest {
  readonly url: string | URL;
  readonly method?: string;
  readonly headers?: Readonly<Record<string, string>>;
  /** Sent as JSON. */
  readonly body?: object | undefined;
  readonly signal: AbortSignal | undefined;
  readonly timeoutMs?: number;
  readonly maxMebibytes?: number;
  /** Asked before each redirect. By default none is followed, so a key goes only to the address that was named. */
  mayFollow?(url: URL): boolean;
}

const MAX_REDIRECTS = 5;

export async function send(
  request: HttpRequest,
): Promise<{ readonly response: Response; readonly text: string }> {
  const { method = "GET", body, signal: stop, timeoutMs = 20_000, maxMebibytes = 2, mayFollow } = request;
  const signal = AbortSignal.any([AbortSignal.timeout(timeoutMs), ...(stop ? [stop] : [])]);
  const headers = { ...(body && { "content-type": "application/json" }), ...request.headers };
  let address = new URL(request.url);
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const sending = fetch(address, {
      method,
      headers,
      body: body ? JSON.stringify(body) : null,
      redirect: "manual",
      signal,
    });
    const response = await sending.catch((error: Error) =>
      Promise.reject(new Error(messageOf(error.cause ?? error))),
    );
    const location =
      response.status >= 300 && response.status < 400 ? response.headers.get("location") : null;
    if (location === null) {
      const bytes = await bytesUpTo(response.body ?? [], maxMebibytes * MEBIBYTE);
      if (bytes === null) throw new Error(`its answer is over ${maxMebibytes} MiB`);
      return { response, text: new TextDecoder().decode(bytes) };
    }
    await response.body?.cancel();
    address = new URL(location, address);
    if (!mayFollow?.(address)) throw new Error(`it redirects to ${address.host}, which is not allowed`);
  }
  throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
}

/** The text of a successful answer. */
export async function download(request: HttpRequest): Promise<string> {
  const { response, text } = await send(request);
  if (response.ok) return text;
  throw new Error(`it answered with status ${response.status}`);
}
