import * as Schema from "effect/Schema";
import { counted } from "../../../projections/kernel/text.js";
import { daysBefore } from "../../../projections/kernel/time.js";
import { MemoryStatus } from "../../../projections/memory/events.js";
import { type Health, healthOf } from "../../../projections/memory/health.js";
import { CURRENT } from "../../../projections/memory/state.js";
import type { JudgedMemory } from "../../../projections/memory/trust.js";
import { memoryLines, memoryText } from "../../../projections/memory/views.js";
import type { Point } from "../../engine/replay/filter.js";
import { timeAt } from "../../operation/clock.js";
import { type OpGen, setting, workspace } from "../../operation/context.js";
import { at, flag, text } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import type { Workspace } from "../../platform/workspace.js";
import { memoriesNamed, memoriesWithStatus } from "./knowledge.js";
import { memorySettings } from "./settings.js";

const MAX_LISTED = 10;

export const list = defineOperation({
  name: "memory list",
  description: "List the approved memories and the candidates, of every scope",
  example: "cairn memory list --status candidate",
  mcp: true,
  isReadOnly: true,
  input: {
    status: Schema.optional(MemoryStatus.annotate({ description: "only those with this status" })),
    all: flag("those of every status"),
    at,
  },
  *run({ status, all = false, at }): OpGen<{ readonly memories: readonly JudgedMemory[] }> {
    const statuses = status ? [status] : all ? MemoryStatus.literals : CURRENT;
    return { memories: yield* memoriesWithStatus(yield* workspace, statuses, at) };
  },
  text: ({ memories }) => memoryLines(memories).join("\n") || "There is no such memory.",
});

export const show = defineOperation({
  name: "memory show",
  description: "Show a memory in full",
  example: "cairn memory show ID",
  mcp: true,
  isReadOnly: true,
  input: { id: text("the memory's id"), at },
  cli: { positional: ["id"] },
  *run({ id, at }): OpGen<JudgedMemory> {
    return (yield* memoriesNamed(yield* workspace, [id], at))[0] as JudgedMemory;
  },
  text: memoryText,
});

export function* healthAt(here: Workspace, point?: Point): OpGen<Health> {
  const { agedDays } = yield* setting(memorySettings);
  return healthOf(yield* memoriesWithStatus(here, CURRENT, point), daysBefore(timeAt(point), agedDays));
}

function section(title: string, remedy: string, some: readonly JudgedMemory[]): string[] {
  const more = some.length > MAX_LISTED ? [`  … and ${some.length - MAX_LISTED} more; --json has all.`] : [];
  const lines = memoryLines(some.slice(0, MAX_LISTED), "  ");
  return some.length === 0 ? [] : [`${title} (${some.length}): ${remedy}`, ...lines, ...more];
}

export const health = defineOperation({
  name: "memory health",
  description: "List duplicates, stale, flagged and aged memories, and the backlog",
  example: "cairn memory health",
  input: { at },
  *run(input): OpGen<Health> {
    return yield* healthAt(yield* workspace, input.at);
  },
  text: ({ approved, backlog, duplicates, stale, flagged, aged }) => {
    const vouch = "if it still holds, cairn memory approve ID; else supersede or invalidate it";
    const extras = duplicates.map(({ extra }) => extra);
    const findings = [
      ...section("Flagged", "supersede or invalidate it, and erase it if it copies erased words", flagged),
      ...section("Stale", vouch, stale),
      ...section("Aged", vouch, aged),
      ...section("Duplicates", "cairn memory consolidate", extras),
      ...section("Backlog", "cairn memory review", backlog),
    ];
    const total = counted(approved, "approved memory", "approved memories");
    return findings.length === 0
      ? `${total}, and nothing needs attention.`
      : [`${total}.`, ...findings].join("\n");
  },
});
