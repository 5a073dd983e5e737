import { findSecrets } from "./rules.js";

/** The first secret that redaction would find. Home paths do not count. */
export function secretIn(
  content: Uint8Array | string,
  secrets: readonly string[],
): { kind: string; line: number } | null {
  // Without its zeros, UTF-16 text reads as ASCII.
  const text = typeof content === "string" ? content : new TextDecoder().decode(content).replaceAll("\0", "");
  const [first] = findSecrets(text, secrets);
  if (first === undefined) return null;
  return { kind: first.kind.replace("-", " "), line: text.slice(0, first.start).split("\n").length };
}
