import type { CairnError } from "../../projections/kernel/errors.js";
import { printable } from "../../projections/kernel/text.js";

export type OutputChannel = "stdout" | "stderr";

const opened = new Set<OutputChannel>();

export function print(channel: OutputChannel, content: string | Uint8Array): void {
  // A reader that has gone away, as `head` does, must not cost a check its receipt.
  if (!opened.has(channel)) process[channel].on("error", () => {});
  opened.add(channel);
  process[channel].write(content);
}

/** Everything that may hold stored text leaves through here, so none of it can drive the terminal. */
export function printLines(channel: OutputChannel, text: string | null | undefined): void {
  if (text) print(channel, `${printable(text)}\n`);
}

/** Exact bytes for a pipe or a file. A terminal still gets only text. */
export function printRaw(content: string | Uint8Array): void {
  print("stdout", process.stdout.isTTY ? printable(Buffer.from(content).toString()) : content);
}

export function printJson(value: unknown): void {
  printLines("stdout", JSON.stringify(value, null, 2));
}

export function printError({ code, message, hint }: CairnError, asJson: boolean): void {
  if (asJson) printJson({ ok: false, error: { code, message, hint } });
  printLines("stderr", `cairn: [${code}] ${message}\n${hint}`);
}
