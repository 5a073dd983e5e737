// Reads and writes memories, with the state of their sources and files.

import * as Effect from "effect/Effect";
import type { Reviewer } from "../../../projections/decisions/review.js";
import type { Decider } from "../../../projections/kernel/decision.js";
import { memoryNamed } from "../../../projections/memory/decide.js";
import type { MemoryStatus } from "../../../projections/memory/events.js";
import { type Memory, memoriesThatAre } from "../../../projections/memory/state.js";
import {
  type Doubted,
  doubted,
  type JudgedMemory,
  KNOWLEDGE,
  type Knowledge,
  withStaleFiles,
} from "../../../projections/memory/trust.js";
import { shown } from "../../../projections/memory/views.js";
import type { Index } from "../../../projections/shared/rows.js";
import type { Transacted } from "../../engine/replay/commits.js";
import type { Point } from "../../engine/replay/filter.js";
import { type Op, query, setting, transact, withJournal } from "../../operation/context.js";
import type { Workspace } from "../../platform/workspace.js";
import { reviewerFor } from "../decisions/steps.js";
import { digestsOf } from "./digests.js";
import { memorySettings } from "./settings.js";

export const erasures: Op<Knowledge["isErased"]> = withJournal((journal) => journal.erasures());

export function consult<Answer>(ask: (knowledge: Knowledge) => Answer, at?: Point): Op<Answer> {
  return Effect.flatMap(erasures, (isErased) =>
    query(KNOWLEDGE, (states) => ask({ ...states, isErased }), at),
  );
}

export function amend<Result = undefined>(decide: Decider<Knowledge, Result>): Op<Transacted<Result>> {
  return Effect.flatMap(erasures, (isErased) =>
    transact(KNOWLEDGE, (states, moment) => decide({ ...states, isErased }, moment)),
  );
}

/** Marks memories whose files changed. With `at` it marks none: today's files say nothing of the past. */
export function againstFiles(here: Workspace, some: readonly Doubted[], at?: Point): JudgedMemory[] {
  const digests = digestsOf(here, at === undefined ? some : []);
  return some.map((found) => shown(withStaleFiles(found, digests)));
}

export function memoriesFound(
  here: Workspace,
  find: (index: Index) => Memory[],
  at?: Point,
): Op<JudgedMemory[]> {
  const finding = consult((knowledge) => find(knowledge.memory).map((one) => doubted(knowledge, one)), at);
  return Effect.map(finding, (found) => againstFiles(here, found, at));
}

export function memoriesNamed(here: Workspace, ids: readonly string[], at?: Point): Op<JudgedMemory[]> {
  return memoriesFound(here, (index) => ids.map((id) => memoryNamed(index, id)), at);
}

/** Oldest first. */
export function memoriesWithStatus(
  here: Workspace,
  statuses: readonly MemoryStatus[],
  at?: Point,
): Op<JudgedMemory[]> {
  return memoriesFound(here, (index) => memoriesThatAre(index, statuses), at);
}

export function memoryReviewer(person?: string): Op<Reviewer> {
  return Effect.flatMap(setting(memorySettings), ({ allowSelfApproval }) =>
    reviewerFor(person, allowSelfApproval),
  );
}
