import { delegation, terms } from "../../../projections/delegation/state.js";
import { firstFew } from "../../../projections/kernel/text.js";
import { NOTHING_TO_ADD } from "../../../projections/shared/topics.js";
import { query } from "../../operation/context.js";
import type { Contributor } from "../../operation/feature.js";

const MAX_LISTED = 12;

/** Adds the terms of the current handoff, so that its receiver finds them in the brief. */
export const contribute: Contributor = ({ focus, at }) =>
  query(
    { delegation },
    (states) => {
      const found = terms.get(states.delegation, focus.handoff ?? "");
      if (found === undefined) return NOTHING_TO_ADD;
      const { to, scope, proofs, acceptance, context } = found;
      const lines = Object.entries({
        "Change only": scope,
        "Prove it with": proofs,
        "Done when": acceptance,
        "Read first": context,
      })
        .filter(([, items]) => items.length > 0)
        .map(([label, items]) => `${label} (for ${to}): ${firstFew(items, MAX_LISTED)}`);
      return { topics: [{ title: "Terms of the handoff", lines, weight: "important" }], step: null };
    },
    at,
  );
