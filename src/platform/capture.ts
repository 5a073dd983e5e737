import { stripVTControlCharacters } from "node:util";
import { LINE_FEED } from "../engine/log/line.js";

export type OutputStream = "stdout" | "stderr";

const HEAD_BYTES = 256 * 1024;
const TAIL_BYTES = 768 * 1024;

/** Keeps the start and the end of a command's output, in bounded memory. */
export class Capture {
  bytes = 0;
  readonly #head: Buffer[] = [];
  readonly #tail: Buffer[] = [];
  #headBytes = 0;
  #tailBytes = 0;
  // Streams are merged line by line, since a secret that the other stream cut in two would not be redacted.
  readonly #unfinished: Record<OutputStream, Buffer> = { stdout: Buffer.alloc(0), stderr: Buffer.alloc(0) };

  readonly #onLines: ((lines: Buffer) => void) | undefined;

  constructor(onLines?: (lines: Buffer) => void) {
    this.#onLines = onLines;
  }

  add(stream: OutputStream, chunk: Buffer): void {
    this.bytes += chunk.length;
    const pending = Buffer.concat([this.#unfinished[stream], chunk]);
    const whole = pending.length > HEAD_BYTES ? pending.length : pending.lastIndexOf(LINE_FEED) + 1;
    this.#keep(pending.subarray(0, whole));
    this.#unfinished[stream] = pending.subarray(whole);
  }

  /** The text, without terminal escapes. Call it once. */
  finish(): { readonly text: string; readonly isCut: boolean } {
    const { stdout, stderr } = this.#unfinished;
    this.#keep(stdout);
    this.#keep(stderr);
    const cutBytes = this.bytes - this.#headBytes - this.#tailBytes;
    const [head, tail] = [Buffer.concat(this.#head), Buffer.concat(this.#tail)];
    const text =
      cutBytes === 0
        ? Buffer.concat([head, tail]).toString()
        : joinAcrossCut(head.toString(), tail.toString(), cutBytes);
    return { text: stripVTControlCharacters(text), isCut: cutBytes > 0 };
  }

  #keep(lines: Buffer): void {
    if (lines.length === 0) return;
    this.#onLines?.(lines);
    if (this.#headBytes < HEAD_BYTES) {
      this.#head.push(lines);
      this.#headBytes += lines.length;
      return;
    }
    this.#tail.push(lines);
    this.#tailBytes += lines.length;
    while (this.#tailBytes > TAIL_BYTES) this.#tailBytes -= this.#tail.shift()?.length ?? 0;
  }
}

/** Also drops a word or key block that the cut split. It could be part of a secret that no rule would match. */
function joinAcrossCut(head: string, tail: string, cutBytes: number): string {
  const lastBreak = Math.max(head.lastIndexOf("\n"), head.lastIndexOf(" "));
  const rest = tail.replace(/^\S*\s(?:[\w+/=\s]{0,16384}-----END [A-Z ]+-----)?/, "");
  return `${head.slice(0, lastBreak + 1)}\n[about ${cutBytes} bytes were cut here]\n${rest}`;
}
