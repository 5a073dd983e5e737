import * as Schema from "effect/Schema";
import { isOpen, type TrackedFinding } from "../../../projections/graph/findings.js";
import { SEVERITIES } from "../../../projections/graph/judge.js";
import { type GraphEdge, type GraphNode, Severity } from "../../../projections/graph/model.js";
import { isTestCode } from "../../../projections/graph/paths.js";
import { unjudged } from "../../../projections/graph/unjudged.js";
import { census, findingLine, section } from "../../../projections/graph/views.js";
import { counted } from "../../../projections/kernel/text.js";
import { attempt, type OpGen, workspace } from "../../operation/context.js";
import { flag } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { differenceLines, differencesOf, type GraphDifferences } from "./differences.js";
import { type GraphResult, problemsNotice, withRecorder } from "./load.js";
import { choose, folder, targetAt } from "./target.js";

export interface Scanned extends GraphResult, GraphDifferences {
  readonly nodes: readonly GraphNode[];
  readonly edges: readonly GraphEdge[];
  /** The open ones, the most severe first. */
  readonly findings: readonly TrackedFinding[];
}

export interface GraphVerdict extends GraphResult {
  readonly ok: boolean;
  /** Why it failed. */
  readonly reasons: readonly string[];
  /** How many nodes the rules looked at. */
  readonly subjects: number;
  /** The open findings at or above the level. */
  readonly findings: readonly TrackedFinding[];
  readonly below: number;
  readonly dismissed: number;
  /** What the rules did not judge. It does not fail the check. */
  readonly unjudged: readonly string[];
}

const MAX_FINDINGS = 10;

export const scan = defineOperation({
  name: "graph scan",
  description: "Read the code, and record how its graph and findings have changed",
  example: "cairn graph scan",
  input: { folder },
  cli: { positional: ["folder"] },
  *run(input): OpGen<Scanned> {
    const target = yield* choose(input.folder);
    const result = yield* withRecorder((recorder) => recorder.refresh(target));
    const { nodes, edges } = result.graph;
    const findings = result.findings.filter(isOpen);
    return { nodes, edges, findings, problems: result.problems, ...differencesOf(result) };
  },
  text: (output) => {
    const { nodes, findings } = output;
    return [
      `The graph has ${census(nodes)}.`,
      ...differenceLines({ ...output, opened: [] }),
      ...(findings.length === 0
        ? ["No open findings."]
        : section("Findings", findings.map(findingLine), MAX_FINDINGS)),
    ].join("\n");
  },
  notice: problemsNotice,
});

export const check = defineOperation({
  name: "graph check",
  description: "Scan, and fail on open findings, on files that do not parse, or on an empty graph",
  example: "cairn graph check --fail-on medium",
  input: {
    folder,
    failOn: Schema.optional(
      Severity.annotate({ description: "the lowest severity that fails (default: high)" }),
    ),
    allowEmpty: flag("pass although the rules have nothing to look at"),
  },
  cli: { positional: ["folder"] },
  *run(input): OpGen<GraphVerdict> {
    const { failOn = "high", allowEmpty = false } = input;
    const here = yield* workspace;
    // A gate checks the folder that it is given, not the last one scanned, and never trusts an earlier scan.
    const target = yield* attempt(() => targetAt(here, input.folder));
    const { graph, findings: all, problems } = yield* withRecorder((recorder) => recorder.scan(target));
    const open = all.filter(isOpen);
    const findings = open.filter(
      ({ severity }) => SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(failOn),
    );
    const subjects = graph.nodes.filter((node) => target.rules.some((rule) => rule.concerns(node))).length;
    // Test code defines no tools, so it need not parse.
    const unread = problems.filter(({ file }) => !isTestCode(file));
    const reasons = [
      findings.length > 0 &&
        `${counted(findings.length, "open finding")} at ${failOn} or above. For a prompt: cairn graph repair`,
      unread.length > 0 &&
        `${counted(unread.length, "file")} could not be parsed. Fix that, or list it under graph.exclude in cairn.json`,
      subjects === 0 &&
        !allowEmpty &&
        `The graph has ${census(graph.nodes)}, and so nothing for the rules to judge. If that is right, add --allow-empty`,
    ].filter((reason) => reason !== false);
    return {
      ok: reasons.length === 0,
      reasons,
      subjects,
      findings,
      below: open.length - findings.length,
      dismissed: all.length - open.length,
      unjudged: unjudged(graph, target.rules),
      problems,
    };
  },
  text: ({ ok, reasons, subjects, findings, below, dismissed, unjudged: gaps }) => {
    const passed = `The graph check passed: ${counted(subjects, "node")} judged, ${counted(below, "finding")} below the level, ${dismissed} dismissed.`;
    const verdict = ok ? [passed] : section("The graph check failed", reasons);
    return [
      ...findings.map(findingLine),
      ...verdict,
      ...(gaps.length === 0 ? [] : section("Not judged", gaps)),
    ].join("\n");
  },
  notice: problemsNotice,
  exitStatus: ({ ok }) => (ok ? 0 : 1),
});
