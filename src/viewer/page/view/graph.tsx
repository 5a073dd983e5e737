import type { VNode } from "preact";
import { placeText } from "../../../../projections/graph/views.js";
import { printable } from "../../../../projections/kernel/text.js";
import { subject } from "../../../../projections/report/subjects.js";
import type { CodeGraph } from "../../../features/graph/panel.js";
import { Listing, LongList } from "../lists.js";
import { Badge, Card, Detail, Empty, Text, Title } from "../parts.js";
import { go, useView } from "./address.js";
import { AnswerBox } from "./answer-box.js";
import { useAnswer } from "./api.js";
import { Canvas } from "./canvas.js";
import { Copy } from "./commands.js";
import { NodeCard, NodeLink } from "./node.js";

export function GraphPanel(): VNode {
  const { at, node, finding } = useView();
  return (
    <AnswerBox asked={useAnswer("graph", { at, node })}>
      {(graph) => (
        <div class="columns wide">
          <Canvas graph={graph} />
          <div class="aside">
            {graph.node && finding === undefined && <NodeCard node={graph.node} />}
            <Findings {...graph} />
            <Listing title="Last changes" items={graph.node ? [] : graph.changes} first={10}>
              {([id, change]) => (
                <li key={id} class="item line">
                  {change === "removed" ? <Text of={id} /> : <NodeLink id={id} />} <Badge of={change} />
                </li>
              )}
            </Listing>
          </div>
        </div>
      )}
    </AnswerBox>
  );
}

function Findings({ findings: all, census, node }: CodeGraph): VNode {
  const { finding: chosen } = useView();
  const findings = all.filter((finding) => finding.subject === (node?.id ?? finding.subject));
  return (
    <Card title={node ? "Findings on this node" : "Findings"} count={findings.length}>
      {findings.length === 0 && (
        <Empty>{census === null ? "Findings come from a scan." : "No finding is open."}</Empty>
      )}
      <LongList items={findings} first={10}>
        {({ id, message, severity, subject: about, dismissal, evidence, prompt }) => {
          const isChosen = id === chosen;
          return (
            <li key={id} class="item">
              <div class="line">
                <button
                  type="button"
                  class="title"
                  aria-expanded={isChosen}
                  onClick={() => go({ node: about, finding: isChosen ? undefined : id })}
                >
                  <Text of={message} />
                </button>
                <Badge of={dismissal ? "dismissed" : severity} />
              </div>
              <Detail text={evidence[0] && placeText(evidence[0])} />
              <Detail label="Dismissed by" text={dismissal && [dismissal.actor, dismissal.reason]} />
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
