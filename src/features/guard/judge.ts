import { resolve } from "node:path";
import { decisionIndex } from "../../../projections/decisions/state.js";
import { type Action, type Locate, targetsOf } from "../../../projections/guard/targets.js";
import {
  describeMatch,
  judgeAction,
  type PolicyMatch,
  strictestFirst,
} from "../../../projections/guard/verdict.js";
import { Redactor } from "../../../projections/kernel/redaction/redact.js";
import { clip, oneLine, shellWords } from "../../../projections/kernel/text.js";
import type { Point } from "../../engine/replay/filter.js";
import type { Journal } from "../../engine/replay/journal.js";
import { timeAt } from "../../operation/clock.js";
import { resolveLinks } from "../../platform/files.js";
import { nativePath, pathWithin, withSlashes } from "../../platform/paths.js";
import type { Workspace } from "../../platform/workspace.js";
import type { Enforcement } from "./enforce.js";

const MAX_WARNINGS = 5;
const HOME = /^~(?=[\\/]|$)/;

export async function matchPolicies(
  journal: Journal,
  here: Workspace,
  action: Action,
  hasMemories: boolean,
  at?: Point,
): Promise<PolicyMatch[]> {
  // Policies are stored redacted, so the action is compared in the same form.
  const { surroundings } = journal.author;
  const redactor = new Redactor(surroundings);
  const locate: Locate = (typed, folders) => {
    const path = resolve(
      here.cwd,
      ...[...(folders ?? [here.root]), typed].map((step) =>
        nativePath(step).replace(HOME, () => surroundings.home),
      ),
    );
    // A path above the repository root covers every file in it, so it also counts as the root.
    const top = pathWithin(path, here.root) === null ? [] : [here.root];
    return [...new Set([path, resolveLinks(path), ...top])].map((name) =>
      withSlashes(redactor.text(pathWithin(here.root, name) ?? name)),
    );
  };
  const redacted = redactor.value(action);

  // Commands are split first, so that redaction cannot swallow an operator and hide the command after it.
  const targets = targetsOf({ ...redacted, commands: action.commands }, locate).map((target) =>
    target.kind === "command" ? { ...target, words: redactor.value(target.words) } : target,
  );
  const findings = await journal.query(
    { decisionIndex },
    (states) => judgeAction(states.decisionIndex, redacted, targets, timeAt(at)),
    at,
  );
  const warnings = hasMemories
    ? await (await import("./memories.js")).warningsFor(journal, here, redacted, targets, at)
    : [];
  return strictestFirst([...findings, ...warnings]);
}

function askCommand({ files, commands }: Action): string {
  const flags = [
    ...files.flatMap((path) => ["--file", path]),
    ...commands.flatMap((line) => ["--command", line]),
  ];
  return shellWords(["cairn", "guard", "--ask", ...flags]);
}

export function enforcementOf(findings: readonly PolicyMatch[], action: Action): Enforcement {
  const lines = (effect: PolicyMatch["effect"]): string[] =>
    findings
      .filter((finding) => finding.effect === effect)
      .map((finding) => oneLine(clip(describeMatch(finding), 900)));
  const [block, review] = [lines("block")[0], lines("review")[0]];
  return {
    block: block === undefined ? null : `Cairn says ${block}. Only a person can lift this.`,
    review:
      review === undefined
        ? null
        : `Cairn says ${review}. Ask a person first: ${oneLine(clip(askCommand(action), 900))}`,
    warnings: lines("warn")
      .slice(0, MAX_WARNINGS)
      .map((line) => `Cairn says ${line}.`),
  };
}
