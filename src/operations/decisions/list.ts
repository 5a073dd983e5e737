import { decisionNamed } from "../../../projections/decisions/decide.js";
import {
  asOf,
  type Decision,
  decisions,
  docket,
  isLive,
  type Question,
  questions,
} from "../../../projections/decisions/state.js";
import {
  decisionText,
  describeDecision,
  describeQuestion,
  idIn,
  questionText,
} from "../../../projections/decisions/views.js";
import { oneLine } from "../../../projections/kernel/text.js";
import { at, flag, text } from "../fields.js";
import { defineOperation } from "../operation.js";
import { query, type Steps, withJournal } from "../session.js";
import { timeAt } from "./steps.js";

export interface Docket {
  /** Oldest first, as are the questions. */
  readonly decisions: readonly Decision[];
  readonly questions: readonly Question[];
}

export const list = defineOperation({
  name: "decision list",
  description: "List the standing decisions and the unanswered questions",
  example: "cairn decision list --all",
  input: { all: flag("also those that are superseded, rejected, answered or withdrawn"), at },
  *run({ all, at }): Steps<Docket> {
    const now = timeAt(at);
    const pick = (rows: ReadonlyMap<string, unknown>): Docket => ({
      decisions: decisions.among(rows).filter((decision) => all || isLive(decision)),
      questions: questions
        .among(rows)
        .filter(({ status }) => all || status === "open")
        .map((question) => asOf(question, now)),
    });
    return yield* withJournal((journal) =>
      journal.entities(docket, (rows) => structuredClone(pick(rows)), at),
    );
  },
  text: (found) =>
    [
      ...found.decisions.map((decision) => `Decision ${describeDecision(decision)}`),
      ...found.questions.map((question) => `Question ${describeQuestion(question)}`),
    ]
      .map(oneLine)
      .join("\n") || "There is no decision and no question.",
});

export const show = defineOperation({
  name: "decision show",
  description: "Show a decision or a question in full",
  example: "cairn decision show ID",
  input: { id: text("its id"), at },
  cli: { positional: ["id"] },
  *run({ id, at }): Steps<Decision | Question> {
    return yield* query(
      { docket },
      (states) => {
        const question = questions.get(states.docket, idIn(id));
        return question === undefined ? decisionNamed(states.docket, id) : asOf(question, timeAt(at));
      },
      at,
    );
  },
  text: (found) => ("question" in found ? questionText(found) : decisionText(found)),
});
