import type { VNode } from "preact";
import type { NodeInFull } from "../../../../projections/graph/drawn.js";
import { type EdgeKind, edgeKey, type GraphEdge } from "../../../../projections/graph/model.js";
import { placeText } from "../../../../projections/graph/views.js";
import { subject } from "../../../../projections/report/subjects.js";
import { LongList } from "../lists.js";
import { Card, Detail, Text, Title } from "../parts.js";
import { Link } from "./address.js";

/** What a node does to data comes before the code that it calls. */
const FIRST_KINDS: readonly EdgeKind[] = ["writes", "reads", "uses_secret"];

export function NodeLink({ id }: { readonly id: string }): VNode {
  return (
    <Link to={{ tab: "graph", node: id, finding: undefined }}>
      <Text of={id} />
    </Link>
  );
}

export function NodeCard({ node }: { readonly node: NodeInFull }): VNode {
  const kinds = new Set([...FIRST_KINDS, ...node.uses.map(({ kind }) => kind)]);
  return (
    <Card title="Node">
      <Title title={node.id} about={subject("file", node.file)} />
      <Detail text={[placeText(node), ...node.traits.map((trait) => trait.replace("_", " "))]} />
      {[...kinds].map((kind) => (
        <Edges
          key={kind}
          title={kind.replace("_", " ")}
          end="to"
          edges={node.uses.filter((edge) => edge.kind === kind)}
        />
      ))}
      <Edges title="used by" end="from" edges={node.usedBy} />
    </Card>
  );
}

function Edges({
  title,
  edges,
  end,
}: {
  readonly title: string;
  readonly edges: readonly GraphEdge[];
  readonly end: "from" | "to";
}): VNode | null {
  if (edges.length === 0) return null;
  return (
    <section aria-label={title}>
      <h3>
        {title} <span class="count">{edges.length}</span>
      </h3>
      <LongList items={edges}>
        {(edge) => (
          <li key={edgeKey(edge)}>
            <Detail
              text={[<NodeLink key="node" id={edge[end]} />, end === "from" && edge.kind, placeText(edge)]}
            />
          </li>
        )}
      </LongList>
    </section>
  );
}
