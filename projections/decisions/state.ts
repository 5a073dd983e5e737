import type { EventOf, RecordedEvent } from "../kernel/event.js";
import type { Projection } from "../kernel/projection.js";
import { addPostings, EVERYTHING, postedUnder, postingKeys, removePostings } from "../shared/postings.js";
import { defineIndex } from "../shared/projections.js";
import { type Index, type IndexRows, rowKind } from "../shared/rows.js";
import { signatureOf } from "../shared/terms.js";
import {
  DECISION_EVENTS,
  type DecisionRecorded,
  type DecisionReviewed,
  type PolicyEffect,
  type QuestionAsked,
  type QuestionResolved,
  type QuestionWithdrawn,
} from "./events.js";
import { type Authorship, type Review, reviewOf } from "./review.js";

export interface Policy {
  readonly effect: PolicyEffect;
  /** Patterns, as in `.gitignore`. */
  readonly paths: readonly string[];
  readonly commands: readonly string[];
}

export interface Authored extends Authorship {
  /** The id of the event that recorded it. */
  readonly id: string;
  readonly at: string;
  readonly isErased: boolean;
}

type Recording = EventOf<typeof DecisionRecorded>["data"];

export type Decision = Authored &
  Omit<Recording, keyof Policy | "isApproved"> & {
    readonly status: "unreviewed" | "approved" | "rejected" | "superseded";
    /** In force only while the decision is approved. */
    readonly policy: Policy | null;
    readonly review: Review | null;
    readonly supersededBy: string | null;
  };

export type Question = Authored &
  EventOf<typeof QuestionAsked>["data"] & {
    /** The log never holds `expired`: see `asOf`. */
    readonly status: "open" | "expired" | "answered" | "withdrawn";
    readonly answer: string | null;
    readonly resolution: Review | null;
  };

/** An answer that came second, from a clone that had not yet seen the first. */
export interface LostAnswer {
  readonly question: string;
  readonly answer: string;
  readonly at: string;
}

export const decisions = rowKind<Decision>("decision");
export const questions = rowKind<Question>("question");
/** All policies in force share one row, since a hook reads them before every tool call. */
const policies = rowKind<readonly Decision[]>("policies");

/** By actor, newest first. */
export const lostAnswers = rowKind<readonly LostAnswer[]>("lost");

const OPEN = "open";
const MAX_LOST_ANSWERS = 10;

/** Decisions and questions by id, and the posting lists that find them. */
export const decisionIndex: Projection<unknown, "keyed"> = defineIndex({
  name: "cairn.index.docket",
  entities: [decisions, questions],
  events: DECISION_EVENTS,
  apply: (rows, event) => {
    if (event.type === "decision.recorded") record(rows, event);
    else if (event.type === "decision.reviewed") review(rows, event);
    else if (event.type === "decision.asked") ask(rows, event);
    else close(rows, event);
  },
});

export function authoredOf({ id, at, actor, session, erased }: RecordedEvent): Authored {
  return { id, at, actor, session: session ?? null, isErased: erased === true };
}

export function isLive({ status }: Decision): boolean {
  return status === "approved" || status === "unreviewed";
}

function record(rows: IndexRows, event: EventOf<typeof DecisionRecorded>): void {
  const { effect, paths, commands, isApproved, ...rest } = event.data;
  const { id, at, actor } = event;
  store(rows, {
    ...authoredOf(event),
    ...rest,
    status: isApproved ? "approved" : "unreviewed",
    policy: effect && { effect, paths, commands },
    review: isApproved ? { id, at, actor, by: actor, via: "terminal", reason: null } : null,
    supersededBy: null,
  });
  addPostings(rows, id, [`recorded in ${rest.workflow}`]);
}

function review(rows: IndexRows, event: EventOf<typeof DecisionReviewed>): void {
  const decision = decisions.get(rows, event.data.decision);
  const { verdict: status } = event.data;
  if (decision === undefined || !isLive(decision) || decision.status === status) return;
  store(rows, { ...decision, status, review: reviewOf(event) });
}

function put(rows: IndexRows, decision: Decision): void {
  const { id, title, reason, files, workflow } = decision;
  const before = decisions.get(rows, id);
  const wasLive = before !== undefined && isLive(before);
  if (isLive(decision) !== wasLive)
    (wasLive ? removePostings : addPostings)(
      rows,
      id,
      postingKeys({ text: `${title} ${reason}`, files, workflow }),
    );
  decisions.set(rows, id, decision);
  if (decision.policy === null) return;
  const others = policiesInForce(rows).filter((other) => other.id !== id);
  policies.set(rows, "", decision.status === "approved" ? [...others, decision] : others);
}

