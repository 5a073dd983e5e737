import * as Schema from "effect/Schema";
import { decisionIndex } from "../../../projections/decisions/state.js";
import { type Contract, commandOf, objectionsTo } from "../../../projections/delegation/contract.js";
import { type Risk, workerNamed } from "../../../projections/delegation/policy.js";
import { riskOf, workKindOf } from "../../../projections/delegation/routing.js";
import { delegation, type Run } from "../../../projections/delegation/state.js";
import { trustCovering, trustOf } from "../../../projections/delegation/trust.js";
import { requireCheckName, requiredNames } from "../../../projections/evidence/checks.js";
import { describeMatch } from "../../../projections/guard/verdict.js";
import { firstFew, oneLine, shellWords } from "../../../projections/kernel/text.js";
import { sheet } from "../../../projections/shared/rendering.js";
import { Argument } from "../../../projections/shared/schema.js";
import { timeAt } from "../../operation/clock.js";
import { fail, type OpGen, query, setting, withJournal, workspace } from "../../operation/context.js";
import { flag, list, seconds, text, workflow } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { checksSetting } from "../evidence/settings.js";
import { owningWorkflow } from "../workflow/owner.js";
import { authorise } from "./authority.js";
import { restrictionsOn, runWorker } from "./execution.js";
import { delegationPolicy, kind, pairingOf } from "./settings.js";

export interface Delegated {
  readonly contract: Contract;
  readonly risk: Risk;
  readonly isTrusted: boolean;
  /** Why the worker may not run, even with approval. */
  readonly objections: readonly string[];
  /** Null after a dry run. */
  readonly receipt: Run | null;
}

const DEFAULT_TIMEOUT_SECONDS = 1800;

function delegatedText({ contract, risk, isTrusted, objections, receipt }: Delegated): string {
  const { worker, command, scope, expects, proofs } = contract;
  if (receipt === null) {
    const next =
      objections.length > 0 ? "It cannot run." : `Add --execute${isTrusted ? "" : ", which needs approval"}.`;
    return sheet(`A dry run of ${worker}, for ${contract.kind} work of ${risk} risk. ${next}`, {
      Command: shellWords(command),
      Writes: scope,
      Prints: expects,
      Proof: proofs,
      Refused: objections,
    });
  }
  const { id, outcome, exitCode, changed, strays, missing } = receipt;
  const result = `${outcome.replaceAll("_", " ")}, with exit ${exitCode}`;
  return sheet(`The run of ${worker}: ${result}. Receipt ${id}.`, {
    Changed: firstFew(changed, 10) || null,
    "Out of scope, and not undone": firstFew(strays, 10) || null,
    "Not printed": missing,
    Proof: receipt.proofs.map(
      ({ name, isFresh }) => `${name} ${isFresh ? "passed" : "did not pass on this content"}`,
    ),
    Review: outcome === "passed" ? `cairn delegate review ${id} accept` : null,
  });
}

export const run = defineOperation({
  name: "delegate run",
  description: "Run a worker within a write scope, and prove its work; a dry run unless --execute is given",
  example: 'cairn delegate run docs --task "Describe the login" --scope docs --proof test',
  input: {
    worker: text("a worker of cairn.json"),
    task: text("what it is to do, which replaces {task} in its command"),
    scopes: list("a file, folder or pattern that it may change (default: the worker's writeScope)"),
    proofs: list("a check that must pass, besides those that are required"),
    expects: list("text that it must print"),
    kind,
    execute: flag("really run it"),
    trial: flag("it is a benchmark or a fixture, and earns no trust"),
    timeout: seconds(`stop it after this many seconds (default: ${DEFAULT_TIMEOUT_SECONDS})`),
    command: Schema.optional(
      Schema.Array(Argument).annotate({ description: "a command in place of the worker's own" }),
    ),
    workflow,
  },
  cli: { positional: ["worker"], trailing: "command" },
  *run(input): OpGen<Delegated> {
    const here = yield* workspace;
    const policy = yield* setting(delegationPolicy);
    const checks = yield* setting(checksSetting);
    const worker = workerNamed(policy, input.worker);
    const scope = input.scopes?.map((path) => here.pathInTree(path)) ?? worker.writeScope ?? [];
    const isOwnCommand = !input.command?.length;
    const contract = {
      worker: worker.name,
      task: input.task,
      kind: input.kind ?? workKindOf(scope),
      command: isOwnCommand ? commandOf(worker, input.task) : (input.command ?? []),
      scope,
      expects: input.expects ?? [],
      proofs: requiredNames(checks, (input.proofs ?? []).map(requireCheckName)),
    };
    const restrictions = yield* restrictionsOn(here, scope, [shellWords(contract.command)]);
    const objections = [
      ...objectionsTo(contract, worker, policy, checks),
      ...restrictions.map(describeMatch),
    ];
    const [risk, pairing] = [riskOf(contract, policy), pairingOf(worker, contract.kind)];
    const trust = yield* query({ delegation, decisionIndex }, (states) =>
      trustOf(states, pairing, policy, timeAt()),
    );
    const trusted = trustCovering(trust, worker, risk, isOwnCommand);
    const answer = { contract, risk, isTrusted: trusted !== null, objections };
    if (!input.execute) return { ...answer, receipt: null };
    if (objections.length > 0) {
      const problem = oneLine(`${worker.name} may not run: ${objections.join("; ")}.`);
      return yield* fail("NOT_ALLOWED", problem, "Leave out --execute to see the whole contract.");
    }
    const owner = yield* owningWorkflow(here, input.workflow);
    yield* withJournal((journal) => journal.requireWritable("work"));
    const authority = yield* authorise(contract, pairing, trusted);
    const facts = { ...pairing, ...authority, workflow: owner, isReal: isOwnCommand && !input.trial };
    const timeoutSeconds = input.timeout ?? DEFAULT_TIMEOUT_SECONDS;
    return {
      ...answer,
      receipt: yield* runWorker(here, { contract, worker, policy, timeoutSeconds, facts }),
    };
  },
  text: delegatedText,
  exitStatus: ({ objections, receipt }) =>
    objections.length === 0 && (receipt?.outcome ?? "passed") === "passed" ? 0 : 1,
});
