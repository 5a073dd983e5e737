// Requests to the REST API of GitHub or GitLab, one at a time, with the waits that its rate limits ask for.

import { setTimeout } from "node:timers/promises";
import { CairnError, type ErrorCode, messageOf } from "../../../projections/kernel/errors.js";
import { parseJson } from "../../../projections/kernel/json.js";
import { clip, oneLine } from "../../../projections/kernel/text.js";
import { send } from "../../platform/http.js";

export interface Host {
  readonly name: string;
  readonly api: string;
  /** The variable that `api` came from. */
  readonly apiVariable: string;
  readonly token: string;
  readonly tokenVariable: string;
}

export type Method = "GET" | "POST" | "PATCH" | "PUT";

interface Reply {
  readonly body: unknown;
  /** The address of the next page. */
  readonly next: string | null;
}

const MAX_TRIES = 4;
const MAX_WAIT_SECONDS = 120;
const TIMEOUT_MS = 30_000;
const TRY_AGAIN = "Run it again: it finds its comment, and adds no second one.";
const ACCESS = "The token must be valid, and have write access to the repository's pull requests.";
const REFUSALS: Readonly<Record<number, readonly [ErrorCode, string]>> = {
  401: ["NOT_ALLOWED", ACCESS],
  403: ["NOT_ALLOWED", ACCESS],
  404: ["NOT_FOUND", `Check --pr and --repo. ${ACCESS}`],
};

export class HostApi {
  readonly #host: Host;
  readonly #api: string;
  readonly #token: string;
  readonly #signal: AbortSignal | undefined;

  constructor(host: Host, signal?: AbortSignal) {
    this.#host = host;
    this.#api = host.api.replace(/\/+$/, "");
    this.#token = host.token.trim();
    this.#signal = signal;
    const isSafe = /^(?:https:\/\/[^@]+$|http:\/\/(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?(?:\/|$))/;
    if (!isSafe.test(this.#api) || !URL.canParse(this.#api))
      throw new CairnError(
        "INVALID_INPUT",
        `${host.apiVariable} is no safe address for a token.`,
        "Use https.",
      );
    if (!/^[!-~]+$/.test(this.#token))
      throw new CairnError(
        "INVALID_INPUT",
        `There is no usable token for ${host.name}.`,
        `Set ${host.tokenVariable}.`,
      );
  }

  /** `place` is a path, or the `next` of a reply. */
  async ask(method: Method, place: string, body?: object): Promise<Reply> {
    const url = new URL(place.startsWith("/") ? this.#api + place : place, this.#api);
    if (url.origin !== new URL(this.#api).origin) throw this.unexpected(`next page is at ${url.origin}`);
    for (let tries = 1; ; tries++) {
      const { response, answer } = await this.#send(method, url, body);
      const next = /<([^>]+)>;\s*rel="next"/.exec(response.headers.get("link") ?? "")?.[1] ?? null;
      if (response.ok) return { body: answer, next };
      const said = clip(oneLine(String((answer as { message?: unknown } | null)?.message ?? "")), 200);
      const limited = rateLimitWait(response, said);
      // A POST that failed may have made the comment all the same.
      const wait = limited ?? (response.status >= 500 && method !== "POST" ? tries / 2 : null);
      if (wait === null || wait > MAX_WAIT_SECONDS || tries === MAX_TRIES) {
        const problem = `${this.#host.name} answered ${response.status} to ${method} ${url.pathname}: ${said}`;
        if (limited !== null)
          throw new CairnError(
            "REMOTE_UNREACHABLE",
            problem,
            `That is a rate limit. Try again in ${Math.ceil(limited)} s.`,
          );
        const [code, hint] = REFUSALS[response.status] ?? ["REMOTE_UNREACHABLE", TRY_AGAIN];
        throw new CairnError(code, problem, hint);
      }
      await setTimeout(wait * 1000, null, { signal: this.#signal });
    }
  }

  unexpected(what: string): CairnError {
    const { name, apiVariable } = this.#host;
    return new CairnError("REMOTE_UNREACHABLE", `${name}'s ${what}.`, `Check ${apiVariable}.`);
  }

  async #send(method: string, url: URL, body?: object): Promise<{ response: Response; answer: unknown }> {
    try {
      const { response, text } = await send({
        ...{ url, method, body, signal: this.#signal, timeoutMs: TIMEOUT_MS, maxMebibytes: 64 },
        headers: {
          accept: "application/vnd.github+json, application/json",
          authorization: `Bearer ${this.#token}`,
          "user-agent": "cairnlog",
        },
        // A renamed repository redirects.
        mayFollow: ({ origin }) => origin === url.origin,
      });
      return { response, answer: parseJson(text) };
    } catch (cause) {
      const problem = `${url.origin} cannot be reached: ${messageOf(cause)}`;
      throw new CairnError("REMOTE_UNREACHABLE", problem, TRY_AGAIN, cause);
    }
  }
}

/** In seconds. Null if the refusal is no rate limit. */
function rateLimitWait({ status, headers }: Response, said: string): number | null {
  if (status !== 403 && status !== 429) return null;
  const seconds = (name: string): number => Number.parseFloat(headers.get(name) ?? "");
  const untilReset = Math.max(0, seconds("x-ratelimit-reset") - Date.now() / 1000);
  if (seconds("retry-after") >= 0) return seconds("retry-after");
  if (seconds("x-ratelimit-remaining") === 0 && untilReset >= 0) return untilReset;
  return status === 429 || /rate limit/i.test(said) ? 60 : null;
}
