// Stops text that Cairn has shown, or could have shown, from coming back as a new candidate.
import { type Draft, draft } from "../kernel/event.js";
import { decisionSaying, sameMemory } from "../memory/decide.js";
import { MemoryProposed } from "../memory/events.js";
import { echoes, isRecalled } from "../memory/likeness.js";
import { doubtsAbout, type Knowledge } from "../memory/trust.js";
import { COUNT_LIMIT, documents, postingCount, postingsOf } from "../recall/layout.js";
import { distinctTerms } from "../shared/postings.js";
import type { Index } from "../shared/rows.js";
import type { Candidate } from "./rules.js";

const FOR_ALL = { scope: "project", audience: null } as const;
const MAX_RARE_WORDS = 4;
const MAX_PER_WORD = 20;

function isUnknown(knowledge: Knowledge, { text, sources }: Candidate): boolean {
  return (
    !isRecalled(text) &&
    doubtsAbout(knowledge, sources).length === 0 &&
    sameMemory(knowledge.memory, { text, ...FOR_ALL }) === undefined &&
    decisionSaying(knowledge, text) === undefined
  );
}

/** Whether a document older than the candidate's source says the same, so that it may have come from recall. */
function wasSaidBefore(index: Index, { text, sources: [source = ""] }: Candidate): boolean {
  const rarest = distinctTerms(text)
    .map((word) => ({ word, count: postingCount(index, word) }))
    .filter(({ count }) => count > 1)
    .sort((one, other) => one.count - other.count)
    .slice(0, MAX_RARE_WORDS);
  const postings = rarest.flatMap(({ word }) => [...postingsOf(index, word).slice(-MAX_PER_WORD)]);
  return [...new Set(postings.map((posting) => Math.floor(posting / COUNT_LIMIT)))].some((number) => {
    const document = documents.get(index, String(number));
    return (
      document !== undefined &&
      document.kind !== "memory" &&
      document.eventId < source &&
      echoes(text, document.text)
    );
  });
}

/** `index` is the work log's search index. Of two candidates that say the same, the first is kept. */
export function novelAmong(
  candidates: readonly Candidate[],
  knowledge: Knowledge,
  index: Index,
): Candidate[] {
  const kept: Candidate[] = [];
  for (const candidate of candidates) {
    const isNew = isUnknown(knowledge, candidate) && !wasSaidBefore(index, candidate);
    if (isNew && !kept.some(({ text }) => echoes(candidate.text, text))) kept.push(candidate);
  }
  return kept;
}

/** Checks again, since another process may have proposed the same. A file with no digest is not cited. */
export function proposeCandidates(
  knowledge: Knowledge,
  candidates: readonly Candidate[],
  digests: ReadonlyMap<string, string>,
): Draft[] {
  return candidates
    .filter((candidate) => isUnknown(knowledge, candidate))
    .map((candidate) => {
      const files = candidate.files.filter((path) => digests.has(path));
      const cited = { files, digests: files.map((path) => digests.get(path) as string) };
      return draft(MemoryProposed, { ...candidate, ...FOR_ALL, ...cited, supersedes: null });
    });
}
