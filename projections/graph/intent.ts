// Compares a task's text with the graph. It only matches keywords, and says "unclear" when they are not enough.

import { distinct } from "../kernel/lists.js";
import { firstFew } from "../kernel/text.js";
import type { Graph } from "./graph.js";
import { type GraphNode, identifierWords, isOffered, type NodeKind, nodeName } from "./model.js";
import { SAFEGUARDS, testsOf } from "./safeguards.js";

export interface ExpectedCapability {
  readonly capability: string;
  readonly standing: "shown" | "missing" | "unclear";
  readonly reason: string;
  /** The nodes that show it, or that lack it. */
  readonly nodes: readonly string[];
}

export interface IntentReport {
  /** `shown` means that each capability exists, not that it works. */
  readonly verdict: ExpectedCapability["standing"];
  readonly expectations: readonly ExpectedCapability[];
}

type Status = ExpectedCapability["standing"];
type Holds = (subject: GraphNode, graph: Graph) => boolean;

const reaches =
  (kind: NodeKind): Holds =>
  (subject, graph) =>
    graph.reach(subject.id).some(({ node }) => node.kind === kind);

const OFFERED: readonly (readonly [NodeKind, RegExp])[] = [
  ["tool", /\btools?\b/i],
  ["endpoint", /\b(?:endpoints?|routes?|webhooks?)\b/i],
  ["command", /\b(?:CLI|subcommands?)\b/i],
];

const PROPERTIES: readonly (readonly [string, RegExp, Holds])[] = [
  ["input validation", /\bvalidat|\bschema\b/i, SAFEGUARDS["input-validation"]],
  [
    "an external call",
    /\b(?:external|provider|third.party|upstream)\b|\bcalls? (?:\w+ ){1,3}API\b/i,
    (subject, graph) =>
      graph.reach(subject.id).some(({ node }) => node.kind === "external" || node.traits.includes("acts")),
  ],
  ["a credential", /\b(?:credentials?|api.key)\b/i, reaches("env")],
  ["database access", /\b(?:database|persist\w*)\b/i, reaches("database")],
  [
    "a permission check",
    /\b(?:permissions?|authori[sz]|authenticat|access control|scoped?\b)/i,
    SAFEGUARDS["permission-check"],
  ],
  ["an audit log", /\baudit/i, SAFEGUARDS["audit-log"]],
  ["secret redaction", /\b(?:redact|scrub|mask)/i, SAFEGUARDS["secret-redaction"]],
  [
    "a test of refusal",
    /\btest\w* [^.]{0,60}\b(?:refus|unauthori|denie|forbid)|\b(?:refusal|unauthori[sz]ed)[^.]{0,30}test/i,
    SAFEGUARDS["refusal-test"],
  ],
  ["a test", /\btest(?:s|ed)?\b/i, (subject, graph) => testsOf(subject, graph).length > 0],
];

const NAMED: readonly (readonly [RegExp, (match: RegExpExecArray) => string])[] = [
  [
    /\b(GET|POST|PUT|PATCH|DELETE) +(\/[\w/:{}.-]*[\w}])/g,
    ([, method, path = ""]) => `endpoint:${method}:${path.replace(/\{(\w+)\}/g, ":$1")}`,
  ],
  [
    /\btool (?:named|called) [`"']?([\w-]+)|`([\w-]+)` tool\b|\b([a-z]+(?:_[a-z]+)+) tool\b/g,
    ([, ...names]) => `tool:${names.find(Boolean)}`,
  ],
  [
    /\btable (?:named|called) [`"']?(\w+)|`(\w+)` table\b/g,
    ([, ...names]) => `database:${names.find(Boolean)}`,
  ],
  [/\b[A-Z][A-Z\d]*(?:_[A-Z\d]+)*_(?:KEY|TOKEN|SECRET|URL|PASSWORD|HOST|PORT)\b/g, ([name]) => `env:${name}`],
  [
    /(?:https:\/\/|\b(?=api\.))([a-z\d-]+(?:\.[a-z\d-]+)*\.(?:com|io|dev|org|net|app|ai|example))\b/g,
    ([, host]) => `external:${host}`,
  ],
];

