// These shapes are stored, and never change.
import * as Schema from "effect/Schema";
import { Via } from "../decisions/events.js";
import { builtInEvent } from "../shared/built-in.js";
import { Text, Texts } from "../shared/schema.js";

/** A `gotcha` is a known trap. A `guard` is one that `guard` also warns of. */
export const MemoryKind = Schema.Literals(["fact", "gotcha", "guard"]);
export type MemoryKind = typeof MemoryKind.Type;

export const MemoryStatus = Schema.Literals([
  "candidate",
  "approved",
  "rejected",
  "superseded",
  "invalidated",
  "expired",
]);
export type MemoryStatus = typeof MemoryStatus.Type;

/** `stated` comes from `memory propose`. The rest name a rule, or the provider. */
export const Origin = Schema.Literals(["stated", "phase", "handoff", "commit", "fix", "provider"]);
export type Origin = typeof Origin.Type;

const maybe = Schema.NullOr(Text);

/** A candidate for memory, stated by an actor or drawn from `sources`. */
export const MemoryProposed = builtInEvent("memory.proposed", {
  facts: {
    kind: MemoryKind,
    scope: Schema.Literals(["project", "role", "agent"]),
    origin: Origin,
    /** The events that it was drawn from, and the actor of the first. */
    sources: Texts,
    author: maybe,
    workflow: maybe,
    /** The memory that it replaces once it is approved. */
    supersedes: maybe,
  },
  words: {
    text: Text,
    /** The role or the agent that it is for. */
    audience: maybe,
    files: Texts,
    /** One for each of `files`. */
    digests: Texts,
  },
  describe: ({ kind, text }) => `(${kind}) ${text}`,
});

/** A memory went from one status to another. */
export const MemoryReviewed = builtInEvent("memory.reviewed", {
  /** A review counts only if the memory's status is still `from`, so of two clones' reviews the first wins. */
  facts: { memory: Text, from: MemoryStatus, to: MemoryStatus, successor: maybe, via: Via },
  /** An approval vouches for the memory's files as they are then. */
  words: { by: Text, reason: maybe, digests: Texts },
  describe: ({ memory, to, by, via }) => `${memory} ${to} by ${by} (${via})`,
});

/** An event was taken back as a source, which flags all that was drawn from it. */
export const SourceRetracted = builtInEvent("memory.retracted", {
  facts: { source: Text },
  words: { reason: Text },
  describe: ({ source, reason }) => `${source}: ${reason}`,
});

/** A git commit's message, brought into the log so that a candidate can cite it. */
export const CommitQuoted = builtInEvent("memory.commit_quoted", {
  facts: { commit: Text },
  words: { message: Text, files: Texts },
  describe: ({ commit, message }) => `${commit.slice(0, 10)} ${message}`,
});

/** How far the rules have read each log, from one worktree. */
export const SourcesRead = builtInEvent("memory.sources_read", {
  facts: { worktree: Text, work: maybe, activity: maybe },
  words: {},
  describe: ({ work, activity }) =>
    `up to ${work ?? "the start"}, and ${activity ?? "the start"} of activity`,
});