/** Only an approved decision can supersede an approved one, so an agent cannot remove a block that way. */
function store(rows: IndexRows, decision: Decision): void {
  put(rows, decision);
  if (!isLive(decision)) return;
  // Unreviewed decisions may lie between this one and the approved one, so all predecessors are followed.
  for (let older = predecessor(rows, decision); older; older = predecessor(rows, older)) {
    const isReplaced =
      older.status === "unreviewed" || (older.status === "approved" && decision.review !== null);
    if (isReplaced) put(rows, { ...older, status: "superseded", supersededBy: decision.id });
    if (older.review !== null) return;
  }
}

export function predecessor(index: Index, { id, supersedes }: Decision): Decision | undefined {
  return supersedes !== null && supersedes < id ? decisions.get(index, supersedes) : undefined;
}

export type Asking = Pick<Question, "question" | "options" | "files" | "commands">;

function askedKey({ question, options, files, commands }: Asking): string {
  const sets = [options.map(signatureOf), files, commands].map((list) => list.toSorted());
  return `asked ${JSON.stringify([signatureOf(question), ...sets])}`;
}

function ask(rows: IndexRows, event: EventOf<typeof QuestionAsked>): void {
  const { id, data } = event;
  questions.set(rows, id, { ...authoredOf(event), ...data, status: "open", answer: null, resolution: null });
  addPostings(rows, id, [OPEN, askedKey(data), `asked in ${data.workflow}`]);
  const renewed = questions.get(rows, data.renews ?? "");
  if (renewed?.status !== "open" || renewed.id === id) return;
  questions.set(rows, renewed.id, { ...renewed, status: "withdrawn" });
  removePostings(rows, renewed.id, [OPEN]);
}

function close(rows: IndexRows, event: EventOf<typeof QuestionResolved | typeof QuestionWithdrawn>): void {
  const question = questions.get(rows, event.data.question);
  if (question === undefined) return;
  const answer = event.type === "decision.resolved" ? event.data.answer : null;
  if (question.status !== "open") {
    if (answer === null) return;
    const earlier = lostAnswers.get(rows, event.actor)?.slice(0, MAX_LOST_ANSWERS - 1) ?? [];
    lostAnswers.set(rows, event.actor, [{ question: question.id, answer, at: event.at }, ...earlier]);
    return;
  }
  const status = answer === null ? "withdrawn" : "answered";
  questions.set(rows, question.id, { ...question, status, answer, resolution: reviewOf(event) });
  removePostings(rows, question.id, [OPEN]);
}

/** The question with its status at `now`, an ISO 8601 time. */
export function asOf(question: Question, now: string): Question {
  const hasExpired = question.status === "open" && question.expiresAt !== null && question.expiresAt <= now;
  return hasExpired ? { ...question, status: "expired" } : question;
}

function questionsOn(index: Index, key: string, most?: number): Question[] {
  return postedUnder(index, key, most).flatMap((id) => questions.get(index, id) ?? []);
}

/** The questions with no answer, expired or not. Oldest first, as are the lists below. */
export function unanswered(index: Index): Question[] {
  return questionsOn(index, OPEN);
}

/** The last few times that the same thing was asked. */
export function timesAsked(index: Index, asking: Asking): Question[] {
  return questionsOn(index, askedKey(asking), 20);
}

export function questionsOf(index: Index, workflow: string | null, most?: number): Question[] {
  return questionsOn(index, `asked in ${workflow}`, most);
}

export function decisionsWith(index: Index, ids: readonly string[]): Decision[] {
  return ids.flatMap((id) => decisions.get(index, id) ?? []);
}

/** The decisions that are approved or unreviewed. */
export function liveDecisions(index: Index): Decision[] {
  return decisionsWith(index, postedUnder(index, EVERYTHING));
}

export function decisionsOf(index: Index, workflow: string): Decision[] {
  return decisionsWith(index, postedUnder(index, `recorded in ${workflow}`));
}

/** In the order of their approval. */
export function policiesInForce(index: Index): readonly Decision[] {
  return policies.get(index, "") ?? [];
}
