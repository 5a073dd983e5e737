import { decisionNamed } from "../../../projections/decisions/decide.js";
import {
  asOf,
  type Decision,
  decisionIndex,
  decisions,
  liveDecisions,
  type Question,
  questions,
  unanswered,
} from "../../../projections/decisions/state.js";
import {
  decisionText,
  describeDecision,
  describeQuestion,
  questionText,
} from "../../../projections/decisions/views.js";
import { oneLine } from "../../../projections/kernel/text.js";
import { type DoubtedDecision, withDoubts } from "../../../projections/memory/trust.js";
import { describeDoubt } from "../../../projections/memory/views.js";
import { idIn } from "../../../projections/shared/rendering.js";
import { withPhaseId } from "../../../projections/workflow/keys.js";
import { workflows } from "../../../projections/workflow/state.js";
import { timeAt } from "../../operation/clock.js";
import { type OpGen, query, withJournal } from "../../operation/context.js";
import { at, flag, text } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { consult } from "../memory/knowledge.js";

export interface DecisionList {
  /** Oldest first, as are the questions. */
  readonly decisions: readonly DoubtedDecision[];
  readonly questions: readonly Question[];
}

function flags({ doubts }: DoubtedDecision): string[] {
  return doubts.map((doubt) => `  Stale: ${oneLine(describeDoubt(doubt))}`);
}

export const list = defineOperation({
  name: "decision list",
  description: "List the standing decisions and the unanswered questions",
  example: "cairn decision list --all",
  mcp: true,
  isReadOnly: true,
  input: { all: flag("also those that are superseded, rejected, answered or withdrawn"), at },
  *run({ all, at }): OpGen<DecisionList> {
    const now = timeAt(at);
    const split = (rows: ReadonlyMap<string, unknown>): [Decision[], Question[]] => [
      decisions.among(rows),
      questions.among(rows),
    ];
    const every = all ? yield* withJournal((journal) => journal.entities(decisionIndex, split, at)) : null;
    return yield* consult((knowledge) => {
      const index = knowledge.decisionIndex;
      const [decided, asked] = every ?? [liveDecisions(index), unanswered(index)];
      return {
        decisions: decided.map((decision) => withDoubts(knowledge, decision)),
        questions: asked.map((question) => asOf(question, now)),
      };
    }, at);
  },
  text: (found) =>
    [
      ...found.decisions.flatMap((decision) => [
        oneLine(`Decision ${describeDecision(decision)}`),
        ...flags(decision),
      ]),
      ...found.questions.map((question) => oneLine(`Question ${describeQuestion(question)}`)),
    ].join("\n") || "There is no decision and no question.",
});

export const show = defineOperation({
  name: "decision show",
  description: "Show a decision or a question in full",
  example: "cairn decision show ID",
  mcp: true,
  isReadOnly: true,
  input: { id: text("its id"), at },
  cli: { positional: ["id"] },
  *run({ id, at }): OpGen<DoubtedDecision | Question> {
    const found = yield* consult((knowledge) => {
      const question = questions.get(knowledge.decisionIndex, idIn(id));
      return question === undefined
        ? withDoubts(knowledge, decisionNamed(knowledge.decisionIndex, id))
        : asOf(question, timeAt(at));
    }, at);
    return yield* query({ workflows }, (states) => withPhaseId(states.workflows, found), at);
  },
  text: (found) =>
    "question" in found ? questionText(found) : [decisionText(found), ...flags(found)].join("\n"),
});
