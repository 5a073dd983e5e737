// Fills in an assignment from the workflow and the manifest, and audits it.

import { existsSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import { declaredAgent, isMeantFor } from "../../../projections/context/manifest.js";
import { decisionIndex, unanswered } from "../../../projections/decisions/state.js";
import { type Assignment, type Audit, auditOf } from "../../../projections/delegation/assignment.js";
import type { DelegationPolicy } from "../../../projections/delegation/policy.js";
import { filesNamedIn } from "../../../projections/delegation/scope.js";
import { requireCheckName, requiredNames } from "../../../projections/evidence/checks.js";
import { judgeCheck } from "../../../projections/evidence/decide.js";
import { isInTree, plainPath, stemOf } from "../../../projections/shared/paths.js";
import { blockingQuestions } from "../../../projections/workflow/gate.js";
import type { Phase, Workflow } from "../../../projections/workflow/model.js";
import { checksOfPhase } from "../../../projections/workflow/phases.js";
import { attempt, type Op, type OpGen, op, query } from "../../operation/context.js";
import type { Workspace } from "../../platform/workspace.js";
import { TARGETS } from "../agents/install/targets.js";
import { manifestSetting } from "../context/manifest.js";
import { evidenceAt } from "../evidence/evidence.js";
import { workflowAt } from "../workflow/owner.js";
import type { TermsInput } from "./handoff.js";
import { delegationPolicy } from "./settings.js";

export type Audited = Assignment & Audit;

interface Auditor {
  readonly workflow: Workflow | null;
  readonly policy: DelegationPolicy;
  /** Fields that the input omits are taken from the phase. */
  audit(phase: Phase | null, receiver?: string): Audited;
}

const INSTRUCTION_FILES = ["AGENTS.md", "CLAUDE.md"];

export function openWorkflowAt(here: Workspace, name: string | undefined): Op<Workflow | null> {
  return Effect.map(workflowAt(here, name), (chosen) => (chosen?.status === "open" ? chosen : null));
}

/** The phase's files, or else those that the task names. */
export function plannedFiles({ root }: Workspace, task: string, phase: Phase | null): readonly string[] {
  if (phase?.files.length) return phase.files;
  return filesNamedIn(task, (path) => isInTree(path) && existsSync(join(root, path))).map(plainPath);
}

export const auditorAt = op(function* (
  here: Workspace,
  input: TermsInput & { readonly task?: string | undefined },
): OpGen<Auditor> {
  const workflow = yield* openWorkflowAt(here, input.workflow);
  const [policy, manifest] = yield* attempt(() =>
    Promise.all([here.setting(delegationPolicy), here.setting(manifestSetting)]),
  );
  const evidence = yield* evidenceAt(here, workflow?.id ?? null);
  const open = yield* query({ decisionIndex }, (states) => unanswered(states.decisionIndex));
  const known = [TARGETS, policy.workers, manifest?.agents ?? []]
    .flat()
    .map(({ name }) => name.toLowerCase());
  const exists = (path: string): boolean => existsSync(join(here.root, stemOf(path)));
  const inTree = (paths: readonly string[] | undefined): string[] | undefined =>
    paths?.map((path) => here.pathInTree(path));

  const audit: Auditor["audit"] = (phase, receiver = input.to) => {
    const roles = (manifest && declaredAgent(manifest, receiver ?? "")?.roles) ?? [];
    const hot = manifest?.sources.filter((source) => source.tier === "hot" && isMeantFor(source, roles));
    const planned = workflow && phase ? checksOfPhase(workflow, phase) : [];
    const task = input.task ?? phase?.title ?? workflow?.goal ?? "";
    const assignment = {
      task,
      scope: inTree(input.files) ?? plannedFiles(here, task, phase),
      proofs: requiredNames(evidence.named, [...planned, ...(input.proofs ?? []).map(requireCheckName)]),
      acceptance: input.acceptance ?? phase?.acceptance ?? [],
      context:
        inTree(input.context) ??
        (hot?.length ? hot.map(({ path }) => path) : INSTRUCTION_FILES.filter(exists)),
    };
    const surroundings = {
      hasWorkflow: workflow !== null,
      stranger: receiver === undefined || known.includes(receiver.toLowerCase()) ? null : receiver,
      checks: evidence.named.map(({ name }) => name),
      failing: assignment.proofs
        .map((name) => judgeCheck(name, evidence))
        .filter(({ standing }) => standing === "failed"),
      missingContext: assignment.context.filter((path) => !exists(path)),
      questions:
        workflow === null ? [] : blockingQuestions(open, workflow.id, phase?.id ?? null).map(({ id }) => id),
    };
    return { ...assignment, ...auditOf(assignment, surroundings) };
  };
  return { workflow, policy, audit };
});
