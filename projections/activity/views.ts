import { firstFew } from "../kernel/text.js";

export interface Tokens {
  /** Including `cached`. */
  readonly input: number;
  readonly cached: number;
  readonly output: number;
}

interface Call {
  readonly tool: string;
  readonly command: string | null;
  readonly files: readonly string[];
}

export function describeCall({ tool, command, files }: Call): string {
  return command ?? `${tool} ${firstFew(files, 3)}`.trim();
}

export function describeResult({ outcome, exitCode }: { outcome: string; exitCode: number | null }): string {
  return outcome === "failed" && exitCode !== null ? `failed with exit ${exitCode}` : outcome;
}

export function describeTokens({ input, cached, output }: Tokens): string {
  return `${input} tokens in (${cached} cached), ${output} out`;
}
