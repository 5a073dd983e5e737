import * as Effect from "effect/Effect";
import { QuestionAsked, QuestionResolved, QuestionWithdrawn } from "../../../projections/decisions/events.js";
import {
  askQuestion,
  type QuestionRequest,
  questionNamed,
  requireOpen,
  resolveQuestion,
  withdrawQuestion,
} from "../../../projections/decisions/questions.js";
import type { Reviewer } from "../../../projections/decisions/review.js";
import { decisionIndex, type Question } from "../../../projections/decisions/state.js";
import { questionText, resolveCommand } from "../../../projections/decisions/views.js";
import { withPhaseId } from "../../../projections/workflow/keys.js";
import { workflows } from "../../../projections/workflow/state.js";
import type { Appended } from "../../engine/replay/commits.js";
import { expiryOf, timeAt } from "../../operation/clock.js";
import {
  attempt,
  CurrentCall,
  fail,
  type Op,
  type OpGen,
  op,
  query,
  redactor,
  transact,
  workspace,
} from "../../operation/context.js";
import {
  by,
  files,
  flag,
  list,
  optionalText,
  seconds,
  text,
  time,
  workflow,
} from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { type Recorded, recorded, withRedactions } from "../../operation/recorded.js";
import { type Causes, pollUntil } from "../../operation/waiting.js";
import { workflowAndPhase } from "../workflow/owner.js";
import { decisionReviewer, declined, elicited } from "./steps.js";

export interface Asked extends Recorded {
  /** The question's id, also when it had been asked already. */
  readonly id: string;
  readonly question: Question;
  readonly isDuplicate: boolean;
}

export interface ResolvedQuestion extends Recorded {
  readonly question: Question;
  /** The decision that was proposed because the same answer kept being given. */
  readonly proposed: string | null;
}

const id = text("the question's id");
const cli = { positional: ["id"] };
const ENDINGS = [QuestionResolved.type, QuestionWithdrawn.type, QuestionAsked.type];

function lookUp(name: string): Op<Question> {
  return query({ decisionIndex, workflows }, (states) =>
    withPhaseId(states.workflows, questionNamed(states.decisionIndex, name, timeAt())),
  );
}

function resolved(written: Appended, name: string): Op<ResolvedQuestion> {
  const proposed = written.events[1]?.id ?? null;
  return Effect.map(lookUp(name), (question) => ({ ...recorded(written), question, proposed }));
}

function answer(
  name: string,
  reply: { answer: string; reason: string | null },
  reviewer: Reviewer,
): Op<ResolvedQuestion> {
  const writing = transact({ decisionIndex }, (states, { now }) =>
    resolveQuestion(states.decisionIndex, questionNamed(states.decisionIndex, name, now), reply, reviewer),
  );
  return Effect.flatMap(writing, (written) => resolved(written, name));
}

/** Puts a question to the person behind an MCP client. Null if there is none, or they decline. */
function* answerInPerson(question: Question): OpGen<ResolvedQuestion | null> {
  const { elicit } = yield* CurrentCall;
  const reply = elicit && (yield* attempt(() => elicit(questionText(question), question.options)));
  if (!reply?.trim()) return null;
  const reviewer = elicited(yield* decisionReviewer(undefined));
  return yield* answer(question.id, { answer: reply, reason: null }, reviewer);
}

/** The question, after the person behind an MCP client has had the chance to answer it. */
export const offerInPerson = op(function* (name: string): OpGen<Question> {
  const asked = yield* lookUp(name);
  return (asked.status === "open" ? (yield* answerInPerson(asked))?.question : null) ?? asked;
});

/** Records a question unless it is open already. `request` must be redacted. */
export const put = op(function* (request: QuestionRequest, key?: string): OpGen<Asked> {
  const written = yield* transact({ decisionIndex }, (states, moment) =>
    askQuestion(states.decisionIndex, request, moment, key),
  );
  const question = yield* offerInPerson(written.events[0]?.id ?? written.result);
  const isDuplicate = written.events.length === written.duplicates;
  return { ...recorded(written), id: question.id, question, isDuplicate };
});

