import { activityTopics } from "../../../projections/activity/sessions.js";
import { activities } from "../../../projections/activity/state.js";
import { query } from "../../operation/context.js";
import type { Contributor } from "../../operation/feature.js";

export const contribute: Contributor = ({ here, at, isBrief }) =>
  query(
    { activities },
    (states) => ({ topics: activityTopics(states.activities, here.worktree, isBrief), step: null }),
    at,
  );
