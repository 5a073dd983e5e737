// Who may approve. Decisions, questions and memory share this rule.
import { CairnError } from "../kernel/errors.js";
import type { RecordedEvent } from "../kernel/event.js";
import { minute } from "../kernel/text.js";
import type { Via } from "./events.js";

/** Who recorded something. `author` first wrote the text, if that was not the actor. */
export interface Authorship {
  readonly actor: string;
  readonly session: string | null;
  readonly author?: string | null;
}

export interface Reviewer {
  readonly actor: string;
  readonly session: string | undefined;
  /** The person who answered. */
  readonly by: string;
  readonly via: Via;
  /** What `cairn.json` says. */
  readonly allowsSelfApproval: boolean;
}

export interface Review {
  /** The id of the event. */
  readonly id: string;
  readonly at: string;
  /** Who recorded it. */
  readonly actor: string;
  readonly by: string;
  readonly via: Via;
  readonly reason: string | null;
}

export function reviewOf(event: RecordedEvent<string, Pick<Review, "by" | "via" | "reason">>): Review {
  const { by, via, reason } = event.data;
  return { id: event.id, at: event.at, actor: event.actor, by, via, reason };
}

export function isSelfApproval(work: Authorship, reviewer: Reviewer): boolean {
  const isOwn = [work.actor, work.author].includes(reviewer.actor) || work.session === reviewer.session;
  return isOwn && reviewer.via === "relayed" && !reviewer.allowsSelfApproval;
}

/** `command` is what a person would type, and `section` the part of `cairn.json` that can lift the rule. */
export function selfApproval(problem: string, command: string, section: string): CairnError {
  return new CairnError(
    "NOT_ALLOWED",
    problem,
    `Ask a person to run this at a terminal: ${command}\nA project can lift this rule with "allowSelfApproval" under "${section}" in cairn.json.`,
  );
}

export function reviewWithReason(review: Review | null): string | null {
  return review && [describeReview(review), review.reason ?? []].flat().join(": ");
}

export function describeReview({ by, actor, via, at }: Review): string {
  const how = { terminal: "at a terminal", elicitation: "through MCP elicitation", relayed: "relayed" }[via];
  return `by ${by}, ${how}${via === "relayed" && actor !== by ? ` by ${actor}` : ""}, ${minute(at)}`;
}
