import { type Dispute, failingTestCommand } from "../../../projections/activity/claims.js";
import { activities, NO_ACTIVITY, worktreeKey } from "../../../projections/activity/state.js";
import { lineOf } from "../../../projections/evidence/shell-line.js";
import { receipts, receiptsAt } from "../../../projections/evidence/state.js";
import { minute } from "../../../projections/kernel/text.js";
import type { Contribution, Topic } from "../../../projections/shared/topics.js";
import { CurrentLedger, type OpGen, op, query } from "../../operation/context.js";
import type { Contributor, OverviewRequest } from "../../operation/feature.js";
import { comparableChecks } from "../evidence/settings.js";
import { describeHookFailures, recentHookFailures } from "./hooks/failures.js";

export const contribute: Contributor = op(function* (request: OverviewRequest): OpGen<Contribution> {
  const { store } = (yield* CurrentLedger).journal;
  // These are not in the log, so the brief and views of the past leave them out.
  const hookFailures = request.isBrief || request.at !== undefined ? [] : recentHookFailures(store.location);
  const lines = hookFailures.length === 0 ? [] : [describeHookFailures(hookFailures)];
  const unproven = request.hasEvents("agent.") ? yield* unprovenWork(request) : [];
  return {
    topics: [...unproven, { title: "Hook failures (see cairn doctor)", lines, weight: "important" }],
    step: null,
  };
});

function* unprovenWork({ here, focus, at, isBrief }: OverviewRequest): OpGen<Topic[]> {
  // An open workflow lists the checks that it requires.
  const checks = isBrief && !focus.isOpen ? yield* comparableChecks(here) : [];
  return yield* query(
    { activities, receipts },
    (states): Topic[] => {
      const { dispute, failing } = states.activities.get(worktreeKey(here.worktree)) ?? NO_ACTIVITY;
      const known = receiptsAt(states.receipts, here.worktree, null);
      const isSettled = ({ at: since, check }: Dispute): boolean =>
        check === null
          ? failingTestCommand(failing) === undefined
          : known.some(
              (receipt) => receipt.name === check && receipt.outcome === "passed" && receipt.at > since,
            );
      const unrun = checks.filter(
        ({ name, isRequired }) => isRequired && !known.some((receipt) => receipt.name === name),
      );
      return [
        {
          title: "Claims against the record",
          lines:
            dispute === null || isSettled(dispute)
              ? []
              : [`${dispute.agent}, ${minute(dispute.at)}: said that the tests pass, but ${dispute.record}`],
          weight: "important",
        },
        {
          title: "Required checks that have not run",
          lines: unrun.map((check) => `${check.name}: ${lineOf(check)}`),
          weight: "important",
        },
      ];
    },
    at,
  );
}
