// The built-in rules. Most require a safeguard on code that changes something outside the program.
import { firstFew } from "../kernel/text.js";
import { type Reached, wayTo } from "./graph.js";
import { evidenceOf, type Rule } from "./judge.js";
import { type GraphNode, nodeName, type Severity } from "./model.js";
import { has, isActor, isPublicByDesign, onlyReads, SAFEGUARDS, secretsIn } from "./safeguards.js";
import { siblingPermission } from "./sibling-permission.js";
import { unsafeInput } from "./unsafe-input.js";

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
  siblingPermission,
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
