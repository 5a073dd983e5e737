import { unescape as unescapeUrl } from "node:querystring";

/** What must never be stored or shown: a connection string, and the password in it. Longest first. */
export function secretsOfUrl(url: string): string[] {
  const password = /:\/\/[^:/@]*:(.+)@|[?&]password=([^&]+)/.exec(url)?.slice(1).find(Boolean);
  return password === undefined ? [url] : [url, password, unescapeUrl(password)];
}
