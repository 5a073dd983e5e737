import type { Originals } from "../../../platform/files.js";

/** `changed` is an entry of Cairn's that is not what `install` would write now. */
export type PieceState = "missing" | "incomplete" | "changed" | "installed";

export interface Script {
  /** Whether the existing hook must be moved to `asidePath` and called from there, since Cairn cannot add to it. */
  readonly mustMoveAside: boolean;
  readonly asidePath: string;
  /** Why Cairn's lines would not run, though they are there. */
  readonly obstacle: { readonly problem: string; readonly fix: string } | null;
}

/** Cairn's entries in one file. A file that does not exist is empty text. */
export interface Piece {
  readonly part: "hooks" | "mcp" | "sandbox" | "instructions";
  readonly path: string;
  state(text: string): PieceState;
  /** Adds what is missing, and changes nothing that is there. */
  put(text: string, originals: Originals): string;
  /** The exact inverse of `put`. */
  take(text: string, originals: Originals): string;
  /** The command that `doctor` runs to test it. Text is a line for the system's shell. */
  readonly command?: string | readonly string[];
  readonly script?: Script;
}
