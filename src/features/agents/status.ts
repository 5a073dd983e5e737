import { withJournal } from "../../operation/context.js";
import type { Contributor } from "../../operation/feature.js";
import { describeHookFailures, recentHookFailures } from "./hooks/failures.js";

export const contribute: Contributor = ({ at, isBrief }) =>
  withJournal(async ({ store }) => {
    // These are not in the log, so the brief and views of the past leave them out.
    const hookFailures = isBrief || at !== undefined ? [] : recentHookFailures(store.location);
    const lines = hookFailures.length === 0 ? [] : [describeHookFailures(hookFailures)];
    return {
      topics: [{ title: "Hook failures (see cairn doctor)", lines, weight: "important" }],
      step: null,
    };
  });
