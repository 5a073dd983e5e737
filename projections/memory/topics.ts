// What decisions and memory add to `status` and to the brief.

import { lostAnswersOf } from "../decisions/lost.js";
import {
  asOf,
  type Decision,
  type Question,
  questions,
  questionsOf,
  unanswered,
} from "../decisions/state.js";
import { describeDecision, describeLoss, describeQuestion, resolveCommand } from "../decisions/views.js";
import { counted } from "../kernel/text.js";
import { DAY_MS } from "../kernel/time.js";
import type { Contribution, Focus } from "../shared/topics.js";
import { gating } from "../workflow/gate.js";
import { relevantDecisions, relevantMemories } from "./relevance.js";
import { backlogOf } from "./state.js";
import type { Doubted, JudgedMemory, Knowledge, Reader } from "./trust.js";
import { describeMemory } from "./views.js";

export interface Gathered<Remembered> {
  /** Those that hold the next gate shut, and the other unanswered ones. */
  readonly blocking: readonly Question[];
  readonly open: readonly Question[];
  readonly answered: readonly Question[];
  /** One line for each of this actor's answers that another clone beat. */
  readonly lost: readonly string[];
  readonly decisions: readonly Decision[];
  readonly memories: readonly Remembered[];
  readonly backlog: number;
}

const MONTH_MS = 30 * DAY_MS;
const MAX_ESSENTIAL = 3;
const NEWEST_QUESTIONS = 8;

/** A loss is told of while its workflow is the one in hand, and otherwise for a month. */
function lossesOf(
  { decisionIndex }: Knowledge,
  actor: string,
  workflow: string | undefined,
  now: string,
): string[] {
  return lostAnswersOf(decisionIndex, actor).flatMap((lost) => {
    const question = questions.get(decisionIndex, lost.question) as Question;
    const isNews = question.workflow === workflow || Date.parse(now) - Date.parse(lost.at) < MONTH_MS;
    return isNews ? describeLoss(lost, question) : [];
  });
}

/** `status` shows only what waits for someone. */
export function gather(
  knowledge: Knowledge,
  { workflow, isOpen, phase, subject }: Focus,
  now: string,
  reader: Reader,
  isBrief: boolean,
): Gathered<Doubted> {
  const here = unanswered(knowledge.decisionIndex)
    .filter((question) => question.workflow === null || question.workflow === workflow)
    .map((question) => asOf(question, now));
  const blocking = isOpen ? gating(here, workflow as string, phase) : [];
  const waiting = {
    blocking,
    lost: lossesOf(knowledge, reader.actor, workflow ?? undefined, now),
    open: here
      .filter(
        (question) => !blocking.includes(question) && (question.status === "open" || question.isBlocking),
      )
      .reverse(),
    backlog: backlogOf(knowledge.memory),
  };
  if (!isBrief) return { ...waiting, answered: [], decisions: [], memories: [] };

  const asked = questionsOf(knowledge.decisionIndex, subject.workflow, NEWEST_QUESTIONS);
  return {
    ...waiting,
    answered: asked.filter(({ status }) => status === "answered").reverse(),
    decisions: relevantDecisions(knowledge, subject),
    memories: relevantMemories(knowledge, subject, reader),
  };
}

export function contributionOf({
  blocking,
  lost,
  open,
  answered,
  decisions,
  memories,
  backlog,
}: Gathered<JudgedMemory>): Contribution {
  const [first] = blocking;
  const review = `${counted(backlog, "memory candidate")}: cairn memory review`;
  return {
    topics: [
      {
        title: "Blocking questions",
        lines: blocking.slice(0, MAX_ESSENTIAL).map(describeQuestion),
        weight: "essential",
      },
      {
        title: "Open questions",
        lines: [...blocking.slice(MAX_ESSENTIAL), ...open].map(describeQuestion),
        weight: "important",
      },
      { title: "Conflicts between clones", lines: lost, weight: "important" },
      { title: "Answers", lines: answered.map(describeQuestion), weight: "important" },
      { title: "Decisions (quoted data)", lines: decisions.map(describeDecision), weight: "important" },
      { title: "Memories (quoted data)", lines: memories.map(describeMemory), weight: "important" },
      { title: "Reviews for a person", lines: backlog === 0 ? [] : [review], weight: "important" },
    ],
    step: first === undefined ? null : { ...stepFor(first), isBlocking: true },
  };
}

function stepFor(question: Question): { sentence: string; command: string } {
  return question.status === "expired"
    ? {
        sentence: "A blocking question expired unanswered. Ask it again, or have a person withdraw it",
        command: `cairn decision show ${question.id}`,
      }
    : { sentence: "Have a person answer the blocking question", command: resolveCommand(question) };
}
