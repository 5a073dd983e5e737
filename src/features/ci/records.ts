// Gets the author's records. A push starts the job, so the sync that follows it may still be on its way.

import { setTimeout } from "node:timers/promises";
import * as Effect from "effect/Effect";
import { undeclaredChecks } from "../../../projections/audit/gate.js";
import { judgeRequired } from "../../../projections/evidence/decide.js";
import type { SyncProblem } from "../../engine/replay/pull.js";
import { CurrentCall, CurrentLedger, type OpGen, op } from "../../operation/context.js";
import type { Config } from "../../platform/config.js";
import { Workspace } from "../../platform/workspace.js";
import { reviewOf } from "../audit/review.js";
import type { GateSubject } from "../audit/subject.js";
import { sync } from "../sync/sync.js";

export interface Records {
  /** Whether a check has no receipt, passed or failed, for this content. */
  readonly lacksReceipts: boolean;
  readonly problems: readonly SyncProblem[];
}

interface RecordsRequest {
  readonly remote: string | undefined;
  readonly waitSeconds: number;
}

const POLL_MS = 3000;

export const recordsFor = op(function* (
  here: Workspace,
  subject: GateSubject,
  { remote, waitSeconds }: RecordsRequest,
): OpGen<Records> {
  const { signal, onOutput } = yield* CurrentCall;
  const deadline = performance.now() + waitSeconds * 1000;
  const needsReceipts = !subject.policy.rerun || subject.policy.requireSignature === true;
  for (let round = 1; ; round++) {
    const problems = yield* pull(here, subject.config, remote);
    const { evidence, weakenings } = yield* reviewOf(here, subject, [], false);
    const checks = judgeRequired(undeclaredChecks(evidence), evidence);
    const lacksReceipts =
      checks.length === 0 || checks.some(({ standing }) => standing === "missing" || standing === "stale");
    const isIncomplete = (lacksReceipts && needsReceipts) || weakenings.some(({ reason }) => reason === null);
    const leftMs = deadline - performance.now();
    if (!isIncomplete || leftMs <= 0 || signal?.aborted) return { lacksReceipts, problems };
    if (round === 1)
      onOutput?.(Buffer.from(`Waiting up to ${waitSeconds} s for the author's sync.\n`), "stderr");
    yield* Effect.promise(() => setTimeout(Math.min(POLL_MS, leftMs), null, { signal }).catch(() => null));
  }
});

/** It goes by the base's `acceptedKeys`, so that a change cannot add its own. */
const pull = op(function* (
  here: Workspace,
  config: Config,
  remote: string | undefined,
): OpGen<readonly SyncProblem[]> {
  const ledger = yield* CurrentLedger;
  const { store } = ledger.journal;
  if (!store.isFolder) return [];
  const asBase = new Workspace(here.cwd, store.location, here.settingKeys);
  asBase.config = async (): Promise<Config> => config;
  const pulling = sync.run({ remote, pullOnly: true });
  return (yield* Effect.provideService(pulling, CurrentLedger, { ...ledger, workspace: () => asBase }))
    .problems;
});
