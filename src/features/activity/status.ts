import { handoverIn } from "../../../projections/activity/handover.js";
import { activityTopics } from "../../../projections/activity/sessions.js";
import { activities } from "../../../projections/activity/state.js";
import { query } from "../../operation/context.js";
import type { Contributor } from "../../operation/feature.js";

export const contribute: Contributor = ({ here: { worktree }, focus, at, isBrief }) =>
  query(
    { activities },
    ({ activities: rows }) => {
      const { handoffAt } = focus;
      const { topics, step } = handoverIn(rows, { worktree, handoffAt, hasWorkflow: focus.isOpen, isBrief });
      return { topics: [...topics, ...activityTopics(rows, worktree, isBrief)], step };
    },
    at,
  );
