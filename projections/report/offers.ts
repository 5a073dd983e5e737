// The commands that can settle a thing in its present state. A page changes nothing, so it offers these.
import type { Decision, Question } from "../decisions/state.js";
import { resolveCommand } from "../decisions/views.js";
import { oneLine, shellWords } from "../kernel/text.js";
import { type Doubted, isSound } from "../memory/trust.js";
import type { BoardTask } from "../team/queue.js";
import type { Phase, Workflow } from "../workflow/model.js";
import { openDependencies } from "../workflow/phases.js";

export interface Offer {
  readonly label: string;
  readonly command: string;
}

function offer(label: string, ...words: readonly string[]): Offer {
  return { label, command: shellWords(["cairn", ...words]) };
}

function withReason(label: string, ...words: readonly string[]): Offer {
  return { label, command: `${offer(label, ...words).command} --reason "…"` };
}

export function questionOffers(question: Question): Offer[] {
  const { id, status, options } = question;
  const withdraw = withReason("Withdraw", "decision", "withdraw", id);
  if (status !== "open") return status === "expired" ? [withdraw] : [];
  if (options.length === 0) return [{ label: "Answer", command: resolveCommand(question) }, withdraw];
  // An option that cannot be typed as it is shown goes by its number.
  const answers = options.map((option, index) =>
    offer(
      option,
      "decision",
      "resolve",
      id,
      "--answer",
      oneLine(option) === option ? option : `${index + 1}`,
    ),
  );
  return [...answers, withdraw];
}

function reviewOffers(noun: string, id: string, canBeApproved: boolean): Offer[] {
  const reject = withReason("Reject", noun, "reject", id);
  return canBeApproved ? [offer("Approve", noun, "approve", id), reject] : [reject];
}

export function memoryOffers(found: Doubted): Offer[] {
  const canBeApproved = isSound({ ...found, status: "approved" });
  return found.status === "candidate" ? reviewOffers("memory", found.id, canBeApproved) : [];
}

export function decisionOffers({ id, status, isErased }: Decision): Offer[] {
  return status === "unreviewed" ? reviewOffers("decision", id, !isErased) : [];
}

export function taskOffers({ id, status, hasLapsed }: BoardTask): Offer[] {
  return status === "failed" || hasLapsed
    ? [withReason("Reopen", "task", "reopen", id), withReason("Cancel", "task", "cancel", id)]
    : [];
}

export function blockedPhaseOffers(workflow: Workflow, phase: Phase): Offer[] {
  const target = [phase.id, "--workflow", workflow.id];
  const skip = withReason("Skip", "phase", "skip", ...target);
  return openDependencies(workflow, phase).length === 0
    ? [offer("Restart", "phase", "start", ...target), skip]
    : [skip];
}

export function unknownStepOffers(session: string, key: string): Offer[] {
  const target = ["--session", session, ...(key.startsWith("-") ? ["--"] : []), key];
  return [
    offer("It took no effect", "step", "resolve", "--rerun", ...target),
    offer("It took effect", "step", "resolve", "--result", "null", ...target),
  ];
}
