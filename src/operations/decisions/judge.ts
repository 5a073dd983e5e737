import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { decodeTime } from "ulid";
import { describeFinding, type Finding, judgeAction } from "../../../projections/decisions/guard.js";
import { docket } from "../../../projections/decisions/state.js";
import type { Action, Locate } from "../../../projections/decisions/targets.js";
import { clip, oneLine, shellWords } from "../../../projections/kernel/text.js";
import { Redactor } from "../../../projections/redaction/redact.js";
import { idOf, type Point } from "../../replay/filter.js";
import type { Journal } from "../../replay/journal.js";
import type { Workspace } from "../../workspace/workspace.js";
import type { Enforcement } from "./enforce.js";

const MOST_WARNINGS = 5;

/** Where a path leads once its links are followed, whether or not its end exists yet. */
function followed(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path || path.length > 4096 ? path : join(followed(dirname(path)), basename(path));
}

export function judge(journal: Journal, here: Workspace, action: Action, at?: Point): Promise<Finding[]> {
  // Policies are stored redacted, so the action is compared in the same form.
  const { surroundings } = journal.author;
  const redactor = new Redactor(surroundings);
  const locate: Locate = (typed, folders) => {
    const path = resolve(
      here.cwd,
      ...[...(folders ?? [here.root]), typed].map((step) => step.replace(/^~(?=\/|$)/, surroundings.home)),
    );
    return [...new Set([path, followed(path)])].map((name) => redactor.text(here.pathInTree(name)));
  };
  const redacted = redactor.value(action);
  const nowMs = at === undefined ? Date.now() : decodeTime(idOf(at, "at"));
  return journal.query({ docket }, (states) => judgeAction(states.docket, redacted, locate, nowMs), at);
}

export function askCommand({ files, commands }: Action): string {
  const flags = [
    ...files.flatMap((path) => ["--file", path]),
    ...commands.flatMap((line) => ["--command", line]),
  ];
  return shellWords(["cairn", "guard", "--ask", ...flags]);
}

export function enforcementOf(findings: readonly Finding[], action: Action): Enforcement {
  const lines = (effect: Finding["effect"]): string[] =>
    findings
      .filter((finding) => finding.effect === effect)
      .map((finding) => oneLine(clip(describeFinding(finding), 900)));
  const [block, review] = [lines("block")[0], lines("review")[0]];
  return {
    block: block === undefined ? null : `Cairn says ${block}. Only a person can lift this.`,
    review:
      review === undefined
        ? null
        : `Cairn says ${review}. Ask a person first: ${oneLine(clip(askCommand(action), 900))}`,
    warnings: lines("warn")
      .slice(0, MOST_WARNINGS)
      .map((line) => `Cairn says ${line}.`),
  };
}
