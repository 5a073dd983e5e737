// Chooses the documents and memories for one agent and task, within its budget.

import { estimateTokens } from "../shared/budget.js";
import { termsOf } from "../shared/terms.js";
import { type Library, libraryProblems, passagesOn } from "./documents.js";
import {
  type Agent,
  AUTHORITIES,
  type DeclaredSource,
  isMeantFor,
  type Manifest,
  TIERS,
} from "./manifest.js";

export interface AssignedDocument extends Pick<DeclaredSource, "path" | "tier" | "authority"> {
  readonly tokens: number;
}

export interface Remembered {
  readonly id: string;
  readonly text: string;
}

export interface Resolution {
  /** False if a required document is missing, or does not fit. */
  readonly ok: boolean;
  readonly agent: Agent;
  readonly tokens: number;
  readonly boundaries: readonly string[];
  readonly capabilities: readonly string[];
  /** In the order in which to read them. */
  readonly sources: readonly AssignedDocument[];
  readonly memories: readonly Remembered[];
  /** What the budget had no room for. */
  readonly leftOut: readonly AssignedDocument[];
  readonly problems: readonly string[];
}

/** Hot documents come first, then memory, then the rest by relevance. A cold document must be relevant. */
export function resolveContext(
  manifest: Manifest,
  library: Library,
  request: { readonly agent: Agent; readonly task: string; readonly memories: readonly Remembered[] },
): Resolution {
  const { agent, task } = request;
  const roles = agent.roles.flatMap((name) => manifest.roles[name] ?? []);
  const isOwn = ({ source }: { readonly source: DeclaredSource }): boolean => isMeantFor(source, agent.roles);
  const own = library.documents.filter(isOwn);
  const terms = termsOf([task, ...roles.flatMap(({ queryHints = [] }) => queryHints)].join(" "));
  // Reversed, so that each document keeps the score of its best passage.
  const passages = passagesOn(own, terms).reverse();
  const relevance = new Map(passages.map(({ path, score }) => [path, score]));
  const ranked = own
    .filter(({ path, source }) => source.tier !== "cold" || relevance.has(path))
    .map(({ path, source, text }) => ({ ...source, path, tokens: estimateTokens(text) }))
    .sort(
      (one, other) =>
        TIERS.indexOf(one.tier) - TIERS.indexOf(other.tier) ||
        (relevance.get(other.path) ?? 0) - (relevance.get(one.path) ?? 0) ||
        AUTHORITIES.indexOf(one.authority) - AUTHORITIES.indexOf(other.authority),
    );

  let spent = 0;
  const fits = (tokens: number, limit = agent.budget): boolean => {
    if (spent + tokens > limit) return false;
    spent += tokens;
    return true;
  };
  const hot = ranked.filter(({ tier, tokens }) => tier === "hot" && fits(tokens));
  const memoryLimit = Math.min(agent.budget, spent + agent.memoryBudget);
  const memories = request.memories.filter(({ text }) => fits(estimateTokens(text), memoryLimit));
  const given = new Set([...hot, ...ranked.filter(({ tier, tokens }) => tier !== "hot" && fits(tokens))]);
  const leftOut = ranked.filter((document) => !given.has(document));
  const problems = [
    ...libraryProblems({
      missing: library.missing.filter((source) => isOwn({ source })),
      unreadable: library.unreadable.filter(isOwn),
    }),
    ...leftOut
      .filter(({ tier, isRequired }) => tier === "hot" && isRequired)
      .map(({ path, tokens }) => `${path} is hot and required, and its ${tokens} tokens do not fit.`),
  ];
  return {
    ok: problems.length === 0,
    agent,
    tokens: spent,
    boundaries: roles.flatMap(({ boundaries = [] }) => boundaries),
    capabilities: roles.flatMap(({ capabilities = [] }) => capabilities),
    sources: [...given].map(readingOf),
    memories,
    leftOut: leftOut.map(readingOf),
    problems,
  };
}

function readingOf({ path, tier, authority, tokens }: AssignedDocument): AssignedDocument {
  return { path, tier, authority, tokens };
}
