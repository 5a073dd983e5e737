import type { Contribution } from "../../../projections/shared/topics.js";
import { withJournal } from "../../operation/context.js";
import type { Contributor } from "../overview/contributions.js";
import { describeMishaps, recentMishaps } from "./hooks/failures.js";

export const contribute: Contributor = (request) =>
  withJournal(async (journal): Promise<Contribution> => {
    const hasActivity = (await journal.store.chains(["activity"])).length > 0;
    const topics = hasActivity
      ? await (await import("../activity/sessions.js")).topicsOf(journal, request)
      : [];
    // These are not in the log, so the brief and views of the past leave them out.
    const mishaps = request.isBrief || request.at !== undefined ? [] : recentMishaps(journal.store.location);
    const lines = mishaps.length === 0 ? [] : [describeMishaps(mishaps)];
    return {
      topics: [...topics, { title: "Hook failures (see cairn doctor)", lines, weight: "important" }],
      step: null,
    };
  });