const NEGATION = /\b(?:no|not|never|without|remove|drop|rename|deprecate|don't)\b/i;
const COMMON = /^(?:the|and|for|api|add|get|all|new|tool|endp|rout|post|that|this|with|shou)$/;

/** The first letters of each word, so that "creation" matches "create". */
function stemsOf(text: string): string[] {
  const words = identifierWords(text).match(/[a-z]{3,}/g) ?? [];
  return words.map((word) => word.replace(/(?<=...)s$/, "").slice(0, 4)).filter((stem) => !COMMON.test(stem));
}

export function intentOf(task: string, graph: Graph): IntentReport {
  const clauses = task.split(/[.;,](?:\s|$)|\n| but /);
  const wanted = clauses.map((clause) => clause.split(NEGATION)[0]).join(". ");
  const named = distinct(NAMED.flatMap(([pattern, idOf]) => [...wanted.matchAll(pattern)].map(idOf)));
  const stems = new Set(stemsOf(wanted));
  const expectations = [
    ...named.map((id) => namedExpectation(id, graph)),
    ...OFFERED.filter(
      ([kind, pattern]) => pattern.test(wanted) && !named.some((id) => id.startsWith(`${kind}:`)),
    ).map(([kind]) => offeredExpectation(kind, stems, graph)),
  ];
  const subjects = expectations
    .flatMap(({ standing, nodes }) => (standing === "shown" ? nodes : []))
    .flatMap((id) => graph.node(id) ?? [])
    .filter(isOffered);
  for (const [capability, pattern, holds] of PROPERTIES)
    if (pattern.test(wanted))
      expectations.push(propertyExpectation(capability, subjects, (subject) => holds(subject, graph)));
  for (const clause of clauses.filter((other) => NEGATION.test(other)))
    expectations.push(expectation(`"${clause.trim()}"`, "unclear", "what a task rules out is not judged"));
  const has = (status: Status): boolean => expectations.some(({ standing }) => standing === status);
  const isUnclear = has("unclear") || expectations.length === 0;
  return { verdict: has("missing") ? "missing" : isUnclear ? "unclear" : "shown", expectations };
}

function expectation(
  capability: string,
  standing: Status,
  reason: string,
  nodes: string[] = [],
): ExpectedCapability {
  return { capability, standing, reason, nodes };
}

function namedExpectation(id: string, graph: Graph): ExpectedCapability {
  const shape = (other: string): string => other.replace(/\/:\w+/g, "/:");
  const node = graph.nodes.find((other) => shape(other.id) === shape(id));
  if (node === undefined) return expectation(id, "missing", "the graph has none");
  return expectation(id, "shown", `${node.file}:${node.line}`, [node.id]);
}

function offeredExpectation(kind: NodeKind, stems: ReadonlySet<string>, graph: Graph): ExpectedCapability {
  const capability = `${kind === "endpoint" ? "an" : "a"} ${kind}`;
  const all = graph.nodes.filter((node) => node.kind === kind).map(({ id }) => id);
  if (all.length === 0) return expectation(capability, "missing", "the graph has none");
  const nodes = all.filter((id) => {
    const own = stemsOf(nodeName(id).replace(/^[A-Z]+:|:\w+/g, ""));
    return own.length > 0 && own.every((stem) => stems.has(stem));
  });
  if (nodes.length > 0) return expectation(capability, "shown", firstFew(nodes, 3), nodes);
  return expectation(capability, "unclear", `the task's words name none of the ${all.length} that there are`);
}

function propertyExpectation(
  capability: string,
  subjects: readonly GraphNode[],
  holds: (subject: GraphNode) => boolean,
): ExpectedCapability {
  if (subjects.length === 0)
    return expectation(capability, "unclear", "there is no telling which code should have it");
  const lacking = subjects.filter((subject) => !holds(subject));
  const nodes = (lacking.length > 0 ? lacking : subjects).map(({ id }) => id);
  return lacking.length > 0
    ? expectation(capability, "missing", `not seen in ${firstFew(nodes, 3)}`, nodes)
    : expectation(capability, "shown", `seen in ${firstFew(nodes, 3)}`, nodes);
}
