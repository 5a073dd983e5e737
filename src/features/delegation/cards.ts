import { decisionIndex } from "../../../projections/decisions/state.js";
import {
  type Bucket,
  calibrationOf,
  describeBucket,
  MIN_SAMPLES,
} from "../../../projections/delegation/calibration.js";
import { Response } from "../../../projections/delegation/events.js";
import {
  answerRecommendation,
  type JudgedCard,
  judgedCard,
  recommendationOn,
  verifyRecommendation,
} from "../../../projections/delegation/judgment.js";
import { type Card, cards, delegation, newestCard } from "../../../projections/delegation/state.js";
import { requireCheckName } from "../../../projections/evidence/checks.js";
import { freshReceipt } from "../../../projections/evidence/decide.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import { clip, oneLine } from "../../../projections/kernel/text.js";
import { idIn } from "../../../projections/shared/rendering.js";
import { chosenWorkflow, WORKFLOW_VIEWS } from "../../../projections/workflow/roster.js";
import { workflows } from "../../../projections/workflow/state.js";
import type { Point } from "../../engine/replay/filter.js";
import {
  fail,
  type Op,
  type OpGen,
  query,
  transact,
  withJournal,
  workspace,
} from "../../operation/context.js";
import { at, by, optionalText, text, workflow } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import type { Workspace } from "../../platform/workspace.js";
import { decisionReviewer } from "../decisions/steps.js";
import { evidenceAt } from "../evidence/evidence.js";

interface CardChoice {
  readonly card?: string | undefined;
  readonly workflow?: string | undefined;
  readonly at?: Point | undefined;
}

const choiceFields = { card: optionalText("the card's id (default: the workflow's newest)"), workflow };
const number = text("the recommendation's number");

export function cardAt({ worktree, place }: Workspace, choice: CardChoice): Op<JudgedCard> {
  return query(
    { ...WORKFLOW_VIEWS, delegation, decisionIndex },
    (states) => {
      const { card, workflow } = choice;
      const found =
        card === undefined
          ? newestCard(states.delegation, chosenWorkflow(states, { ...place, workflow })?.id ?? worktree)
          : cards.get(states.delegation, idIn(card));
      if (found !== undefined) return judgedCard(found, states.decisionIndex);
      const hint = "Serve one: cairn delegate judge";
      throw new CairnError("NOT_FOUND", `There is no card ${card ?? "here yet"}.`, hint);
    },
    choice.at,
  );
}

export function cardText({ id, task, kind, risk, recommendations }: JudgedCard): string {
  const waiting = recommendations.find(({ isInTheWay }) => isInTheWay);
  return [
    oneLine(`Card ${id} (${risk === "unknown" ? "" : `${kind} work, `}${risk} risk): ${clip(task, 200)}`),
    ...recommendations.map(({ number: place, severity, stage, answer, text: advice }) => {
      const progress = severity === "watch" && answer === null ? [] : [stage, answer?.response ?? []].flat();
      return `  ${place}. ${oneLine(`(${[severity, ...progress].join(", ")}) ${advice}`)}`;
    }),
    waiting === undefined
      ? "The work may go on."
      : `Answer first: cairn delegate respond ${waiting.number} accepted, modified, ignored or blocked`,
  ].join("\n");
}

export const card = defineOperation({
  name: "delegate card",
  description: "Show a judgment card, and how far each recommendation has got",
  example: "cairn delegate card",
  input: { ...choiceFields, at },
  cli: { positional: ["card"] },
  *run(input): OpGen<JudgedCard> {
    return yield* cardAt(yield* workspace, input);
  },
  text: cardText,
});

export const respond = defineOperation({
  name: "delegate respond",
  description: "Answer a recommendation; a plan that it changed makes it applied",
  example:
    'cairn delegate respond 1 modified --plan-before "Build" --plan-after "Build, then test the login"',
  input: {
    number,
    response: Response.annotate({ description: "accepted, modified, ignored or blocked" }),
    planBefore: optionalText("the plan as it was"),
    planAfter: optionalText("the plan as it is now"),
    reason: optionalText("why, for the record"),
    by,
    ...choiceFields,
  },
  cli: { positional: ["number", "response"] },
  *run(input): OpGen<JudgedCard> {
    const here = yield* workspace;
    const { response, planBefore = null, planAfter = null, reason = null } = input;
    const { id } = yield* cardAt(here, input);
    const reviewer = yield* decisionReviewer(input.by);
    yield* transact({ delegation, decisionIndex }, (states) => {
      const found = cards.get(states.delegation, id) as Card;
      const reply = { response, planBefore, planAfter, reason };
      return answerRecommendation(states.decisionIndex, found, input.number, reply, reviewer);
    });
    return yield* cardAt(here, { card: id });
  },
  text: cardText,
});

export const verify = defineOperation({
  name: "delegate verify",
  description: "Tie an applied recommendation to a check that has passed since",
  example: "cairn delegate verify 1 --proof test",
  input: {
    number,
    proof: optionalText("the check (default: the one that the recommendation names)"),
    ...choiceFields,
  },
  cli: { positional: ["number"] },
  *run(input): OpGen<JudgedCard> {
    const here = yield* workspace;
    const served = yield* cardAt(here, input);
    const typed = input.proof ?? recommendationOn(served, input.number).check;
    if (typed === null)
      return yield* fail("INVALID_INPUT", "The recommendation names no check.", "Add --proof CHECK.");
    const name = requireCheckName(typed);
    const receipt = freshReceipt(name, yield* evidenceAt(here, served.workflow));
    yield* transact({ delegation }, (states) =>
      verifyRecommendation(cards.get(states.delegation, served.id) as Card, input.number, name, receipt),
    );
    return yield* cardAt(here, { card: served.id });
  },
  text: cardText,
});

export const calibration = defineOperation({
  name: "delegate calibration",
  description: "Group how workflows ended by the recommendations that they had, with the size of each sample",
  example: "cairn delegate calibration",
  input: { at },
  *run(input): OpGen<{ readonly buckets: readonly Bucket[] }> {
    const all = yield* withJournal((journal) => journal.entities(delegation, cards.among, input.at));
    return yield* query(
      { workflows },
      (states) => ({ buckets: calibrationOf(all, states.workflows) }),
      input.at,
    );
  },
  text: ({ buckets }) =>
    buckets
      .filter(({ isThin }) => !isThin)
      .map(describeBucket)
      .join("\n") ||
    `No kind of recommendation has ${MIN_SAMPLES} closed workflows with it applied and ${MIN_SAMPLES} without, so there is nothing to compare.`,
});
