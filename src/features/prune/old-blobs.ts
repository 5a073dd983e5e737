// Sorts the blobs that the work log names into those that may go and those that a verdict or a brief may still read.
import { builtInNamed } from "../../../projections/catalog.js";
import { receipts } from "../../../projections/evidence/state.js";
import { PROJECT, trails } from "../../../projections/handoff/state.js";
import { decodeEvent, type RecordedEvent } from "../../../projections/kernel/event.js";
import { objectOf } from "../../../projections/kernel/json.js";
import { roster } from "../../../projections/workflow/roster.js";
import { storedEvent } from "../../engine/replay/decode.js";
import type { Journal } from "../../engine/replay/journal.js";
import { visitLines } from "../../engine/replay/lines.js";
import type { References } from "./references.js";

export interface Sorting {
  /** An event with this id or a lower one is old. */
  readonly lastOldId: string;
  readonly old: References;
  readonly needed: References;
}

/** The blobs of these are output, test results and copies of tests. Those of other types, such as plans, stay. */
const WITH_OUTPUT = ["check.ran", "_check.detailed", "delegation.ran", "_workflow.based"];

export async function sortWorkBlobs(
  journal: Journal,
  { lastOldId, old, needed }: Sorting,
  worktreesHere: readonly string[],
): Promise<void> {
  const open = await journal.query({ roster }, (states) => states.roster.open);
  const openIds = new Set<unknown>(open.map(({ id }) => id));
  const inUse = new Set<unknown>([...worktreesHere, ...open.map(({ worktree }) => worktree)]);
  const taskTrees = new Map<unknown, string>();
  await visitLines(journal.corrected, ["work"], (line, commit) => {
    const stored = storedEvent(commit, line);
    const { workflow, worktree } = objectOf(stored.data);
    const json = JSON.stringify(stored.data) ?? "";
    const isRecent = stored.id > lastOldId;
    if (isRecent) inUse.add(worktree);
    if (stored.type === "task.worktree_added") taskTrees.set(worktree, json);
    const definition = isRecent || openIds.has(workflow) ? undefined : builtInNamed(stored.type);
    const event = definition && (decodeEvent(definition, stored) as RecordedEvent | null);
    if (!event) return needed.add(json);
    const owned = definition.blobs?.(event.data as never) ?? [];
    old.add(json, []);
    (WITH_OUTPUT.includes(event.type) ? old : needed).add("", owned);
  });

  await journal.query({ receipts, trails }, (states) => {
    for (const scope of [...inUse, PROJECT].filter((one) => typeof one === "string"))
      needed.add(
        JSON.stringify([states.receipts.get(scope), states.trails.get(scope)]) + (taskTrees.get(scope) ?? ""),
      );
  });
}