export const ask = defineOperation({
  name: "decision ask",
  description: "Ask a person a question, which only an answer resolves",
  example: 'cairn decision ask "Drop the old table?" --option yes --option no --recommend no --blocking',
  mcp: true,
  input: {
    question: text("the question"),
    options: list("a possible answer"),
    recommend: optionalText("the answer that you would give"),
    evidence: list("something that the person should know"),
    blocking: flag("keep the phase from closing until it is answered"),
    expires: time("when it can no longer be answered, such as 2h"),
    files,
    commands: list("a command that it concerns"),
    phase: optionalText("the phase that it belongs to (default: the current one)"),
    key: optionalText("asking again under this key gives the same question, answered or not"),
    workflow,
  },
  cli: { positional: ["question"] },
  *run(input): OpGen<Asked> {
    const here = yield* workspace;
    const { question, options = [], evidence = [], recommend = null, files = [], commands = [] } = input;
    const redacting = yield* redactor;
    const paths = files.map((path) => here.pathInTree(path));
    const request = {
      ...(yield* workflowAndPhase(here, input)),
      ...redacting.value({ question, options, evidence, recommendation: recommend, files: paths, commands }),
      isBlocking: input.blocking ?? false,
      expiresAt: input.expires === undefined ? null : expiryOf(input.expires),
      policies: [],
    };
    const asked = yield* put(request, input.key);
    return { ...asked, redactions: asked.redactions + redacting.count };
  },
  text: (asked) =>
    withRedactions(
      asked,
      ...(asked.isDuplicate && asked.question.status === "open" ? ["It has been asked already."] : []),
      questionText(asked.question),
      ...(asked.question.status === "open" ? [`A person can answer it: ${resolveCommand(asked)}`] : []),
    ),
});

function resolvedText(done: ResolvedQuestion): string {
  const proposal = `The same answer keeps coming, so it is proposed for review: cairn decision show ${done.proposed}`;
  return withRedactions(done, questionText(done.question), ...(done.proposed === null ? [] : [proposal]));
}

export const resolve = defineOperation({
  name: "decision resolve",
  description: "Answer a question",
  example: 'cairn decision resolve ID --answer no --reason "The reports still read it"',
  input: {
    id,
    answer: optionalText("an option, its number, or free text if it has none"),
    reason: optionalText("why, for the record"),
    by,
  },
  cli: { positional: ["id", "answer"] },
  *run(input): OpGen<ResolvedQuestion> {
    const question = yield* lookUp(input.id);
    if ((yield* CurrentCall).elicit !== undefined) {
      requireOpen(question);
      return (yield* answerInPerson(question)) ?? (yield* Effect.fail(declined()));
    }
    if (input.answer === undefined)
      return yield* fail("INVALID_INPUT", "There is no answer.", `Run: ${resolveCommand(question)}`);
    const reply = { answer: (yield* redactor).text(input.answer), reason: input.reason ?? null };
    return yield* answer(input.id, reply, yield* decisionReviewer(input.by));
  },
  text: resolvedText,
});

export const withdraw = defineOperation({
  name: "decision withdraw",
  description: "Take back a question that needs no answer any more",
  example: 'cairn decision withdraw ID --reason "The table is gone"',
  mcp: true,
  input: { id, reason: text("why, for the record"), by },
  cli,
  *run(input): OpGen<ResolvedQuestion> {
    yield* lookUp(input.id);
    const reviewer = yield* decisionReviewer(input.by);
    const written = yield* transact({ decisionIndex }, (states, { now }) =>
      withdrawQuestion(questionNamed(states.decisionIndex, input.id, now), input.reason, reviewer),
    );
    return yield* resolved(written, input.id);
  },
  text: resolvedText,
});

/** A question is answered or withdrawn by its id, renewed by another, or expires. */
function endsOf({ id: question, expiresAt }: Question): Causes {
  return {
    events: [{ where: { question } }, { where: { renews: question } }].map((filter) => ({
      ...filter,
      types: ENDINGS,
      log: "work",
    })),
    ...(expiresAt !== null && { changesAt: () => Date.parse(expiresAt) }),
  };
}

export const wait = defineOperation({
  name: "decision wait",
  description: "Wait until a question is answered, withdrawn or expired",
  example: "cairn decision wait ID --timeout 600",
  mcp: true,
  input: { id, timeout: seconds("give up after this many seconds") },
  cli,
  *run(input): OpGen<Question> {
    const isOver = ({ status }: Question): boolean => status !== "open";
    const question = yield* pollUntil(
      lookUp(input.id),
      isOver,
      input.timeout ?? Number.POSITIVE_INFINITY,
      endsOf,
    );
    if (isOver(question)) return question;
    const hint = `It stays open. Ask a person to run: ${resolveCommand(question)}`;
    return yield* fail("TIMED_OUT", `Question ${question.id} has no answer yet.`, hint);
  },
  text: questionText,
  exitStatus: ({ status }) => (status === "answered" ? 0 : 1),
});
