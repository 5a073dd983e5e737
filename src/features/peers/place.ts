import { PROJECT, trails } from "../../../projections/handoff/state.js";
import { roster } from "../../../projections/workflow/roster.js";
import type { Cargo, Place } from "./cargo.js";

/** A handoff goes to the imported workflow if that is open, else to this worktree's, where `status` shows it. */
export async function placeFor(cargo: Cargo, imported: string | null = null): Promise<Place> {
  await cargo.flush();
  return cargo.journal.query({ roster, trails }, (states) => {
    const { open } = states.roster;
    const entry =
      open.find(({ id }) => id === imported) ?? open.find(({ worktree }) => worktree === cargo.here.worktree);
    return {
      workflow: entry?.id ?? null,
      handedOverAt: states.trails.get(entry?.id ?? PROJECT)?.handoff?.at ?? null,
    };
  });
}
