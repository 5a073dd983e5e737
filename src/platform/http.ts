// The one way in which context and delegation reach the network.
import { messageOf } from "../../projections/kernel/errors.js";
import { bytesUpTo } from "./text-file.js";

export interface Download {
  readonly url: string;
  readonly signal: AbortSignal | undefined;
  readonly headers?: Readonly<Record<string, string>>;
  /** Asked before each redirect is followed. */
  mayFollow(url: URL): boolean;
}

const TIMEOUT_MS = 20_000;
const MOST_REDIRECTS = 5;
const LARGEST_BYTES = 2 * 1024 * 1024;

/** The text at an address. Rejects with an error whose message is the reason. */
export async function download({ url, signal: stop, headers = {}, mayFollow }: Download): Promise<string> {
  const signal = AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(stop ? [stop] : [])]);
  let address = new URL(url);
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const response = await fetch(address, { headers, redirect: "manual", signal }).catch((error: Error) => {
      throw new Error(messageOf(error.cause ?? error));
    });
    if (response.ok) return textOf(response);
    await response.body?.cancel();
    const location = response.status < 400 ? response.headers.get("location") : null;
    if (location === null) throw new Error(`it answered with status ${response.status}`);
    address = new URL(location, address);
    if (!mayFollow(address)) throw new Error(`it redirects to ${address.host}, which is not allowed`);
  }
  throw new Error(`it redirects more than ${MOST_REDIRECTS} times`);
}

async function textOf({ body }: Response): Promise<string> {
  const bytes = await bytesUpTo(body ?? [], LARGEST_BYTES);
  if (bytes === null) throw new Error("its answer is over 2 MiB");
  return new TextDecoder().decode(bytes);
}
