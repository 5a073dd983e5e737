// Deciders for the questions that are put to a person.

import type { Decided, Moment } from "../kernel/decision.js";
import { CairnError } from "../kernel/errors.js";
import { type Draft, draft, type EventOf } from "../kernel/event.js";
import { clip, shellWords } from "../kernel/text.js";
import { APPROVE } from "../shared/approvals.js";
import { patternFor } from "../shared/paths.js";
import { idIn } from "../shared/rendering.js";
import type { Index } from "../shared/rows.js";
import { signatureOf } from "../shared/terms.js";
import { DecisionRecorded, QuestionAsked, QuestionResolved, QuestionWithdrawn } from "./events.js";
import { isSelfApproval, type Reviewer, selfApproval } from "./review.js";
import { asOf, decisions, type Question, questions, timesAsked } from "./state.js";

export type QuestionRequest = Omit<EventOf<typeof QuestionAsked>["data"], "renews">;

const ANSWERS_FOR_A_POLICY = 3;
const YES = /^(?:y|yes|ok|allow(?:ed)?|approved?|accept(?:ed)?)$/;
const NO = /^(?:no?|never|deny|denied|block(?:ed)?|reject(?:ed)?|refused?)$/;

export function questionNamed(index: Index, id: string, now: string): Question {
  const question = questions.get(index, idIn(id));
  if (question !== undefined) return asOf(question, now);
  const hint =
    decisions.get(index, idIn(id)) === undefined
      ? "List them: cairn decision list"
      : `It is a decision. Approve it: cairn decision approve ${id}`;
  throw new CairnError("NOT_FOUND", `There is no question ${id}.`, hint);
}

/** An unanswered duplicate of this question in the same workflow, and phase if it blocks. */
function sameQuestion(index: Index, request: QuestionRequest, now: string): Question | undefined {
  const same = timesAsked(index, request).findLast(
    ({ status, workflow, phase, isBlocking }) =>
      status === "open" &&
      workflow === request.workflow &&
      isBlocking === request.isBlocking &&
      (!isBlocking || phase === request.phase),
  );
  return same && asOf(same, now);
}

/** The result is the question's id. A key that was used before gives that question, in any status. */
export function askQuestion(
  index: Index,
  request: QuestionRequest,
  { now, idAt }: Moment,
  key?: string,
): Decided<string> {
  const { options, recommendation: recommended } = request;
  const recommendation = recommended && optionNamed(options, recommended, "recommendation");
  const earlier = key === undefined ? sameQuestion(index, request, now) : undefined;
  if (earlier?.status === "open") return { events: [], result: earlier.id };
  const asked = draft(
    QuestionAsked,
    { ...request, recommendation, renews: earlier?.id ?? null },
    { key: key && `question:${key}` },
  );
  return { events: [{ ...asked, yieldsToFirst: true }], result: idAt(0) };
}

/** An option by its text, in any case, or by its number. With no options, any text will do. */
function optionNamed(options: readonly string[], typed: string, subject: string): string {
  if (options.length === 0) return typed;
  const byNumber = /^\d+$/.test(typed) ? options[Number(typed) - 1] : undefined;
  const option =
    options.find((text) => text === typed) ??
    options.find((text) => signatureOf(text) === signatureOf(typed)) ??
    byNumber;
  if (option !== undefined) return option;
  const hint = `Choose one of: ${options.map((text) => `"${text}"`).join(", ")}.`;
  throw new CairnError("INVALID_INPUT", `The ${subject} "${typed}" is not among the options.`, hint);
}

export function requireOpen({ id, status, answer }: Question): void {
  if (status === "open") return;
  const state = status === "answered" ? `already answered: ${answer}` : `${status}.`;
  throw new CairnError(
    "INVALID_TRANSITION",
    `Question ${id} is ${state}`,
    "Ask it again: cairn decision ask",
  );
}

export function resolveQuestion(
  index: Index,
  question: Question,
  reply: { readonly answer: string; readonly reason: string | null },
  reviewer: Reviewer,
): Draft[] {
  const answer = optionNamed(question.options, reply.answer, "answer");
  if (question.answer === answer) return [];
  requireOpen(question);
  const { actor, by, via } = reviewer;
  if (isSelfApproval(question, reviewer)) {
    const command = `cairn decision resolve ${question.id} --answer ${shellWords([answer])}`;
    throw selfApproval(`${actor} cannot answer its own question.`, command, "decisions");
  }
  const resolved = draft(QuestionResolved, { question: question.id, answer, by, via, reason: reply.reason });
  return [resolved, ...policyFromHabit(index, question, answer)];
}

/** The third identical answer in a row proposes a decision, which needs review like any other. */
function policyFromHabit(index: Index, question: Question, answer: string): Draft[] {
  const earlier = timesAsked(index, question).filter(({ status }) => status === "answered");
  const said = signatureOf(answer);
  const run = earlier.slice(earlier.findLastIndex((other) => signatureOf(other.answer ?? "") !== said) + 1);
  if (run.length + 1 !== ANSWERS_FOR_A_POLICY || question.isErased) return [];
  const { files, commands } = question;
  const verdict = YES.test(said) ? "allow" : NO.test(said) ? "block" : null;
  const effect = files.length + commands.length === 0 ? null : verdict;
  const data = {
    workflow: question.workflow,
    phase: null,
    supersedes: null,
    effect,
    isApproved: false,
    sources: [...run.flatMap(({ id, resolution }) => [id, resolution?.id ?? []].flat()), question.id],
    author: question.actor,
    title: `Always answer "${clip(answer, 100)}" to: ${question.question}`,
    reason: `It was the answer ${ANSWERS_FOR_A_POLICY} times in a row.`,
    alternatives: [],
    constraints: [],
    files,
    paths: effect === null ? [] : files.map(patternFor),
    commands: effect === null ? [] : commands,
  } as const;
  return [draft(DecisionRecorded, data, { actor: "cairn" })];
}

export function withdrawQuestion(question: Question, reason: string, reviewer: Reviewer): Draft[] {
  const { id, status, isBlocking } = question;
  if (status === "withdrawn") return [];
  if (status === "answered") requireOpen(question);
  // Withdrawing it would open the gate, as an answer does.
  if (isBlocking && isSelfApproval(question, reviewer)) {
    const command = `cairn decision withdraw ${id} --reason "…"`;
    throw selfApproval(`${reviewer.actor} cannot withdraw its own blocking question.`, command, "decisions");
  }
  return [draft(QuestionWithdrawn, { question: id, by: reviewer.by, via: reviewer.via, reason })];
}

export function askingApproval(question: string, evidence: readonly string[]): QuestionRequest {
  return {
    question,
    options: [APPROVE, "deny"],
    evidence,
    recommendation: null,
    files: [],
    commands: [],
    workflow: null,
    phase: null,
    isBlocking: false,
    expiresAt: null,
    policies: [],
  };
}

/** Always a new question, so that an earlier one with other evidence is never reused. */
export function askApproval(question: string, evidence: readonly string[]): Draft {
  return draft(QuestionAsked, { ...askingApproval(question, evidence), renews: null });
}
