// A check that a route's neighbours have, and it lacks, was probably forgotten.
import { append } from "../kernel/lists.js";
import { firstFew } from "../kernel/text.js";
import { type Graph, wayTo } from "./graph.js";
import { evidenceOf, type Rule } from "./judge.js";
import { type GraphEdge, type GraphNode, nodeName } from "./model.js";
import { isActor, isPublicByDesign, SAFEGUARDS } from "./safeguards.js";

/** These methods change something, even if the code is written with a library that Cairn does not know. */
const CHANGES = /^endpoint:(?:PUT|PATCH|DELETE):/;
/** Whoever opens an account has none yet. */
const OPENS_ACCOUNT = /^endpoint:POST:(?:\/api)?(?:\/v\d+)?\/(?:user|account|client|customer|member)s?$/i;
/** These routes take a credential as their input, unless they name a record by its id or as the caller's own. */
const GIVES_SESSION =
  /\/(?:auth|sessions?|tokens?|refresh|log-?out)\b(?!.*\/(?::\w*id|me|profile|account)\b)/i;
const guardedByGraph = new WeakMap<Graph, Map<string, GraphNode[]>>();

/** The first segment of the path that is not a prefix such as `api` or `v1`. */
function resourceOf({ id }: GraphNode): string {
  const segments = id.split(/[/.]/).slice(1);
  return segments.find((segment) => !/^(?:api|trpc|functions|v\d+)$/.test(segment)) ?? "";
}

function writesOf(id: string, graph: Graph): GraphEdge[] {
  return graph.from(id).filter(({ kind, to }) => kind === "writes" && to.startsWith("database:"));
}

function guardedRoutes(graph: Graph): Map<string, GraphNode[]> {
  const byResource = new Map<string, GraphNode[]>();
  for (const node of graph.nodes)
    if (node.kind === "endpoint" && !isPublicByDesign(node) && SAFEGUARDS["permission-check"](node, graph))
      append(byResource, resourceOf(node), node);
  guardedByGraph.set(graph, byResource);
  return byResource;
}

export const siblingPermission: Rule = {
  name: "sibling-permission",
  severity: "high",
  repair:
    "Give it the permission check that its sibling has. If it is meant to be public, dismiss the finding.",
  concerns: ({ kind }) => kind === "endpoint",
  judge: (subject, graph) => {
    if (isPublicByDesign(subject) || GIVES_SESSION.test(subject.id) || OPENS_ACCOUNT.test(subject.id))
      return null;
    const reach = graph.reach(subject.id);
    // `permission-check` reports a route that acts.
    if (reach.some(isActor) || SAFEGUARDS["permission-check"](subject, graph)) return null;
    const writer = reach.find(({ node }) => writesOf(node.id, graph).length > 0);
    if (writer === undefined && !CHANGES.test(subject.id)) return null;
    const [sibling] = (guardedByGraph.get(graph) ?? guardedRoutes(graph)).get(resourceOf(subject)) ?? [];
    if (sibling === undefined) return null;
    const writes = writer ? writesOf(writer.node.id, graph) : [];
    const way = writer ? [...wayTo(writer), ...writes] : [];
    const tables = firstFew(
      writes.map(({ to }) => nodeName(to)),
      2,
    );
    const { id, file, line } = sibling;
    return {
      problem: `writes ${tables || "data"} without the permission check that a sibling has`,
      evidence: [...way.map(evidenceOf), { file, line, note: `${id} has a check` }],
    };
  },
};
