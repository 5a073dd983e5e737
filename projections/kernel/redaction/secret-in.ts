import { Redactor } from "./redact.js";

/** The first thing that redaction would take for a secret. A home path is none. */
export function secretIn(
  content: Uint8Array | string,
  secrets: readonly string[],
): { kind: string; line: number } | null {
  // Without its zeros, UTF-16 text reads as ASCII.
  const given =
    typeof content === "string" ? content : new TextDecoder().decode(content).replaceAll("\0", "");
  // An earlier redaction's marks stay placeholders, under a name that tells them from ours.
  const redacted = new Redactor({ home: "", secrets }).text(given.replaceAll("[redacted:", "[earlier:"));
  const found = /\[redacted:([a-z-]+)\]/.exec(redacted);
  return (
    found && {
      kind: (found[1] as string).replace("-", " "),
      line: redacted.slice(0, found.index).split("\n").length,
    }
  );
}
