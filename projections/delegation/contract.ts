// What a worker is to do, fixed before it runs, and how its run is judged.

import type { NamedCheck } from "../evidence/checks.js";
import type { Receipt } from "../evidence/state.js";
import { isSteady } from "../evidence/views.js";
import { covered } from "../guard/patterns.js";
import { firstFew, shellWords } from "../kernel/text.js";
import { within } from "../shared/paths.js";
import { programOf, simpleCommands } from "../shared/shell.js";
import type { RunOutcome } from "./events.js";
import type { DelegationPolicy, Worker } from "./policy.js";
import { objectionTo, sensitiveAmong, type Work } from "./routing.js";
import type { Run } from "./state.js";

export interface Contract extends Work {
  readonly worker: string;
  readonly task: string;
  readonly command: readonly string[];
  /** What its standard output must hold. */
  readonly expects: readonly string[];
  /** Checks of cairn.json. */
  readonly proofs: readonly string[];
}

const TASK = "{task}";
const SHELL = /^(?:(?:ba|da|z|k|c|tc|fi|a)?sh|cmd|powershell|pwsh)(?:\.exe)?$/i;
const INLINE = /^(?:-[a-z]*c[a-z]*|\/c|--?command)$/i;
/** Commands that cannot be undone, or that reach beyond the tree. */
const NEVER = [
  ...["git push", "git reset --hard", "git clean", "rm -r"],
  ...["npm publish", "pnpm publish", "yarn publish", "cargo publish", "twine upload"],
  ...["docker push", "gh release", "kubectl", "terraform apply", "terraform destroy"],
];

/** The task goes in as text, in the arguments that hold `{task}`. */
export function commandOf({ command }: Worker, task: string): string[] {
  return (command ?? []).map((word, index) => (index === 0 ? word : word.split(TASK).join(task)));
}

/** Why the worker may not run, even with approval. */
export function objectionsTo(
  contract: Contract,
  worker: Worker,
  policy: DelegationPolicy,
  checks: readonly NamedCheck[],
): string[] {
  const { task, command, scope, proofs } = contract;
  const shell = command.findIndex((word) => SHELL.test(programOf([word])));
  const targets = simpleCommands(shellWords(command)).map(
    ({ words }) => ({ kind: "command", words }) as const,
  );
  const unnamed = proofs.filter((name) => !checks.some((check) => check.name === name));
  return [
    command.length === 0 && "the worker has no command",
    /^-|\0/.test(task) && "the task would read as an option, or holds a NUL",
    shell !== -1 &&
      command.slice(shell + 1).some((word) => INLINE.test(word)) &&
      "the command is a line for a shell",
    (/^(?:sudo|doas|su)$/.test(programOf(command)) ||
      covered({ effect: "block", paths: [], commands: NEVER }, targets).length > 0) &&
      "the command cannot be undone, or reaches beyond the tree",
    scope.length === 0 ? "it has no write scope" : objectionTo(worker, contract, policy),
    proofs.length === 0 && "it has no proof",
    unnamed.length > 0 && `cairn.json names no check ${firstFew(unnamed, 3)}`,
  ].filter((objection) => typeof objection === "string");
}

/** The files changed without permission. No scope covers cairn.json, which holds the worker's rules. */
export function straysOf(
  changed: readonly string[],
  { scope }: Contract,
  worker: Worker,
  policy: DelegationPolicy,
): string[] {
  const [isAsked, isDeclared] = [within(scope), within(worker.writeScope ?? ["."])];
  // A scope that names nothing sensitive was judged as low risk, and must not reach such a file through a folder.
  const unforeseen = new Set(sensitiveAmong(scope, policy).length > 0 ? [] : sensitiveAmong(changed, policy));
  return changed.filter(
    (path) => !isAsked(path) || !isDeclared(path) || path === "cairn.json" || unforeseen.has(path),
  );
}

/** Null if nothing has gone wrong so far. The proofs then decide the outcome. */
export function faultOfRun(
  hasSucceeded: boolean,
  strays: readonly string[],
  missing: readonly string[],
): RunOutcome | null {
  if (strays.length > 0) return "out_of_scope";
  return hasSucceeded ? (missing.length > 0 ? "missing_output" : null) : "failed";
}

/** A check proves a run only if it passed on the content that the run left. */
export function proofOf(receipt: Receipt, content: string | undefined): Run["proofs"][number] {
  const { id, name, outcome, before, after } = receipt;
  const isFresh = outcome === "passed" && before === content && after === content && isSteady(receipt);
  return { name, receipt: id, isFresh };
}

export function outcomeOfProofs(contract: Contract, proofs: Run["proofs"]): "passed" | "unproven" {
  return proofs.filter(({ isFresh }) => isFresh).length === contract.proofs.length ? "passed" : "unproven";
}
