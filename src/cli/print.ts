import type { CairnError } from "../../projections/kernel/errors.js";
import { printable } from "../../projections/kernel/text.js";
import type { OutputStream } from "../platform/capture.js";

const opened = new Set<OutputStream>();

/** `onWritten` is called once the system has taken the content, or has refused it. */
export function print(stream: OutputStream, content: string | Uint8Array, onWritten?: () => void): void {
  // A closed pipe, as with `head`, must not stop a check from recording its receipt.
  if (!opened.has(stream)) process[stream].on("error", () => {});
  opened.add(stream);
  process[stream].write(content, onWritten);
}

/** All output that may hold stored text goes through here, so that it cannot control the terminal. */
export function printLines(stream: OutputStream, text: string | null | undefined): void {
  if (text) print(stream, `${printable(text)}\n`);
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
