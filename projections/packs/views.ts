import { clip, counted, minute, oneLine } from "../kernel/text.js";
import { BYTES_PER_TOKEN } from "../shared/budget.js";
import type { Pack, Traffic } from "./state.js";

/** Estimates, at three bytes a token. */
export interface Savings {
  /** The content, counted once however often it was stored. */
  readonly contentTokens: number;
  /** What was printed in its place. */
  readonly shownTokens: number;
  /** What was read back. */
  readonly readTokens: number;
  /** Content tokens minus shown and read tokens. Below zero, packing has cost more than it saved. */
  readonly savedTokens: number;
}

export function savingsOf(traffic: Traffic): Savings {
  const total = (field: keyof Traffic): number => Math.ceil(traffic[field] / BYTES_PER_TOKEN);
  const [contentTokens, shownTokens, readTokens] = [total("bytes"), total("shownBytes"), total("readBytes")];
  return { contentTokens, shownTokens, readTokens, savedTokens: contentTokens - shownTokens - readTokens };
}

export function describeSavings({ contentTokens, shownTokens, readTokens, savedTokens }: Savings): string {
  const outcome = savedTokens < 0 ? `cost ${-savedTokens} more than it saved` : `saved ${savedTokens}`;
  return `Estimated tokens: ${contentTokens} packed, ${shownTokens} shown instead, ${readTokens} read back; ${outcome}.`;
}

type PackSummary = Pick<Pack, "id" | "label" | "lines" | "bytes" | "expiresAt">;

export function describePack({ id, label, lines, bytes, expiresAt }: PackSummary): string {
  const details = [
    counted(lines, "line"),
    counted(bytes, "byte"),
    ...(expiresAt === null ? [] : [`until ${minute(expiresAt)}`]),
  ];
  return oneLine(`${id} (${details.join(", ")})${label === null ? "" : `: ${clip(label, 100)}`}`);
}

/** What an agent reads in place of the content. */
export function receiptText(pack: PackSummary): string {
  const tokens = Math.ceil(pack.bytes / BYTES_PER_TOKEN);
  return `Pack ${describePack(pack)}\nIt holds about ${counted(tokens, "token")}. Read it: cairn pack get ${pack.id} [--lines 1-40] [--grep PATTERN]`;
}
