import { NOTHING_TO_ADD } from "../../../projections/overview/topics.js";
import type { Contributor } from "../contributions.js";
import { withJournal } from "../session.js";

/** Speaks for the team and for the runtime. */
export const contribute: Contributor = (request) =>
  withJournal(async (journal) => {
    const activity = await journal.types("activity");
    const hasEdits = activity.includes("agent.tool_called");
    if (!hasEdits && !request.hasEvents("task.", "message.", "file.")) return NOTHING_TO_ADD;
    return (await import("./topics.js")).teamContribution(journal, request, hasEdits);
  });
