// Applies rules to a graph.

import { compareText } from "../kernel/lists.js";
import type { FindingEvidence } from "./events.js";
import type { Graph } from "./graph.js";
import type { GraphEdge, GraphNode, Severity } from "./model.js";

export interface Violation {
  /** What is wrong, as it follows the subject's id in a sentence. */
  readonly problem: string;
  /** Evidence other than the subject's own location. */
  readonly evidence?: readonly FindingEvidence[];
}

export interface Rule {
  readonly name: string;
  readonly severity: Severity;
  /** What to do about a finding. */
  readonly repair: string;
  /** Whether the rule applies to a node. */
  concerns(node: GraphNode): boolean;
  /** Null if the subject passes. */
  judge(subject: GraphNode, graph: Graph): Violation | null;
}

export interface Finding {
  /** The same for the same rule and subject, wherever the code moves. */
  readonly id: string;
  readonly rule: string;
  readonly severity: Severity;
  readonly subject: string;
  readonly message: string;
  readonly repair: string;
  /** The subject's location comes first. */
  readonly evidence: readonly FindingEvidence[];
}

export const SEVERITIES: readonly Severity[] = ["high", "medium", "low"];
const MAX_EVIDENCE = 40;

export function evidenceOf({ from, kind, to, file, line }: GraphEdge): FindingEvidence {
  return { file, line, note: `${from} ${kind.replace("_", " ")} ${to}` };
}

/** Forty bits of two multiplicative hashes: a finding's id only has to be short and stable. */
function shortHash(text: string): string {
  const digits = (multiplier: number): string => {
    let hash = 0x811c9dc5;
    for (let index = 0; index < text.length; index++) {
      hash = Math.imul(hash ^ text.charCodeAt(index), multiplier);
      hash ^= hash >>> 15;
    }
    return (Math.imul(hash, multiplier) >>> 12).toString(16).padStart(5, "0");
  };
  return digits(0x85ebca6b) + digits(0xc2b2ae35);
}

export type Ranking = Pick<Finding, "severity" | "subject" | "rule">;

function rank({ severity }: Ranking): number {
  return SEVERITIES.indexOf(severity);
}

export function bySeverity(one: Ranking, other: Ranking): number {
  return (
    rank(one) - rank(other) || compareText(one.subject, other.subject) || compareText(one.rule, other.rule)
  );
}

/** The most severe first. */
export function findingsOf(graph: Graph, rules: readonly Rule[]): Finding[] {
  const findings: Finding[] = [];
  for (const rule of rules) {
    for (const subject of graph.nodes.filter(rule.concerns)) {
      const violation = rule.judge(subject, graph);
      if (violation === null) continue;
      const { id, file, line } = subject;
      const evidence = [{ file, line, note: `${id} is defined here` }, ...(violation.evidence ?? [])];
      findings.push({
        id: `${rule.name}-${shortHash(id)}`,
        rule: rule.name,
        severity: rule.severity,
        subject: id,
        message: `${id} ${violation.problem}`,
        repair: rule.repair,
        evidence: evidence.slice(0, MAX_EVIDENCE),
      });
    }
  }
  return findings.sort(bySeverity);
}
