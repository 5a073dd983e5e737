import { counted } from "../../projections/kernel/text.js";
import type { Appended } from "../engine/replay/commits.js";

/** The result of every write. */
export interface Recorded {
  /** The event's id. Null if the request was already met, so that nothing was written. */
  readonly id: string | null;
  /** How many secrets and home paths were removed from its text. */
  readonly redactions: number;
}

export function recorded({ events, redactions }: Appended): Recorded {
  return { id: events[0]?.id ?? null, redactions };
}

/** Joins lines of output, after a line about any redactions. */
export function withRedactions({ redactions }: Recorded, ...lines: readonly string[]): string {
  const notice =
    redactions === 0
      ? []
      : [`Redacted ${counted(redactions, "secret or home path", "secrets or home paths")}.`];
  return [...notice, ...lines].join("\n");
}
