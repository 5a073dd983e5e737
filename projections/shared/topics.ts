// What a feature adds to `status` and the brief. It is plain text, which they escape before showing.
import type { Subject } from "./postings.js";

export interface Topic {
  /** A plural noun phrase, such as "Open questions". */
  readonly title: string;
  /** The most important first. */
  readonly lines: readonly string[];
  /** Essential lines are kept whatever the budget, so there must be few. Background is not in `status`. */
  readonly weight: "essential" | "important" | "background";
}

export interface Contribution {
  readonly topics: readonly Topic[];
  /** A blocking step is shown first. Any other is shown once the phase has started and no check fails. */
  readonly step: (NextStep & { readonly isBlocking: boolean }) | null;
}

export const NOTHING_TO_ADD: Contribution = { topics: [], step: null };

export interface NextStep {
  readonly sentence: string;
  readonly command: string | null;
}

/** The work that `status` or a brief is about, by id. */
export interface Focus {
  readonly workflow: string | null;
  readonly isOpen: boolean;
  readonly phase: string | null;
  readonly handoff: string | null;
  /** When that handoff was made. With none it is empty, which sorts before every time. */
  readonly handoffAt: string;
  readonly subject: Subject;
}
