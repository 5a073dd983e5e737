import { clip, counted, firstFew, oneLine } from "../kernel/text.js";
import type { Verdict } from "./events.js";
import type { Dropped, Override, Phase, PhaseStatus, Workflow } from "./model.js";
import { openDependencies } from "./phases.js";

const MARKS: Readonly<Record<PhaseStatus, string>> = {
  pending: "[ ]",
  in_progress: "[>]",
  completed: "[x]",
  blocked: "[!]",
  skipped: "[-]",
};

/** A phase's state in a few words. It holds no stored text but ids. */
export function describePhase(workflow: Workflow, phase: Phase): string {
  if (phase.closing !== null) return `completed, ${phase.closing.verdict}`;
  const waits = phase.status === "pending" ? openDependencies(workflow, phase).map(({ id }) => id) : [];
  return waits.length > 0 ? `waits for ${waits.join(", ")}` : phase.status.replace("_", " ");
}

export function phaseLine(workflow: Workflow, phase: Phase): string {
  const reason = phase.reason === null ? "" : `: ${clip(phase.reason, 160)}`;
  return oneLine(
    `${MARKS[phase.status]} ${phase.id}: ${clip(phase.title, 70)} (${describePhase(workflow, phase)}${reason})`,
  );
}

/** With no phase and no task, it is the workflow's own gate. */
export function gateName(phase: string | null, task?: string | null): string {
  return task ? `Task ${task}` : phase === null ? "Finish" : `Phase ${phase}`;
}

export function describeOverride(override: Override & { readonly task?: string | null }): string {
  const { phase, task, actor, unmet, reason, weakenings } = override;
  const subject = gateName(phase, task);
  const checks = unmet.length === 0 ? "" : `, without ${unmet.join(", ")}`;
  if (weakenings === undefined) return `${subject} overridden by ${actor}${checks}: ${reason}`;
  const details = firstFew(
    weakenings.map(({ detail }) => detail.replace(/\.$/, "")),
    5,
  );
  return `${task || phase ? `${subject}: checks` : "Checks"} weakened by ${actor}${checks}: ${reason} (${details})`;
}

/** Where a workflow is, as seen from a worktree that it is not at. */
export function describePlace(
  { branch, worktree }: Pick<Workflow, "branch" | "worktree">,
  from: string,
): string {
  return [
    ...(branch === null ? [] : [`on the branch ${branch}`]),
    ...(worktree === from ? [] : ["in another worktree"]),
  ].join(", ");
}

export function describeProgress({ phases }: Workflow): string {
  const count = (wanted: PhaseStatus): number => phases.filter(({ status }) => status === wanted).length;
  const skipped = count("skipped") === 0 ? "" : `, ${count("skipped")} skipped`;
  return phases.length === 0
    ? "no phases"
    : `${count("completed")} of ${phases.length} phases completed${skipped}`;
}

/** A verdict is always shown with the number of overrides before it. */
export function describeEnding(
  status: Workflow["status"],
  verdict: Verdict | null,
  overrides: number,
): string {
  return [status, verdict ?? [], overrides === 0 ? [] : counted(overrides, "override")].flat().join(", ");
}

export function describeState({ status, closing, overrides }: Workflow): string {
  return describeEnding(status, closing?.verdict ?? null, overrides.length);
}

export function describeDropped({ phase, kind, text, reason }: Dropped): string {
  return `${phase === null ? "The plan" : `Phase ${phase}`} dropped the ${kind} "${text}"${reason === null ? "" : `: ${reason}`}`;
}

/** A phase in full. A plan's own text often holds the criteria and the files, which are then not repeated. */
export function phaseText({ title, description, acceptance, files, dependsOn, checks }: Phase): string {
  const field = (name: string, values: readonly string[]): string[] =>
    values.length === 0 ? [] : [`${name}: ${values.join(", ")}`];
  const isTold = toldIn(description);
  return [
    `## ${title}`,
    ...(description === "" ? [] : [description]),
    ...acceptance.filter((criterion) => !isTold(criterion)).map((criterion) => `- ${criterion}`),
    ...field(
      "Files",
      files.filter((file) => !isTold(file)),
    ),
    ...field("Depends on", dependsOn),
    ...field(
      "Checks",
      checks.filter((name) => !isTold(name)),
    ),
  ].join("\n");
}

/** Whether a text already says something, whatever its marks and line breaks. */
export function toldIn(text: string): (part: string) => boolean {
  const letters = (marked: string): string => marked.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
  const whole = letters(text);
  return (part) => whole !== "" && whole.includes(letters(part));
}
