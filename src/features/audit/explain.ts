import type { Weakening } from "../../../projections/evidence/events.js";
import { oneLine } from "../../../projections/kernel/text.js";
import { GateWeakened } from "../../../projections/workflow/events.js";
import { roster, workflowsAt } from "../../../projections/workflow/roster.js";
import type { OpGen } from "../../operation/context.js";
import { attempt, query, record, workspace } from "../../operation/context.js";
import { text } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import type { Recorded } from "../../operation/recorded.js";
import { withRedactions } from "../../operation/recorded.js";
import { reviewFields, reviewOf } from "./review.js";
import { subjectOf } from "./subject.js";

export interface Explained extends Recorded {
  readonly weakenings: readonly Weakening[];
}

export const explain = defineOperation({
  name: "audit explain",
  description: "Put on record why the checks ask less than the base's, so that the gate can pass",
  example: 'cairn audit explain --reason "The export feature was removed, with its tests"',
  input: { reason: text("why the tests or the checks had to change"), ...reviewFields },
  cli: { runsUntilStopped: true },
  *run(input): OpGen<Explained> {
    const here = yield* workspace;
    const subject = yield* attempt(() => subjectOf(here, input));
    const review = yield* reviewOf(here, subject, [], input.baseTests || subject.policy.baseTests === true);
    const weakenings = review.weakenings.flatMap(({ reason, actor: _, ...weakening }) =>
      reason === null ? weakening : [],
    );
    if (weakenings.length === 0) return { id: null, weakenings, redactions: 0 };
    const owner = yield* query({ roster }, (states) => workflowsAt(states.roster, here.place)[0]?.id ?? null);
    const { event, redactions } = yield* record(GateWeakened, {
      workflow: owner,
      phase: null,
      task: null,
      closing: null,
      isOnlyObjection: false,
      isRepeat: false,
      fingerprint: subject.tree.fingerprint,
      reason: input.reason,
      branch: subject.branch,
      weakenings,
    });
    return { id: event.id, weakenings, redactions };
  },
  text: (explained) =>
    withRedactions(
      explained,
      explained.weakenings.length === 0 ? "Nothing needs a reason." : "The reason is on record for:",
      ...explained.weakenings.map(({ detail }) => `  ${oneLine(detail)}`),
    ),
});
