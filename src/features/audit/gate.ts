import * as Effect from "effect/Effect";
import type { GateWeakening } from "../../../projections/audit/gate.js";
import {
  type GateCheck,
  type GateOverride,
  judgeForGate,
  overridesOf,
} from "../../../projections/audit/gate.js";
import type { Workflow } from "../../../projections/workflow/model.js";
import { workflows } from "../../../projections/workflow/state.js";
import { integrityOf } from "../../engine/audit/integrity.js";
import type { Checkpoint } from "../../engine/log/checkpoint.js";
import type { Repair } from "../../engine/log/corrections.js";
import type { Problem } from "../../engine/log/verify.js";
import { foldOf } from "../../engine/replay/folds.js";
import type { Journal } from "../../engine/replay/journal.js";
import {
  attempt,
  CurrentCall,
  type Op,
  type OpGen,
  op,
  withJournal,
  workspace,
} from "../../operation/context.js";
import { flag, list } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import type { Workspace } from "../../platform/workspace.js";
import type { Coverage } from "./gate-evidence.js";
import { gateLines } from "./gate-text.js";
import { rerun } from "./rerun.js";
import { reviewFields, reviewOf } from "./review.js";
import { type GateSubject, subjectOf } from "./subject.js";
import { checkSignature, enclosedCheckpoint, mismatches, readCheckpoint, syncedSignatures } from "./trust.js";
import { exitStatusOf } from "./verify.js";

export interface GateReport extends Pick<GateSubject, "head" | "base"> {
  readonly ok: boolean;
  readonly fingerprint: string;
  /** What is wrong with the ledger or its signatures. */
  readonly problems: readonly Problem[];
  readonly checks: readonly GateCheck[];
  readonly overrides: readonly GateOverride[];
  /** How the checks ask less than the base's. */
  readonly weakenings: readonly GateWeakening[];
  readonly repairs: readonly Repair[];
  /** Why the content does not pass. */
  readonly refusals: readonly string[];
}

interface GateOptions {
  readonly rerun?: boolean | undefined;
  readonly baseTests?: boolean | undefined;
  readonly requireSignature?: boolean | undefined;
  readonly checkpoints?: readonly string[] | undefined;
}

export const gate = defineOperation({
  name: "audit gate",
  description: "For CI: pass only if the required checks passed on this content",
  example: "cairn audit gate --base origin/main",
  input: {
    ...reviewFields,
    rerun: flag("run the required checks here, and trust no receipt"),
    requireSignature: flag("count only receipts that a trusted key has signed"),
    checkpoints: list("a checkpoint's file, which the ledger must still hold"),
  },
  cli: { runsUntilStopped: true },
  *run(input): OpGen<GateReport> {
    const here = yield* workspace;
    return yield* judge(
      here,
      attempt(() => subjectOf(here, input)),
      input,
    );
  },
  text: (report) => gateLines(report).join("\n"),
  exitStatus: exitStatusOfGate,
});

/** The ledger is verified before the subject is read. */
export const judge = op(function* (
  here: Workspace,
  readSubject: Op<GateSubject>,
  input: GateOptions,
): OpGen<GateReport> {
  const call = yield* CurrentCall;
  const { problems: damage, repairs } = yield* withJournal((journal) =>
    integrityOf(journal, call, [foldOf(workflows)]),
  );
  const nothing = { checks: [], overrides: [], weakenings: [], repairs, refusals: [] };
  const asksRerun = Effect.map(readSubject, ({ policy }) => policy.rerun === true);
  // A rerun needs no receipt, and the author of a fork cannot sync.
  const needsNoLedger =
    damage[0]?.code === "NO_LEDGER" && (input.rerun || (yield* Effect.orElseSucceed(asksRerun, () => false)));
  if (damage.length > 0 && !needsNoLedger)
    return { ok: false, problems: damage, head: null, base: null, fingerprint: "", ...nothing };

  const subject = yield* readSubject;
  const { head, base, tree, policy } = subject;
  const requiresSignature = input.requireSignature || policy.requireSignature === true;
  const given = yield* attempt(() =>
    Promise.all((input.checkpoints ?? []).map((path) => readCheckpoint(here, path))),
  );
  const { problems, signed } = yield* withJournal((journal) =>
    signedHeads(journal, subject, given, requiresSignature),
  );
  const { record, evidence, change, weakenings } = yield* reviewOf(
    here,
    subject,
    signed,
    input.baseTests || policy.baseTests === true,
  );
  const isExplainable =
    head !== null && [...(evidence.differences?.values() ?? [])].some(({ length }) => length > 0);
  const uncommitted = isExplainable ? yield* attempt(() => here.changed().catch(() => [])) : [];
  const byReceipt = judgeForGate({ ...evidence, ...record, uncommitted, requiresSignature });
  const reruns = input.rerun || policy.rerun ? yield* rerun(here, subject) : null;
  const checks = reruns === null ? byReceipt : [...reruns, ...(requiresSignature ? byReceipt : [])];

  const overrides = yield* withJournal((journal) =>
    journal.entities(workflows, (all) =>
      structuredClone(overridesOf(all.values() as Iterable<Workflow>, change)),
    ),
  );
  const refusals = [
    checks.filter(({ passed }) => !passed).map(({ name, detail }) => `check ${name} ${detail}`),
    (reruns ?? checks).length > 0
      ? []
      : `cairn.json requires no check${reruns ? "" : ", and none has run on this content"}`,
    weakenings.some(({ reason }) => reason === null)
      ? 'the checks were weakened, and no reason is on record (restore them, or run: cairn audit explain --reason "…")'
      : [],
    policy.allowOverrides === false && overrides.length + weakenings.length > 0
      ? "cairn.json allows no overrides"
      : [],
  ].flat();
  const ok = problems.length === 0 && refusals.length === 0;
  return {
    ok,
    problems,
    head,
    base,
    fingerprint: tree.fingerprint,
    checks,
    overrides,
    weakenings,
    repairs,
    refusals,
  };
});

export function exitStatusOfGate({ ok, problems }: GateReport): number {
  return Math.max(exitStatusOf(problems), ok ? 0 : 1);
}

/** The heads signed by keys that the base branch trusts. */
async function signedHeads(
  journal: Journal,
  { trusted }: GateSubject,
  given: readonly Checkpoint[],
  isRequired: boolean,
): Promise<{ readonly problems: Problem[]; readonly signed: Coverage[] }> {
  const enclosed = await enclosedCheckpoint(journal);
  const problems: Problem[] = [];
  const signed: Coverage[] = (await syncedSignatures(journal, trusted))
    .filter(({ isTrusted, holds }) => isTrusted && holds)
    .map(({ chain, commit }) => ({ chain, size: commit + 1 }));
  for (const checkpoint of enclosed === null ? given : [...given, enclosed]) {
    const { signer, problems: untrusted } = checkSignature(checkpoint, trusted);
    const differences = await mismatches(journal, checkpoint);
    problems.push(...differences, ...(isRequired || checkpoint !== enclosed ? untrusted : []));
    if (signer !== null && differences.length === 0) signed.push(...checkpoint.heads);
  }
  return { problems, signed };
}
