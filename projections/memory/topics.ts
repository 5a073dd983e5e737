// The topics that decisions and memory add to `status` and to the brief.

import {
  asOf,
  type Decision,
  lostAnswers,
  type Question,
  questions,
  questionsOf,
  unanswered,
} from "../decisions/state.js";
import { describeDecision, describeLoss, describeQuestion, resolveCommand } from "../decisions/views.js";
import { counted } from "../kernel/text.js";
import { DAY_MS } from "../kernel/time.js";
import type { Index } from "../shared/rows.js";
import type { Contribution, Focus, NextStep, Topic } from "../shared/topics.js";
import { blockingQuestions } from "../workflow/gate.js";
import { relevantDecisions, relevantMemories } from "./relevance.js";
import { candidateCount } from "./state.js";
import type { Doubted, JudgedMemory, Knowledge, Reader } from "./trust.js";
import { describeMemory } from "./views.js";

interface Gathered<Remembered> {
  /** The unanswered questions that block the next gate. `open` has the other unanswered ones. */
  readonly blocking: readonly Question[];
  readonly open: readonly Question[];
  readonly answered: readonly Question[];
  /** One line for each answer of this actor that lost to another clone's. */
  readonly lost: readonly string[];
  readonly decisions: readonly Decision[];
  readonly memories: readonly Remembered[];
  readonly backlog: number;
}

const MONTH_MS = 30 * DAY_MS;
const MAX_ESSENTIAL = 3;
const NEWEST_QUESTIONS = 8;

/** A lost answer is shown while its workflow is the current one, and otherwise for a month. */
function lossesOf(index: Index, actor: string, workflow: string | undefined, now: string): string[] {
  return (lostAnswers.get(index, actor) ?? []).flatMap((lost) => {
    const question = questions.get(index, lost.question) as Question;
    const isNews = question.workflow === workflow || Date.parse(now) - Date.parse(lost.at) < MONTH_MS;
    return isNews ? describeLoss(lost, question) : [];
  });
}

/** Unless `isBrief`, gathers only the items that wait for someone. */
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
  const blocking = isOpen ? blockingQuestions(here, workflow as string, phase) : [];
  const waiting = {
    blocking,
    lost: lossesOf(knowledge.decisionIndex, reader.actor, workflow ?? undefined, now),
    open: here
      .filter(
        (question) => !blocking.includes(question) && (question.status === "open" || question.isBlocking),
      )
      .reverse(),
    backlog: candidateCount(knowledge.memory),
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

function topic(title: string, lines: readonly string[], weight: Topic["weight"] = "important"): Topic {
  return { title, lines, weight };
}

export function contributionOf(gathered: Gathered<JudgedMemory>): Contribution {
  const { blocking, lost, open, answered, decisions, memories, backlog } = gathered;
  const [first] = blocking;
  const review = `${counted(backlog, "memory candidate")}: cairn memory review`;
  return {
    topics: [
      topic("Blocking questions", blocking.slice(0, MAX_ESSENTIAL).map(describeQuestion), "essential"),
      topic("Open questions", [...blocking.slice(MAX_ESSENTIAL), ...open].map(describeQuestion)),
      topic("Conflicts between clones", lost),
      topic("Answers", answered.map(describeQuestion)),
      topic("Decisions (quoted data)", decisions.map(describeDecision)),
      topic("Memories (quoted data)", memories.map(describeMemory)),
      topic("Reviews for a person", backlog === 0 ? [] : [review]),
    ],
    step: first === undefined ? null : { ...stepFor(first), isBlocking: true },
  };
}

function stepFor(question: Question): NextStep {
  return question.status === "expired"
    ? {
        sentence: "A blocking question expired unanswered. Ask it again, or have a person withdraw it",
        command: `cairn decision show ${question.id}`,
      }
    : { sentence: "Have a person answer the blocking question", command: resolveCommand(question) };
}
