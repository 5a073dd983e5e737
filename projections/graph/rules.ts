// The built-in rules require safeguards on code that changes something outside the program.
import { firstFew } from "../kernel/text.js";
import { type Graph, type Reached, wayTo } from "./graph.js";
import { evidenceOf, type Rule } from "./judge.js";
import { type GraphNode, identifierWords, nodeName, type Severity, type Trait } from "./model.js";
import { unsafeInput } from "./unsafe-input.js";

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

function has(reach: readonly Reached[], trait: Trait, maxDepth = Number.POSITIVE_INFINITY): boolean {
  return reach.some(({ node, depth }) => depth <= maxDepth && node.traits.includes(trait));
}

function isActor(reached: Reached): boolean {
  return reached.node.traits.includes("acts") && !isIncidental(reached);
}

/** Sending a log line or a metric, or fetching a token, does not count as acting. */
function isIncidental({ node, previous }: Reached): boolean {
  return previous !== null && (REPORTS.test(node.id) || SIGNS_IN.test(node.id) || isIncidental(previous));
}

function onlyReads({ kind, id }: GraphNode): boolean {
  const words = identifierWords(nodeName(id));
  return kind === "tool" && READING.test(words) && !CHANGING.test(words);
}

function isPublicByDesign({ kind, id }: GraphNode): boolean {
  return kind === "endpoint" && OPEN_BY_DESIGN.test(identifierWords(nodeName(id)));
}

function secretsIn(reach: readonly Reached[]): Reached[] {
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

function safeguard(
  name: keyof typeof SAFEGUARDS,
  severity: Severity,
  lack: string,
  repair: string,
  isNeeded: (subject: GraphNode, reach: readonly Reached[]) => boolean = () => true,
): Rule {
  return {
    name,
    severity,
    repair,
    concerns: ({ kind }) => kind === "tool" || kind === "endpoint",
    judge: (subject, graph) => {
      const reach = graph.reach(subject.id);
      const actor = reach.find(isActor);
      if (actor === undefined) return null;
      // Many APIs use POST for a search. The tool's input still leaves the program, so it must be validated.
      if (onlyReads(subject) && name !== "input-validation") return null;
      if (!isNeeded(subject, reach) || SAFEGUARDS[name](subject, graph)) return null;
      const writes = graph
        .from(actor.node.id)
        .filter(({ kind, to }) => kind === "writes" && to.startsWith("external:"));
      const hosts = writes.map(({ to }) => nodeName(to));
      const where = hosts.length === 0 ? "outside the program" : `on ${firstFew(hosts, 2)}`;
      const secrets = name === "secret-redaction" ? secretsIn(reach).flatMap(({ edge }) => edge ?? []) : [];
      const evidence = [...wayTo(actor), ...writes, ...secrets].map(evidenceOf);
      return { problem: `acts ${where} ${lack}`, evidence };
    },
  };
}

export const BUILT_IN_RULES: readonly Rule[] = [
  unsafeInput,
  safeguard(
    "input-validation",
    "high",
    "without validating its input",
    "Check the input against a schema before it is used, and refuse what does not fit.",
    (_, reach) => has(reach, "takes_input", 1),
  ),
  safeguard(
    "permission-check",
    "high",
    "without a permission check",
    "Before it acts, check that the caller may do this, and refuse otherwise. Call a function that says so, such as requirePermission.",
    (subject) => !isPublicByDesign(subject),
  ),
  safeguard(
    "audit-log",
    "medium",
    "without an audit log",
    "Record who called it, with what, and how it ended. Call a function that says so, such as recordAudit.",
  ),
  safeguard(
    "secret-redaction",
    "medium",
    "with a secret, and redacts nothing that it logs or returns",
    "Remove secrets from what it logs, throws and returns. Call a function that says so, such as redactSecrets.",
    // A tool's results and errors go to a model, so they count as logged.
    (subject, reach) =>
      secretsIn(reach).length > 0 &&
      (subject.kind === "tool" ||
        reach.some((reached) => isActor(reached) && reached.node.traits.includes("logs"))),
  ),
  safeguard(
    "refusal-test",
    "low",
    "and no test shows it refusing a caller",
    'Add a test that calls it without permission and expects a refusal, under a title such as "refuses a caller without the scope".',
    (subject) => !isPublicByDesign(subject),
  ),
];
