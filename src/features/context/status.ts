import { changeId, contextIndex, unappliedChanges } from "../../../projections/context/state.js";
import { decisionIndex, questions } from "../../../projections/decisions/state.js";
import { approvalOf } from "../../../projections/shared/approvals.js";
import { query } from "../../operation/context.js";
import type { Contributor } from "../../operation/feature.js";

/** Lists only approved plans, since a pending one is already among the open questions. */
export const contribute: Contributor = ({ at }) =>
  query(
    { contextIndex, decisionIndex },
    (states) => {
      const lines = unappliedChanges(states.contextIndex)
        .filter(
          ({ question, isErased }) =>
            !isErased && approvalOf(questions.get(states.decisionIndex, question)) === "approved",
        )
        .map(({ hash, path }) => `${path}: cairn context apply ${changeId(hash)}`)
        .reverse();
      return { topics: [{ title: "Approved plans", lines, weight: "important" }], step: null };
    },
    at,
  );
