import { NOTHING_TO_ADD } from "../../../projections/shared/topics.js";
import { withJournal } from "../../operation/context.js";
import type { Contributor } from "../overview/contributions.js";

/** Speaks for the team and for the runtime. */
export const contribute: Contributor = (request) =>
  withJournal(async (journal) => {
    const activity = await journal.types("activity");
    const hasEdits = activity.includes("agent.tool_called");
    const team =
      hasEdits || request.hasEvents("task.", "message.", "file.")
        ? await (await import("./topics.js")).teamContribution(journal, request, hasEdits)
        : NOTHING_TO_ADD;
    const runtime = activity.includes("session.opened")
      ? await (await import("../runtime/topics.js")).runtimeContribution(journal, request)
      : NOTHING_TO_ADD;
    return { topics: [...team.topics, ...runtime.topics], step: team.step };
  });
