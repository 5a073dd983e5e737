// Whether a tool or an endpoint acts outside the program, and which safeguards it has.
import type { Graph, Reached } from "./graph.js";
import { type GraphNode, identifierWords, nodeName, type Trait } from "./model.js";

/** A deeper check is more likely to validate a response than the input. */
const MAX_VALIDATION_DEPTH = 2;
const REPORTS =
  /[#.](?:log|track|trace|report|capture|record)(?:[A-Z]\w*)?$|#.*(?:[lL]ogger|[tT]elemetry|[aA]udit|[aA]nalytics)/;
const SIGNS_IN = /[#.](?:get|fetch|refresh|exchange|post|request)\w*Token\w*$/;
const READING =
  /\b(?:get|list|search|find|read|describe|explain|browse|lookup|logs|fetch|retrieve|view|show|inspect|scrape|query)\b/i;
const CHANGING =
  /\b(?:and|create|add|edit|save|upload|publish|cancel|update|set|delete|remove|send|post|write|replace|mark|run|exec\w*)\b/i;
/** Callers of these endpoints have not signed in yet. */
const OPEN_BY_DESIGN =
  /\b(?:log ?in|sign ?(?:in|up)|register|forgot|reset|resend|unlock|verify|confirm|callback|contact|feedback|(?:un)?subscribe|newsletter|waitlist)\b/i;

export function has(reach: readonly Reached[], trait: Trait, maxDepth = Number.POSITIVE_INFINITY): boolean {
  return reach.some(({ node, depth }) => depth <= maxDepth && node.traits.includes(trait));
}

export function isActor(reached: Reached): boolean {
  return reached.node.traits.includes("acts") && !isIncidental(reached);
}

/** Sending a log line or a metric, or fetching a token, does not count as acting. */
function isIncidental({ node, previous }: Reached): boolean {
  return previous !== null && (REPORTS.test(node.id) || SIGNS_IN.test(node.id) || isIncidental(previous));
}

export function onlyReads({ kind, id }: GraphNode): boolean {
  const words = identifierWords(nodeName(id));
  return kind === "tool" && READING.test(words) && !CHANGING.test(words);
}

export function isPublicByDesign({ kind, id }: GraphNode): boolean {
  return kind === "endpoint" && OPEN_BY_DESIGN.test(identifierWords(nodeName(id)));
}

export function secretsIn(reach: readonly Reached[]): Reached[] {
  return reach.filter(({ edge }) => edge?.kind === "uses_secret");
}

/** Whether each safeguard is there for a subject. */
export const SAFEGUARDS = {
  "input-validation": (subject, graph) => has(graph.reach(subject.id), "validates", MAX_VALIDATION_DEPTH),
  "permission-check": (subject, graph) => has(graph.reach(subject.id), "authorizes"),
  "audit-log": (subject, graph) => {
    const reach = graph.reach(subject.id);
    return (
      has(reach, "audits") || reach.some(({ node }) => /^database:.*(?:audit|activity_?log)/i.test(node.id))
    );
  },
  "secret-redaction": (subject, graph) => has(graph.reach(subject.id), "redacts"),
  "refusal-test": (subject, graph) =>
    testsOf(subject, graph).some(({ traits }) => traits.includes("tests_refusal")),
} satisfies Record<string, (subject: GraphNode, graph: Graph) => boolean>;

/** The tests of a subject, or of code that only it uses. A test of a shared helper proves nothing about one caller. */
export function testsOf({ id }: GraphNode, graph: Graph): GraphNode[] {
  const isOtherEntry = (other: string): boolean => other !== id && /^(?:tool|endpoint):/.test(other);
  const called = graph
    .from(id)
    .filter(({ kind, to }) => kind === "calls" && !graph.to(to).some(({ from }) => isOtherEntry(from)));
  const holders = graph
    .to(id)
    .filter(({ kind, from }) => kind === "registers" && !graph.from(from).some(({ to }) => isOtherEntry(to)));
  return [id, ...called.map(({ to }) => to), ...holders.map(({ from }) => from)]
    .flatMap((covered) => graph.to(covered))
    .flatMap(({ kind, from }) => (kind === "covers" ? (graph.node(from) ?? []) : []));
}
