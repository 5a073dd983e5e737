import { warningsAbout } from "../../../projections/guard/memories.js";
import type { Action, ActionTarget } from "../../../projections/guard/targets.js";
import type { PolicyMatch } from "../../../projections/guard/verdict.js";
import { guardMemories, memory } from "../../../projections/memory/state.js";
import { KNOWLEDGE } from "../../../projections/memory/trust.js";
import type { Point } from "../../engine/replay/filter.js";
import type { Journal } from "../../engine/replay/journal.js";
import type { Workspace } from "../../platform/workspace.js";

/** The warnings of guard memories. Hooks call this, so it reads cairn.json only if a role could matter. */
export async function warningsFor(
  journal: Journal,
  here: Workspace,
  action: Action,
  targets: readonly ActionTarget[],
  at?: Point,
): Promise<PolicyMatch[]> {
  const scopes = await journal.query(
    { memory },
    (states) => guardMemories(states.memory).map(({ scope }) => scope),
    at,
  );
  if (scopes.length === 0) return [];
  const roleless = { actor: journal.author.actor, roles: [] };
  // A broken cairn.json must not fail the guard, which would lift a block.
  const reader = scopes.includes("role")
    ? await (await import("../memory/settings.js")).readerAt(here, journal).catch(() => roleless)
    : roleless;
  const isErased = await journal.erasures();
  return journal.query(
    KNOWLEDGE,
    (states) => warningsAbout({ ...states, isErased }, action, targets, reader),
    at,
  );
}
