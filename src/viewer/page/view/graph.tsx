import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { placeText } from "../../../../projections/graph/views.js";
import { printable } from "../../../../projections/kernel/text.js";
import { subject } from "../../../../projections/report/subjects.js";
import { Badge, Card, Detail, Empty, Item, LongList, Title } from "../parts.js";
import { AnswerBox } from "./answer-box.js";
import { useAnswer, type Viewpoint } from "./api.js";
import { Canvas, type Choice, type GraphProps } from "./canvas.js";
import { Copy } from "./copy.js";

export function GraphPanel({ at, revision }: Viewpoint): VNode {
  const [choice, setChoice] = useState<Choice>({});
  const asked = useAnswer("graph", { at, node: choice.node }, revision);
  return (
    <AnswerBox asked={asked}>
      {(graph) => (
        <div class="columns wide">
          <Canvas graph={graph} choice={choice} onPick={setChoice} />
          <div class="aside">
            {choice.finding === undefined && <NodeCard graph={graph} />}
            <Findings graph={graph} choice={choice} onPick={setChoice} />
          </div>
        </div>
      )}
    </AnswerBox>
  );
}

function NodeCard({ graph: { focus, nodes } }: Pick<GraphProps, "graph">): VNode | null {
  const node = nodes.find(({ id }) => id === focus?.ids[0]);
  if (node === undefined) return null;
  return (
    <Card title="Node">
      <ul>
        <Item title={node.id} about={subject("file", node.file)} badge={null}>
          <Detail
            text={[placeText(node), ...node.traits.map((trait) => trait.replace("_", " "))].join(" · ")}
          />
        </Item>
      </ul>
    </Card>
  );
}

function Findings({ graph, choice, onPick }: GraphProps): VNode {
  const picked = choice.finding === undefined ? choice.node : undefined;
  const findings = graph.findings.filter(({ subject: node }) => node === (picked ?? node));
  return (
    <Card title="Findings" count={findings.length}>
      {findings.length === 0 && (
        <Empty>
          {graph.census === null
            ? "Findings come from a scan."
            : `No finding is open${picked ? " on this node" : ""}.`}
        </Empty>
      )}
      <LongList items={findings}>
        {({ id, message, severity, subject: node, dismissal, evidence, prompt }) => {
          const isChosen = id === choice.finding;
          return (
            <li key={id} class="item">
              <div class="line">
                <button
                  type="button"
                  class="title"
                  aria-expanded={isChosen}
                  onClick={() => onPick(isChosen ? {} : { node, finding: id })}
                >
                  {printable(message)}
                </button>
                <Badge of={dismissal ? "dismissed" : severity} />
              </div>
              <Detail
                text={
                  dismissal
                    ? `Dismissed by ${dismissal.actor}: ${dismissal.reason}`
                    : evidence[0] && placeText(evidence[0])
                }
              />
              {isChosen && (
                <>
                  <div class="line detail">
                    <Title title={`Events of ${id}`} about={subject("finding", id)} />
                    <Copy text={prompt} />
                  </div>
                  <pre>{printable(prompt)}</pre>
                </>
              )}
            </li>
          );
        }}
      </LongList>
    </Card>
  );
}
