// Runs a worker under its contract, and writes the one receipt.

import * as Effect from "effect/Effect";
import {
  type Contract,
  faultOfRun,
  outcomeOfProofs,
  proofOf,
  straysOf,
} from "../../../projections/delegation/contract.js";
import { WorkerRan } from "../../../projections/delegation/events.js";
import type { DelegationPolicy, Worker } from "../../../projections/delegation/policy.js";
import { delegation, type Run, runs } from "../../../projections/delegation/state.js";
import type { PolicyMatch } from "../../../projections/guard/verdict.js";
import { cappedPaths } from "../../../projections/workflow/gate.js";
import {
  attempt,
  CurrentCall,
  type Op,
  type OpGen,
  op,
  query,
  record,
  redactor,
  withJournal,
} from "../../operation/context.js";
import { Capture } from "../../platform/capture.js";
import { runCommand } from "../../platform/run-command.js";
import type { Workspace } from "../../platform/workspace.js";
import { check } from "../check/check.js";
import type { Checked } from "../check/run.js";
import { currentTree } from "../evidence/trees.js";
import { matchPolicies } from "../guard/judge.js";

interface Execution {
  readonly contract: Contract;
  readonly worker: Worker;
  readonly policy: DelegationPolicy;
  readonly timeoutSeconds: number;
  readonly facts: Pick<Run, "worker" | "profile" | "kind" | "workflow" | "authority" | "approval" | "isReal">;
}

const UNREADABLE = "(the tree could not be read after the run)";

/** The policies that block these files or commands, or that need a review first. */
export function restrictionsOn(
  here: Workspace,
  files: readonly string[],
  commands: readonly string[],
): Op<PolicyMatch[]> {
  return withJournal(async (journal) => {
    const findings = await matchPolicies(journal, here, { files, commands, intent: null }, false);
    return findings.filter(({ effect }) => effect === "block" || effect === "review");
  });
}

export const runWorker = op(function* (
  here: Workspace,
  { contract, worker, policy, timeoutSeconds, facts }: Execution,
): OpGen<Run> {
  const { task, command, scope, expects } = contract;
  const { signal, onOutput } = yield* CurrentCall;
  const stdout = new Capture();
  const before = yield* attempt(() => here.tree());
  const { outcome, exitCode, durationMs, output } = yield* attempt((interruption) =>
    runCommand({
      command,
      cwd: here.root,
      timeoutSeconds,
      signals: [signal, interruption],
      inheritsInput: false,
      onOutput: (chunk, stream) => {
        if (stream === "stdout") stdout.add(stream, Buffer.from(chunk));
        return onOutput?.(chunk, stream);
      },
    }),
  );
  // A worker that has run gets its receipt, whatever it did to the tree.
  const after = yield* currentTree(here);
  const changed = after?.changesSince(before).map(({ path }) => path) ?? [];
  const forbidden = (yield* restrictionsOn(here, changed, [])).flatMap(({ matched }) => matched);
  const strays =
    after === null
      ? [UNREADABLE]
      : [...new Set([...straysOf(changed, contract, worker, policy), ...forbidden])];
  const printed = stdout.finish().text;
  const missing = expects.filter((fragment) => !printed.includes(fragment));
  const fault = faultOfRun(outcome === "passed", strays, missing);

  const proofs: Run["proofs"][number][] = [];
  for (const name of fault === null ? contract.proofs : []) {
    const ran = yield* Effect.orElseSucceed(
      check.run({ name, workflow: facts.workflow ?? undefined }),
      () => null,
    );
    if (ran === null) break;
    proofs.push(proofOf(ran as Checked, after?.fingerprint));
  }
  const redacted = (yield* redactor).text(output.finish().text);
  const { event } = yield* record(WorkerRan, {
    ...facts,
    ...{ task, command, scope, missing, exitCode, durationMs, proofs },
    outcome: fault ?? outcomeOfProofs(contract, proofs),
    before: before.fingerprint,
    after: after?.fingerprint ?? null,
    output: yield* withJournal((journal) => journal.putBlob(Buffer.from(redacted))),
    changed: cappedPaths(changed).paths,
    strays: cappedPaths(strays).paths,
  });
  return yield* query({ delegation }, (states) => runs.get(states.delegation, event.id) as Run);
});
