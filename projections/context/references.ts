// The outside addresses that the declared documents point to.

import { append } from "../kernel/lists.js";
import type { Document } from "./documents.js";

export interface Reference {
  readonly url: string;
  readonly domain: string;
  readonly isAllowed: boolean;
  /** Each as `file:line`. */
  readonly places: readonly string[];
}

/** Parentheses belong to an address only in pairs, since Markdown closes a link with one. */
const ADDRESS = /https?:\/\/(?:[^\s<>"'`()\]]|\([^\s<>()]*\))+/gi;

/** A domain allows its own name at the usual port. `*.example.com` allows the names under it. */
export function isAllowed({ protocol, host, username, password }: URL, domains: readonly string[]): boolean {
  const fits = (domain: string): boolean =>
    domain.startsWith("*.") ? host.endsWith(domain.slice(1)) : host === domain;
  return (
    /^https?:$/.test(protocol) &&
    username + password === "" &&
    domains.some((name) => fits(name.toLowerCase()))
  );
}

export function referencesIn(documents: readonly Document[], domains: readonly string[]): Reference[] {
  const found = new Map<string, string[]>();
  for (const { path, text } of documents) {
    for (const [index, line] of text.split("\n").entries()) {
      for (const [written] of line.matchAll(ADDRESS)) {
        const address = written.replace(/#.*/, "").replace(/(?<![.,;:!?*_])[.,;:!?*_]+$/, "");
        if (URL.canParse(address)) append(found, new URL(address).href, `${path}:${index + 1}`);
      }
    }
  }
  return [...found].map(([url, places]) => {
    const parsed = new URL(url);
    return { url, domain: parsed.host, isAllowed: isAllowed(parsed, domains), places };
  });
}
