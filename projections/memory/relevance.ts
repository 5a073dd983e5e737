// The decisions and memories that are relevant to the current work, for a brief and for a report.
import {
  asOf,
  type Decision,
  decisionsOf,
  decisionsWith,
  isLive,
  type Question,
  questionsOf,
} from "../decisions/state.js";
import { relevantTo, type Subject } from "../shared/postings.js";
import type { Workflow } from "../workflow/model.js";
import { type Memory, memoriesOf, memoriesWith } from "./state.js";
import { type Doubted, doubted, doubtsAbout, isFor, isSound, type Knowledge, type Reader } from "./trust.js";

const MAX_SHOWN = 12;
/** More are looked at than are shown, since some are for other readers or have lost a source. */
const MAX_CONSIDERED = 48;

/** Stops at `MAX_SHOWN`, since each lookup costs a disk read when the cache is cold. */
function firstShown<Found>(ids: readonly string[], lookUp: (id: string) => readonly Found[]): Found[] {
  const found: Found[] = [];
  for (const id of ids) if (found.push(...lookUp(id)) === MAX_SHOWN) break;
  return found;
}

export function relevantDecisions(knowledge: Knowledge, subject: Subject): Decision[] {
  return firstShown(relevantTo(knowledge.decisionIndex, subject, MAX_CONSIDERED), (id) =>
    decisionsWith(knowledge.decisionIndex, [id]).filter((decision) => isSoundDecision(knowledge, decision)),
  );
}

export function isSoundDecision(knowledge: Knowledge, decision: Decision): boolean {
  return isLive(decision) && !decision.isErased && doubtsAbout(knowledge, decision.sources).length === 0;
}

/** The memories that are approved, are for this reader, and have all their sources. */
export function soundAmong(knowledge: Knowledge, some: readonly Memory[], reader: Reader): Doubted[] {
  const readable = some.filter((found) => isFor(found, reader));
  return readable.map((found) => doubted(knowledge, found)).filter(isSound);
}

export function relevantMemories(knowledge: Knowledge, subject: Subject, reader: Reader): Doubted[] {
  return firstShown(relevantTo(knowledge.memory, subject, MAX_CONSIDERED), (id) =>
    soundAmong(knowledge, memoriesWith(knowledge.memory, [id]), reader),
  );
}

/** The decisions, questions and memories in a workflow's report. */
export interface Learnt<Remembered> {
  /** The workflow's own, and the approved ones that are relevant to its files. */
  readonly decisions: readonly Decision[];
  readonly questions: readonly Question[];
  readonly memories: readonly Remembered[];
  /** How many of the memories that were proposed in it await review. */
  readonly candidates: number;
}

export function learntIn(
  knowledge: Knowledge,
  workflow: Workflow,
  reader: Reader,
  now: string,
): Learnt<Doubted> {
  const { id, phases, closing } = workflow;
  const touched = [closing, ...phases.map((phase) => phase.closing)].flatMap(
    (closed) => closed?.changed.paths ?? [],
  );
  const paths = [...new Set([...touched, ...phases.flatMap(({ files }) => files)])];
  const subject = { text: "", files: paths, workflow: null };
  const isOnItsFiles = ({ workflow: other, files }: Decision | Doubted): boolean =>
    other !== id && files.length > 0 && subject.files.length > 0;
  const own = memoriesOf(knowledge.memory, id).filter((found) => isFor(found, reader));
  return {
    decisions: [
      ...decisionsOf(knowledge.decisionIndex, id).filter((decision) => isSoundDecision(knowledge, decision)),
      ...relevantDecisions(knowledge, subject).filter(
        (decision) => isOnItsFiles(decision) && decision.status === "approved",
      ),
    ],
    questions: questionsOf(knowledge.decisionIndex, id).map((question) => asOf(question, now)),
    memories: [
      ...soundAmong(knowledge, own, reader),
      ...relevantMemories(knowledge, subject, reader).filter(isOnItsFiles),
    ],
    candidates: own.filter(({ status }) => status === "candidate").length,
  };
}
