// Applies the rules to a graph, and records the findings that open and close.
import {
  currentFindings,
  FINDING_VIEWS,
  reconcile,
  type TrackedFinding,
} from "../../../projections/graph/findings.js";
import { type Graph, graphOf } from "../../../projections/graph/graph.js";
import { findingsOf } from "../../../projections/graph/judge.js";
import type { Parts } from "../../../projections/graph/model.js";
import type { ParseProblem } from "../../../projections/graph/views.js";
import type { Journal } from "../../engine/replay/journal.js";
import { commitAll } from "./commit.js";
import type { ScanTarget } from "./target.js";

/** A folder's graph, and the files that it could not be made from. */
export interface Chart {
  readonly target: ScanTarget;
  readonly graph: Graph;
  readonly problems: readonly ParseProblem[];
}

/** A graph, and what stands against it. */
export interface Survey extends Chart {
  /** Dismissed ones too. */
  readonly findings: readonly TrackedFinding[];
}

/** The ids of findings. */
export interface Verdicts {
  readonly opened: readonly string[];
  readonly closed: readonly string[];
}

export async function applyRules(journal: Journal, chart: Chart): Promise<Survey & Verdicts> {
  const { target, graph } = chart;
  const found = findingsOf(graph, target.rules);
  const events = await commitAll(journal, FINDING_VIEWS, (states) =>
    reconcile(states, target.graph, found, { graph, rules: target.rules }),
  );
  const ids = (wanted: string): string[] =>
    events.filter(({ type }) => type === wanted).map(({ data }) => (data as { finding: string }).finding);
  const standing = await journal.query(FINDING_VIEWS, (states) => currentFindings(states, target.graph));
  // An event holds the lines of its own day.
  const evidence = new Map(found.map((finding) => [finding.id, finding.evidence]));
  return {
    ...chart,
    findings: standing.map((finding) => ({
      ...finding,
      evidence: evidence.get(finding.id) ?? finding.evidence,
    })),
    opened: ids("finding.opened"),
    closed: ids("finding.closed"),
  };
}

export function chartOf(target: ScanTarget, parts: Parts): Chart {
  const problems = [...parts.values()].flatMap(({ file, problem, nodes }) =>
    problem === null ? [] : [{ file, problem, keepsLastGood: nodes.length > 0 }],
  );
  return { target, graph: graphOf(parts.values()), problems };
}
