// Decides from the log whether content may be merged.
import type { NamedCheck } from "../evidence/checks.js";
import { type CheckStatus, judgeRequired } from "../evidence/decide.js";
import type { Receipt } from "../evidence/state.js";
import { describeCheck } from "../evidence/views.js";
import type { EventOf } from "../kernel/event.js";
import type { TaskCompleted } from "../team/events.js";
import { type Override, overrideIn, type Workflow } from "../workflow/state.js";

export interface GateReceipt extends Receipt {
  /** Whether a checkpoint by a trusted key covers it. */
  readonly isSigned: boolean;
}

interface GateEvidence {
  /** Newest first. */
  readonly receipts: readonly GateReceipt[];
  readonly named: readonly NamedCheck[];
  readonly fingerprint: string;
  readonly requiresSignature: boolean;
  /** The id of the newest repair. */
  readonly lastRepair: string | null;
}

export interface GateCheck {
  readonly name: string;
  readonly passed: boolean;
  /** The evidence: a receipt, a receipt with a trusted signature, or a run by the gate itself. */
  readonly proof: "receipt" | "signed receipt" | "rerun";
  readonly detail: string;
  readonly receipt: string | null;
}

/** The base's checks, which the change cannot weaken, and any that the change adds. */
export function checksToEnforce(base: readonly NamedCheck[], head: readonly NamedCheck[]): NamedCheck[] {
  return [...base, ...head.filter(({ name }) => base.every((check) => check.name !== name))];
}

/** If no check is required, the checks that ran on this content are judged, so the gate never passes without evidence. */
export function judgeForGate(evidence: GateEvidence): GateCheck[] {
  const { receipts, named, fingerprint } = evidence;
  const ranOnIt = receipts.filter(({ before }) => before === fingerprint).map(({ name }) => name);
  const names = named.some(({ isRequired }) => isRequired) ? [] : ranOnIt;
  return judgeRequired(names, evidence).map((status) => {
    const isSigned = receipts.some(({ id, isSigned }) => isSigned && id === status.receipt?.id);
    const objection = reasonToFail(status, isSigned, evidence);
    return {
      name: status.name,
      passed: objection === null,
      proof: isSigned ? "signed receipt" : "receipt",
      detail: objection ?? describeCheck(status),
      receipt: status.receipt?.id ?? null,
    };
  });
}

function reasonToFail(status: CheckStatus, isSigned: boolean, evidence: GateEvidence): string | null {
  if (status.standing !== "fresh") return describeCheck(status);
  if (evidence.requiresSignature && !isSigned) return "passed, but no trusted signature covers its receipt";
  const isBeforeRepair = evidence.lastRepair !== null && (status.receipt?.id ?? "") < evidence.lastRepair;
  return isBeforeRepair ? "passed before a repair, which may have lost a later failure" : null;
}

interface GatedChange {
  readonly receipts: readonly Receipt[];
  readonly completions: readonly EventOf<typeof TaskCompleted>[];
  readonly fingerprint: string;
  readonly branch: string | null;
  /** The lowest event id after the work branched from its base. */
  readonly since: string;
}

/** An override in a workflow or in a task. */
export type GateOverride = Override & { readonly workflow: string | null; readonly task: string | null };

/** Every override that may be relevant to the change. Only older overrides of unrelated work are left out. */
export function overridesOf(workflows: Iterable<Workflow>, change: GatedChange): GateOverride[] {
  const tested = new Set(
    change.receipts.filter(({ before }) => before === change.fingerprint).map(({ workflow }) => workflow),
  );
  const ofWorkflows = [...workflows].flatMap(({ id, branch, landmark, closing, overrides }) => {
    const hasSeenIt = [landmark.tree, closing?.tree].some((tree) => tree?.fingerprint === change.fingerprint);
    const isRelated = tested.has(id) || hasSeenIt || (branch !== null && branch === change.branch);
    return overrides
      .filter((override) => isRelated || override.id >= change.since)
      .map((override) => ({ ...override, workflow: id, task: null }));
  });
  const ofTasks = change.completions.flatMap((event) => {
    const { task, tree } = event.data;
    const override = overrideIn(event);
    const isRelated = tree?.fingerprint === change.fingerprint || event.id >= change.since;
    return override !== null && isRelated ? [{ ...override, phase: null, workflow: null, task }] : [];
  });
  return [...ofWorkflows, ...ofTasks];
}
