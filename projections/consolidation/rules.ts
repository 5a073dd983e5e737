// The rules that find candidates in what has been recorded. They quote their sources, and invent nothing.
import { HandoffRecorded } from "../handoff/events.js";
import type { EventOf } from "../kernel/event.js";
import { clip } from "../kernel/text.js";
import type { MemoryProposal } from "../memory/decide.js";
import type { MemoryKind, Origin } from "../memory/events.js";
import { REASON } from "../recall/marks.js";
import { termsOf } from "../shared/terms.js";
import { PhaseCommitted, WorkflowFinished } from "../workflow/events.js";

/** A candidate before its files have been looked at. */
export type Candidate = Pick<
  MemoryProposal,
  "text" | "kind" | "origin" | "sources" | "author" | "workflow" | "files"
>;

export const RULE_SOURCES = [PhaseCommitted, WorkflowFinished, HandoffRecorded] as const;

const WARNING =
  /\b(?:must|never|always|do not|don['’]t|cannot|can['’]t|only works?|requires?|beware|careful|gotcha|turns out|fails? (?:if|when|unless|without)|breaks? (?:if|when))\b/i;
const TRAILER = /^[A-Za-z]+(?:-[A-Za-z]+)+: .*$/gm;
const MAX_TEXT_LENGTH = 600;
const MIN_TERMS = 3;
/** A change that touches more files than this is about none of them in particular. */
const MAX_FILES = 8;

/** A commit's message without its trailers, if it gives a reason. */
export function reasonedMessage(message: string): string | null {
  const text = message.replace(TRAILER, "").trim();
  return REASON.test(text) ? clip(text, 2 * MAX_TEXT_LENGTH) : null;
}

export function candidatesIn(event: EventOf<(typeof RULE_SOURCES)[number]>): Candidate[] {
  if (event.erased) return [];
  const candidates: Candidate[] = [];
  const add = (
    origin: Origin,
    kind: MemoryKind,
    files: readonly string[],
    texts: readonly string[],
  ): void => {
    for (const text of texts)
      candidates.push({
        text: clip(text.replace(/\s+/g, " ").trim(), MAX_TEXT_LENGTH),
        kind,
        origin,
        sources: [event.id],
        author: event.actor,
        workflow: "workflow" in event.data ? event.data.workflow : null,
        files: files.length > MAX_FILES ? [] : files,
      });
  };
  if (event.type === "handoff.recorded") {
    const { summary, risks, files } = event.data;
    const sentences = summary.split(/(?<=[.!?])\s+|(?<=。)|\n+/);
    const reasons = sentences.filter((text) => REASON.test(text) && !WARNING.test(text));
    add("handoff", "gotcha", files, [...sentences.filter((text) => WARNING.test(text)), ...risks]);
    add("handoff", "fact", files, reasons);
  } else {
    const { summary, why, risks, changed } = event.data;
    const said = why === null ? summary : `${summary.replace(/\.$/, "")}. Why: ${why}`;
    // A summary with no reason only says what changed, and recall finds that.
    if (REASON.test(said)) add("phase", "fact", changed.paths, [said]);
    add("phase", "gotcha", changed.paths, risks);
  }
  return candidates.filter(({ text }) => termsOf(text).length >= MIN_TERMS);
}
