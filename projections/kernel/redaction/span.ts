/** Where a secret is in a text. */
export interface Span {
  readonly kind: "private-key" | "token" | "jwt" | "webhook" | "password" | "secret";
  readonly start: number;
  readonly end: number;
}

/** A quoted value, or a bare one up to the next space or shell operator. As part of a pattern with the `d` flag. */
export const ARGUMENT: string = String.raw`\\?["']?(?<secret>(?<=")[^"\n]{1,512}?(?=\\?")|(?<=')[^'\n]{1,512}(?=')|[^\s"'\x60;&|<>\\]{1,512})`;

/** Calls `visit` with each match of a global pattern. Unlike `matchAll`, it does not copy the pattern. */
export function eachMatch(pattern: RegExp, text: string, visit: (match: RegExpExecArray) => void): void {
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match !== null; match = pattern.exec(text)) visit(match);
}

/** What a sticky pattern matches at this offset. */
export function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

/** The group named `secret`, or else the whole match. */
export function spanOf(kind: Span["kind"], match: RegExpExecArray): Span {
  const [start, end] = match.indices?.groups?.secret ?? [match.index, match.index + match[0].length];
  return { kind, start, end };
}
