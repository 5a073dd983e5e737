// What a rule is, and the findings that rules make of a graph.
import type { Evidence } from "./events.js";
import type { Graph } from "./graph.js";
import { compareText } from "./lists.js";
import type { GraphEdge, GraphNode, Severity } from "./model.js";

export interface Violation {
  /** What is wrong, as it follows the subject's id in a sentence. */
  readonly problem: string;
  /** Besides the subject's own place. */
  readonly evidence?: readonly Evidence[];
}

export interface Rule {
  readonly name: string;
  readonly severity: Severity;
  /** What to do about a finding. */
  readonly repair: string;
  /** Whether a node is one of its subjects. */
  concerns(node: GraphNode): boolean;
  /** Null if the subject is in order. */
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
  /** The subject's place first. */
  readonly evidence: readonly Evidence[];
}

export const SEVERITIES: readonly Severity[] = ["high", "medium", "low"];
const MOST_EVIDENCE = 12;

export function evidenceOf({ from, kind, to, file, line }: GraphEdge): Evidence {
  return { file, line, note: `${from} ${kind.replace("_", " ")} ${to}` };
}

/** Ten digits of the 64-bit FNV-1a hash: a finding's id only has to be short and stable. */
function shortHash(text: string): string {
  let hash = 0xcbf29ce484222325n;
  for (const character of text)
    hash = BigInt.asUintN(64, (hash ^ BigInt(character.codePointAt(0) as number)) * 0x100000001b3n);
  return BigInt.asUintN(40, hash ^ (hash >> 40n))
    .toString(16)
    .padStart(10, "0");
}

export function bySeverity(one: Finding, other: Finding): number {
  const rank = ({ severity }: Finding): number => SEVERITIES.indexOf(severity);
  return (
    rank(one) - rank(other) || compareText(one.subject, other.subject) || compareText(one.rule, other.rule)
  );
}

/** What the rules find, the most severe first. */
export function findingsOf(graph: Graph, rules: readonly Rule[]): Finding[] {
  const findings = rules.flatMap((rule) =>
    graph.nodes.filter(rule.concerns).flatMap((subject): Finding[] => {
      const violation = rule.judge(subject, graph);
      if (violation === null) return [];
      const { name, severity, repair } = rule;
      const { id, file, line } = subject;
      const evidence = [{ file, line, note: `${id} is defined here` }, ...(violation.evidence ?? [])].slice(
        0,
        MOST_EVIDENCE,
      );
      return [
        {
          id: `${name}-${shortHash(id)}`,
          rule: name,
          severity,
          subject: id,
          message: `${id} ${violation.problem}`,
          repair,
          evidence,
        },
      ];
    }),
  );
  return findings.sort(bySeverity);
}
