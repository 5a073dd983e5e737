// What the rules could not see, so that a passing gate is not taken for more than it is.
import { counted, firstFew, oneLine } from "../kernel/text.js";
import type { Graph } from "./graph.js";
import type { Rule } from "./judge.js";
import type { GraphNode } from "./model.js";
import { isTestCode } from "./paths.js";
import { BUILT_IN_RULES } from "./rules.js";
import { isActor } from "./safeguards.js";

/** One sentence for each kind of gap. */
export function unjudged(graph: Graph, rules: readonly Rule[]): string[] {
  const ids = (isWanted: (node: GraphNode) => boolean): string[] =>
    graph.nodes.filter(isWanted).map(({ id }) => id);
  const isEntry = ({ kind }: GraphNode): boolean => kind === "tool" || kind === "endpoint";
  const byName = new Map(rules.map((rule) => [rule.name, rule]));
  const isExcepted = (node: GraphNode): boolean =>
    BUILT_IN_RULES.some((rule) => rule.concerns(node) && byName.get(rule.name)?.concerns(node) === false);
  const gaps: readonly (readonly [noun: string, why: string, names: readonly string[]])[] = [
    [
      "node",
      "with no known outside action, so no safeguard was required",
      ids((node) => isEntry(node) && !graph.reach(node.id).some(isActor)),
    ],
    [
      "node",
      "whose input could not be followed",
      ids(({ flows = [] }) => flows.some(({ sink }) => sink === "unknown")),
    ],
    ["node", "that cairn.json excepts from a rule", ids(isExcepted)],
    [
      "command",
      "to which no rule applies",
      ids((node) => node.kind === "command" && !rules.some((rule) => rule.concerns(node))),
    ],
    [
      "file",
      "in Python or Go, read only for imports",
      ids(({ kind, file }) => kind === "file" && /\.(?:py|go)$/.test(file) && !isTestCode(file)),
    ],
    ["rule", "turned off", BUILT_IN_RULES.map(({ name }) => name).filter((name) => !byName.has(name))],
  ];
  return gaps
    .filter(([, , names]) => names.length > 0)
    .map(([noun, why, names]) => `${counted(names.length, noun)} ${why}: ${oneLine(firstFew(names, 3))}`);
}
