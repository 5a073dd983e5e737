// Companion's current workflow. A later import advances it, unless that would bypass one of Cairn's gates.

import { decisionIndex, unanswered } from "../../../projections/decisions/state.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import { type JsonRecord, objectOf, objectsOf } from "../../../projections/kernel/json.js";
import { Redactor } from "../../../projections/kernel/redaction/redact.js";
import { WorkflowFinished, WorkflowStarted } from "../../../projections/workflow/events.js";
import { blockingQuestions } from "../../../projections/workflow/gate.js";
import { storedPhases } from "../../../projections/workflow/keys.js";
import type { Workflow } from "../../../projections/workflow/model.js";
import { checksOfWorkflow } from "../../../projections/workflow/phases.js";
import {
  NO_PLAN,
  type PlannedPhase,
  requireFewEnough,
  resolvePlan,
} from "../../../projections/workflow/plan/plan.js";
import { WORKFLOW_VIEWS } from "../../../projections/workflow/roster.js";
import { checksSetting } from "../evidence/settings.js";
import { type ImportBatch, textIn, textsIn } from "./batch.js";
import {
  claimsIn,
  closingOf,
  planStepOf,
  readPhase,
  readPhaseDecisions,
  WORKFLOW_FILE,
} from "./snipara-phases.js";

/** The worktree name for an imported workflow, if this worktree already has an open one. */
const ELSEWHERE = "imported";

async function readFinish(batch: ImportBatch, workflow: string, state: JsonRecord): Promise<void> {
  const found = await batch.folder.object("workflow/final-report.json");
  const report = found?.workflowId === state.workflowId ? (found ?? {}) : {};
  if (found !== null && report !== found)
    batch.folder.leaveOut("workflow/final-report.json: it is of another workflow");
  const [changed, closeout] = [objectOf(report.changed), objectOf(report.closeout)];
  const closing = closingOf(changed.summary ?? objectOf(state.lastCommit).summary, changed.files, {
    why: textIn(objectOf(report.rationale).text),
    claims: claimsIn([objectOf(report.evidence).items]),
    risks: textsIn(closeout.risks),
  });
  const data = { workflow, ...closing, next: textIn(closeout.nextStep), uncommitted: null };
  batch.add(WorkflowFinished, data, { identity: [workflow, "finished"], at: state.updatedAt });
}

/** Why a later import may not advance the workflow. Null if it may. */
async function reasonNotToAdvance(
  { here, journal }: ImportBatch,
  known: Workflow,
  planned: readonly PlannedPhase[],
): Promise<string | null> {
  if (known.status !== "open") return "it is closed here";
  if (known.phases.map(({ id }) => id).join() !== planned.map(({ id }) => id).join())
    return "its phases differ here";
  const isChecked =
    checksOfWorkflow(known).length > 0 ||
    (await here.setting(checksSetting)).some(({ isRequired }) => isRequired);
  const isAsked = await journal.query(
    { decisionIndex },
    (states) => blockingQuestions(unanswered(states.decisionIndex), known.id, null).length > 0,
  );
  return isChecked || isAsked ? "its gates are now Cairn's" : null;
}

function plannedIn(batch: ImportBatch, phases: readonly JsonRecord[]): readonly PlannedPhase[] | null {
  try {
    requireFewEnough(phases.length);
    // An id would show a secret in another spelling, so it is made from redacted text.
    const steps = new Redactor(batch.journal.author.surroundings).value(phases.map(planStepOf));
    return resolvePlan({ ...NO_PLAN, steps }).phases;
  } catch (error) {
    if (!(error instanceof CairnError)) throw error;
    batch.folder.leaveOut(`${WORKFLOW_FILE}: ${error.message}`);
    return null;
  }
}

/** Returns the workflow's id. */
export async function readWorkflow(batch: ImportBatch): Promise<string | null> {
  const { folder, here } = batch;
  const state = await folder.object(WORKFLOW_FILE);
  const [goal, phases] = [textIn(state?.goal), objectsOf(state?.phases)];
  if (state !== null && goal === null) folder.leaveOut(`${WORKFLOW_FILE}: it holds no goal`);
  const planned = plannedIn(batch, phases);
  if (state === null || goal === null || planned === null) return null;
  const workflow = batch.hashOf([state.workflowId, state.createdAt]).slice(0, 10);
  const { known, hasConflict } = await batch.journal.query(WORKFLOW_VIEWS, (states) => ({
    known: structuredClone(states.workflows.get(workflow)),
    hasConflict: states.roster.open.some(({ worktree }) => worktree === here.worktree),
  }));
  const facts = {
    workflow,
    worktree: hasConflict ? ELSEWHERE : here.worktree,
    checks: [],
    phases: storedPhases(planned),
    tree: null,
  };
  const details = planned.map(({ title, description, acceptance, files }) => ({
    title,
    description,
    acceptance,
    files,
  }));
  const words = { goal, branch: hasConflict ? null : here.branch, folder: here.folder, details };
  batch.add(WorkflowStarted, { ...facts, ...words }, { identity: [workflow], at: state.createdAt });

  const gate = known === undefined ? null : await reasonNotToAdvance(batch, known, planned);
  for (const [index, phase] of phases.entries()) {
    const { id, key } = planned[index] as PlannedPhase;
    const place = { workflow, phase: known?.phases.find((other) => other.id === id)?.key ?? key };
    readPhaseDecisions(batch, place, phase);
    folder.leaveOut(
      `${WORKFLOW_FILE}: a gate of a phase, which is no command that Cairn can run`,
      textsIn(phase.gates).length,
    );
    if (gate === null) readPhase(batch, place, phase);
    else if (known?.phases[index]?.status !== phase.status)
      folder.leaveOut(`${WORKFLOW_FILE}: the status of a phase, since ${gate}`);
  }
  for (const part of ["runtime", "coordination", "judgment", "agentContext", "phaseCommitReceipts"])
    if (state[part]) folder.leaveOut(`${WORKFLOW_FILE}: its ${part}`);
  if (state.status === "completed" && gate === null) await readFinish(batch, workflow, state);
  else if (state.status === "completed" && known?.status === "open")
    folder.leaveOut(`${WORKFLOW_FILE}: its completion, since ${gate}`);
  return workflow;
}
