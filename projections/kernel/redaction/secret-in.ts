import { Redactor } from "./redact.js";

/** The first secret that redaction would find. Home paths do not count. */
export function secretIn(
  content: Uint8Array | string,
  secrets: readonly string[],
): { kind: string; line: number } | null {
  // Without its zeros, UTF-16 text reads as ASCII.
  const given =
    typeof content === "string" ? content : new TextDecoder().decode(content).replaceAll("\0", "");
  // Marks from an earlier redaction are renamed, so that they are not mistaken for new ones.
  const redacted = new Redactor({ home: "", secrets }).text(given.replaceAll("[redacted:", "[earlier:"));
  const found = /\[redacted:([a-z-]+)\]/.exec(redacted);
  return (
    found && {
      kind: (found[1] as string).replace("-", " "),
      line: redacted.slice(0, found.index).split("\n").length,
    }
  );
}
