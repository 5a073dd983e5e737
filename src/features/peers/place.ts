import { PROJECT, trails } from "../../../projections/handoff/state.js";
import { roster } from "../../../projections/workflow/roster.js";
import type { ImportBatch, ImportPlace } from "./batch.js";

/** A handoff goes to the imported workflow if that is open, else to this worktree's, where `status` shows it. */
export async function placeFor(batch: ImportBatch, imported: string | null = null): Promise<ImportPlace> {
  await batch.flush();
  return batch.journal.query({ roster, trails }, (states) => {
    const { open } = states.roster;
    const entry =
      open.find(({ id }) => id === imported) ?? open.find(({ worktree }) => worktree === batch.here.worktree);
    return {
      workflow: entry?.id ?? null,
      handedOverAt: states.trails.get(entry?.id ?? PROJECT)?.handoff?.at ?? null,
    };
  });
}
