import type { GateWeakening } from "../../../projections/audit/gate.js";
import {
  type GateCheck,
  type GateOverride,
  judgeForGate,
  overridesOf,
} from "../../../projections/audit/gate.js";
import { counted, oneLine } from "../../../projections/kernel/text.js";
import type { Workflow } from "../../../projections/workflow/model.js";
import { workflows } from "../../../projections/workflow/state.js";
import { describeOverride } from "../../../projections/workflow/views.js";
import { describeProblem, describeRepair, integrityOf } from "../../engine/audit/integrity.js";
import type { Checkpoint } from "../../engine/log/checkpoint.js";
import type { Repair } from "../../engine/log/corrections.js";
import type { Problem } from "../../engine/log/verify.js";
import { foldOf } from "../../engine/replay/folds.js";
import type { Journal } from "../../engine/replay/journal.js";
import { attempt, CurrentCall, type OpGen, withJournal, workspace } from "../../operation/context.js";
import { flag, list } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import type { Coverage } from "./gate-evidence.js";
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
    const call = yield* CurrentCall;
    const { problems: damage, repairs } = yield* withJournal((journal) =>
      integrityOf(journal, call, [foldOf(workflows)]),
    );
    const nothing = { checks: [], overrides: [], weakenings: [], repairs, refusals: [] };
    if (damage.length > 0)
      return { ok: false, problems: damage, head: null, base: null, fingerprint: "", ...nothing };

    const subject = yield* attempt(() => subjectOf(here, input));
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
  },
  text: gateText,
  exitStatus: ({ ok, problems }) => Math.max(exitStatusOf(problems), ok ? 0 : 1),
});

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

function gateText(report: GateReport): string {
  const { ok, problems, head, base, fingerprint, checks, overrides, weakenings, repairs, refusals } = report;
  const policy = base === null ? "its own policy, since there is no base" : `the policy of ${base}`;
  return [
    ...(fingerprint === "" ? [] : [`Judging ${head?.slice(0, 12) ?? "the working tree"} by ${policy}.`]),
    ...problems.map(describeProblem),
    ...repairs.map((repair) => `Repaired: ${describeRepair(repair)}`),
    ...checks.map(
      ({ name, detail, proof, receipt }) =>
        `Check ${name} ${detail}${proof === "rerun" || receipt ? ` (${proof} ${receipt ?? "here"})` : ""}.`,
    ),
    ...overrides.map(
      (override) =>
        `Override${override.workflow ? ` in workflow ${override.workflow}` : ""}: ${describeOverride(override)}`,
    ),
    ...weakenings.map(
      ({ detail, reason, actor }) =>
        `Weakened: ${detail}${reason === null ? "" : ` Reason, from ${actor}: ${reason}`}`,
    ),
    ok
      ? `The gate passes${weakenings.length > 0 ? " as weakened" : ""}, with ${counted(overrides.length, "override")}.`
      : `The gate fails: ${[...(problems.length > 0 ? ["the ledger does not verify"] : []), ...refusals].join("; ")}.`,
  ]
    .map(oneLine)
    .join("\n");
}
