import { withJournal } from "../../operation/context.js";
import type { Contributor } from "../../operation/feature.js";
import { describeMishaps, recentMishaps } from "./hooks/failures.js";

export const contribute: Contributor = ({ at, isBrief }) =>
  withJournal(async ({ store }) => {
    // These are not in the log, so the brief and views of the past leave them out.
    const mishaps = isBrief || at !== undefined ? [] : recentMishaps(store.location);
    const lines = mishaps.length === 0 ? [] : [describeMishaps(mishaps)];
    return {
      topics: [{ title: "Hook failures (see cairn doctor)", lines, weight: "important" }],
      step: null,
    };
  });
