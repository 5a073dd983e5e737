// Decides from the log whether content may be merged.

import type { NamedCheck } from "../evidence/checks.js";
import type { Evidence } from "../evidence/decide.js";
import { type CheckStatus, isOnContent, judgeRequired } from "../evidence/decide.js";
import type { Weakening } from "../evidence/events.js";
import type { Receipt } from "../evidence/state.js";
import { describeCheck } from "../evidence/views.js";
import { reasonFor } from "../evidence/weakened.js";
import type { EventOf } from "../kernel/event.js";
import { firstFew } from "../kernel/text.js";
import type { TaskCompleted } from "../team/events.js";
import type { GateWeakened } from "../workflow/events.js";
import type { Override, Workflow } from "../workflow/model.js";
import { overrideIn } from "../workflow/state.js";

export interface GateReceipt extends Receipt {
  /** Whether a checkpoint by a trusted key covers it. */
  readonly isSigned: boolean;
}

interface GateEvidence extends Evidence {
  /** Newest first. */
  readonly receipts: readonly GateReceipt[];
  /** The files of the working tree that differ from the commit under review. */
  readonly uncommitted: readonly string[];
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
export function undeclaredChecks(evidence: Evidence): string[] {
  if (evidence.named.some(({ isRequired }) => isRequired)) return [];
  return evidence.receipts
    .filter((receipt) => isOnContent(receipt, evidence) && !receipt.details?.isOneOff)
    .map(({ name }) => name);
}

export function judgeForGate(evidence: GateEvidence): GateCheck[] {
  const { receipts } = evidence;
  return judgeRequired(undeclaredChecks(evidence), evidence).map((status) => {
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
  const local = status.changed.filter((path) => evidence.uncommitted.includes(path));
  if (status.standing === "stale" && local.length > 0)
    return `is stale: it passed with files that are not committed (${firstFew(local, 5)}). Commit, remove or ignore them, and rerun it`;
  if (status.standing !== "fresh") return describeCheck(status);
  if (evidence.requiresSignature && !isSigned) return "passed, but no trusted signature covers its receipt";
  const isBeforeRepair = evidence.lastRepair !== null && (status.receipt?.id ?? "") < evidence.lastRepair;
  return isBeforeRepair ? "passed before a repair, which may have lost a later failure" : null;
}

export interface GatedChange {
  /** The receipts that are for its content. */
  readonly tested: readonly Receipt[];
  readonly completions: readonly EventOf<typeof TaskCompleted>[];
  readonly reasons: readonly EventOf<typeof GateWeakened>[];
  readonly fingerprint: string;
  readonly branch: string | null;
  /** The lowest event id after the work branched from its base. */
  readonly since: string;
}

/** An override in a workflow or in a task. */
export type GateOverride = Override & { readonly workflow: string | null; readonly task: string | null };

/** `reason` is null if none is on record. */
export type GateWeakening = Weakening & { readonly reason: string | null; readonly actor: string | null };

/** Every override that may be relevant to the change. Only older overrides of unrelated work are left out. */
export function overridesOf(workflows: Iterable<Workflow>, change: GatedChange): GateOverride[] {
  const tested = new Set(change.tested.map(({ workflow }) => workflow));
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
    const weakenings = change.reasons.find(({ data }) => data.closing === event.id)?.data.weakenings;
    const isRelated = tree?.fingerprint === change.fingerprint || event.id >= change.since;
    return override !== null && isRelated
      ? [{ ...override, ...(weakenings && { weakenings }), phase: null, workflow: null, task }]
      : [];
  });
  return [...ofWorkflows, ...ofTasks];
}

/** A reason that was given for older, unrelated work does not count. */
export function withReasons(weakenings: readonly Weakening[], change: GatedChange): GateWeakening[] {
  const isRelated = ({ id, data }: EventOf<typeof GateWeakened>): boolean =>
    id >= change.since ||
    data.fingerprint === change.fingerprint ||
    (data.branch !== null && data.branch === change.branch) ||
    change.tested.some(({ workflow }) => workflow !== null && workflow === data.workflow);
  const reasons = change.reasons.filter(isRelated).map(({ actor, data }) => ({ ...data, actor }));
  return weakenings.map((weakening) => {
    const { reason = null, actor = null } = reasonFor(weakening, reasons) ?? {};
    return { ...weakening, reason, actor };
  });
}
