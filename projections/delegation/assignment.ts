// A piece of work as it would be handed to another agent, and what it still lacks for that.

import type { CheckStatus } from "../evidence/decide.js";
import { describeCheck } from "../evidence/views.js";
import { code, firstFew, prose } from "../kernel/text.js";
import { isInTree, overlap, stemOf } from "../shared/paths.js";
import type { Phase, Workflow } from "../workflow/model.js";
import { isDone } from "../workflow/phases.js";

export interface Assignment {
  readonly task: string;
  readonly scope: readonly string[];
  /** The names of checks. */
  readonly proofs: readonly string[];
  readonly acceptance: readonly string[];
  /** What to read first. */
  readonly context: readonly string[];
}

/** The state of the project that the work is handed from. */
interface AssignmentContext {
  readonly hasWorkflow: boolean;
  /** The receiver, if one is named that Cairn does not know. */
  readonly stranger: string | null;
  readonly checks: readonly string[];
  readonly failing: readonly CheckStatus[];
  readonly missingContext: readonly string[];
  /** The ids of unanswered blocking questions. */
  readonly questions: readonly string[];
}

export interface Gap {
  readonly area: "scope" | "proof" | "acceptance" | "context" | "workflow" | "verification" | "receiver";
  readonly isBlocker: boolean;
  readonly text: string;
}

export interface Audit {
  readonly verdict: "ready" | "needs_work" | "blocked";
  readonly gaps: readonly Gap[];
}

export function auditOf(assignment: Assignment, project: AssignmentContext): Audit {
  const { scope, proofs, acceptance, context } = assignment;
  const { hasWorkflow, stranger, checks, failing, missingContext, questions } = project;
  const unbounded = scope.filter((path) => stemOf(path) === "." || !isInTree(path));
  const unnamed = proofs.filter((name) => !checks.includes(name));
  const found: readonly (readonly [Gap["area"], boolean, string | false])[] = [
    ["scope", true, scope.length === 0 && "No file is in scope: add --file"],
    ["scope", true, unbounded.length > 0 && `The scope has no bounds in the tree: ${firstFew(unbounded, 3)}`],
    ["proof", true, proofs.length === 0 && "No check would prove it: add --proof"],
    ["proof", true, unnamed.length > 0 && `cairn.json names no check ${firstFew(unnamed, 3)}`],
    ["acceptance", false, acceptance.length === 0 && "Nothing says when it is done: add --acceptance"],
    ["context", false, context.length === 0 && "There is nothing to read first: add --context"],
    ["context", false, missingContext.length > 0 && `There is no ${firstFew(missingContext, 3)}`],
    ["workflow", false, !hasWorkflow && "No workflow is open to hold the result: cairn start"],
    ["workflow", true, questions.length > 0 && `Question ${firstFew(questions, 3)} has no answer`],
    ...failing.map(
      (check) => ["verification", false, `Check ${check.name} ${describeCheck(check)}`] as const,
    ),
    ["receiver", false, stranger !== null && `${stranger} is no agent or worker that Cairn knows: see --to`],
  ];
  const gaps = found.flatMap(([area, isBlocker, text]) => (text === false ? [] : { area, isBlocker, text }));
  const isBlocked = gaps.some(({ isBlocker }) => isBlocker);
  const verdict = isBlocked ? "blocked" : gaps.length > 0 ? "needs_work" : "ready";
  return { verdict, gaps };
}

export function describeGap({ isBlocker, text }: Gap): string {
  return isBlocker ? `${text} (blocker)` : text;
}

/** The phases that are left, each in the first wave that follows its dependencies and shares no file with it. */
export function wavesOf({ phases }: Workflow): Phase[][] {
  const open = new Map(phases.filter((phase) => !isDone(phase)).map((phase) => [phase.id, phase]));
  const stems = new Map(phases.map(({ id, files }) => [id, files.length === 0 ? ["."] : files.map(stemOf)]));
  const clashes = (one: Phase, other: Phase): boolean =>
    overlap(stems.get(one.id) ?? [], stems.get(other.id) ?? []);
  const waves: Phase[][] = [];
  while (open.size > 0) {
    const ready = [...open.values()].filter(({ dependsOn }) => !dependsOn.some((id) => open.has(id)));
    const wave: Phase[] = [];
    // Clones can add phases that wait for each other, and then none is ready.
    for (const phase of ready.length > 0 ? ready : [...open.values()].slice(0, 1))
      if (!wave.some((other) => clashes(phase, other))) wave.push(phase);
    for (const { id } of wave) open.delete(id);
    waves.push(wave);
  }
  return waves;
}

/** Markdown that any agent can be given. */
export function packMarkdown(pack: Assignment & Audit & { readonly to: string }): string {
  const { to, task, scope, proofs, acceptance, context, gaps } = pack;
  const sections = {
    Task: [prose(task)],
    "Read first": [code("cairn resume"), ...context.map(code)],
    "Change only": scope.map(code),
    "Done when": acceptance.map(prose),
    "Prove it with": proofs.map((name) => code(`cairn check ${name}`)),
    "Hand back with": [code('cairn handoff --summary "…" --next "…"')],
    "Gaps in this pack": gaps.map((gap) => prose(describeGap(gap))),
  };
  const body = Object.entries(sections).flatMap(([title, lines]) =>
    lines.length === 0 ? [] : ["", `### ${title}`, "", ...lines.map((line) => `- ${line}`)],
  );
  return [`## Pack for ${prose(to)}`, ...body].join("\n");
}
