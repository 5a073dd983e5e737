import type { CheckStatus } from "../evidence/decide.js";
import { clip } from "../kernel/text.js";
import type { NextStep } from "../shared/topics.js";
import { rerunCommand } from "../workflow/gate.js";
import type { Phase, Workflow } from "../workflow/model.js";
import type { Situation } from "./situation.js";

export const FOLLOW_HANDOFF = "Follow the handoff";

/** The one thing to do next. `required` are the next gate's checks, and `offered` the steps of other features. */
export function nextStep(
  { workflow, elsewhere, handoff, flag }: Situation,
  phase: Phase | null,
  required: readonly CheckStatus[],
  offered: readonly (NextStep & { readonly isBlocking: boolean })[],
): NextStep {
  const blocking = offered.find(({ isBlocking }) => isBlocking);
  if (blocking !== undefined) return blocking;
  if (workflow === null) {
    if (handoff !== null) return { sentence: `${FOLLOW_HANDOFF}: ${clip(handoff.next, 200)}`, command: null };
    return offered[0] ?? { sentence: "Start a workflow", command: 'cairn start --goal "…" --plan FILE' };
  }
  if (workflow.status !== "open")
    return { sentence: "Read its report", command: `cairn workflow report${flag}` };

  if (elsewhere !== null)
    return {
      sentence: `Carry on ${elsewhere}, or start other work. Only if its code is here now, bring it here`,
      command: `cairn workflow move${flag}`,
    };

  const start = `cairn phase start ${phase?.id}${flag}`;
  if (phase?.status === "blocked")
    return { sentence: `Resolve what blocks phase ${phase.id}, then restart it`, command: start };

  const failed = required.find(({ standing }) => standing === "failed");
  if (failed !== undefined) {
    return {
      sentence:
        failed.content === "other"
          ? `Once its failure is fixed, rerun check ${failed.name}`
          : `Fix the failure of check ${failed.name}, then rerun it`,
      command: rerunCommand(failed, flag),
    };
  }
  if (phase?.status === "pending") return { sentence: `Start phase ${phase.id}`, command: start };
  if (offered[0] !== undefined) return offered[0];

  const opening = leadIn(workflow, phase);
  const unmet = required.find(({ standing }) => standing !== "fresh");
  if (unmet !== undefined) {
    const verb = unmet.standing === "stale" ? "rerun the stale" : "run";
    return { sentence: `${opening} ${verb} check ${unmet.name}`, command: rerunCommand(unmet, flag) };
  }
  if (phase === null)
    return { sentence: `${opening} finish the workflow`, command: `cairn finish --summary "…"${flag}` };
  return { sentence: `${opening} commit it`, command: `cairn phase commit ${phase.id} --summary "…"${flag}` };
}

function leadIn({ phases }: Workflow, phase: Phase | null): string {
  if (phase !== null) return `When phase ${phase.id} is done,`;
  return phases.length === 0 ? "When the goal is met," : "The phases are done, so";
}
