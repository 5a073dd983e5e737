import type { RecordedEvent } from "../../../projections/kernel/event.js";
import type { JsonRecord } from "../../../projections/kernel/json.js";
import { approvalSubject } from "../../../projections/shared/approvals.js";

/**
 * Picks, from events in order, what a session stored outside its own stream: the adapters' conversations of the same
 * name, and its steps' approvals. A question holds the session's name as `redacted`.
 */
export function storedFor(session: string, redacted: string): (event: RecordedEvent) => boolean {
  const questions = new Set<unknown>();
  return ({ id, type, key, data }) => {
    const { thread, conversation, question, evidence } = data as JsonRecord;
    if (type.startsWith("thread.")) return thread === session;
    if (type === "history.changed") return conversation === session;
    if (key?.startsWith("question:step:") && String(evidence).endsWith(approvalSubject(redacted)))
      questions.add(id);
    return questions.has(id) || questions.has(question);
  };
}
