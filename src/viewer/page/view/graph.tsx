import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { placeText } from "../../../../projections/graph/views.js";
import { clip, firstFew, printable } from "../../../../projections/kernel/text.js";
import { subject } from "../../../../projections/report/subjects.js";
import type { CodeGraph } from "../../panels.js";
import { Badge, Card, Detail, Empty, Item, Title, thousands } from "../parts.js";
import { Some } from "../some.js";
import { useAnswer, type Viewpoint } from "./api.js";
import { Copy } from "./copy.js";
import { Drawing } from "./drawing.js";
import { Frame } from "./frame.js";

interface Choice {
  readonly node?: string | undefined;
  readonly finding?: string;
}

interface Props {
  readonly graph: CodeGraph;
  readonly choice: Choice;
  onPick(choice: Choice): void;
}

export function GraphPanel({ at, revision }: Viewpoint): VNode {
  const [choice, setChoice] = useState<Choice>({});
  const asked = useAnswer("graph", { at, node: choice.node }, revision);
  return (
    <Frame asked={asked}>
      {(graph) => (
        <div class="columns wide">
          <Canvas graph={graph} choice={choice} onPick={setChoice} />
          <div class="aside">
            {choice.finding === undefined && <NodeCard graph={graph} />}
            <Findings graph={graph} choice={choice} onPick={setChoice} />
          </div>
        </div>
      )}
    </Frame>
  );
}

function Canvas({ graph, choice, onPick }: Props): VNode {
  const container = useRef<HTMLDivElement>(null);
  const drawing = useRef<Drawing>(null);
  const [changes, setChanges] = useState<Drawing["changes"]>(new Map());
  useLayoutEffect(() => {
    const own = new Drawing(container.current as HTMLElement, (node) => onPick({ node }));
    drawing.current = own;
    // A canvas does not follow the style sheet.
    const observer = new MutationObserver(() => own.restyle());
    observer.observe(document.documentElement, { attributes: true });
    return () => {
      observer.disconnect();
      own.close();
    };
  }, []);
  useLayoutEffect(() => {
    drawing.current?.show(graph);
    setChanges(drawing.current?.changes ?? new Map());
  }, [graph]);
  const { census, outline, nodes, unread } = graph;
  const changed = (kind: string): number => [...changes.values()].filter((change) => change === kind).length;
  return (
    <section class="card canvas" aria-label="Code graph">
      <div class="filters">
        <label>
          Node
          <select
            value={choice.node ?? ""}
            onChange={({ currentTarget }) => onPick({ node: currentTarget.value || undefined })}
          >
            <option value="">The whole graph</option>
            {nodes
              .map(({ id }) => id)
              .sort()
              .map((id) => (
                <option key={id} value={id}>
                  {printable(clip(id, 60))}
                </option>
              ))}
          </select>
        </label>
        {choice.node !== undefined && (
          <button type="button" onClick={() => onPick({})}>
            Back
          </button>
        )}
        <button type="button" onClick={() => drawing.current?.fit()}>
          Fit
        </button>
        <span class="legend">
          <span class="flagged">has a finding</span>
          {["added", "changed", "removed"].map((kind) => (
            <span key={kind} class={kind}>
              {changed(kind) || ""} {kind}
            </span>
          ))}
        </span>
      </div>
      {outline.ids.length === 0 && (
        <Empty command="cairn graph watch">
          No tool, endpoint or dependency is on record at this point. To keep the graph up to date:
        </Empty>
      )}
      <div class="drawing" ref={container} role="img" aria-label={`A graph of ${census}`} />
      <Detail
        text={`The last scan found ${census}.${outline.omitted ? ` ${thousands(outline.omitted)} nodes are not drawn.` : ""}`}
      />
      <Detail
        text={
          unread.length === 0
            ? null
            : `These do not parse, and keep their last good nodes: ${firstFew(unread, 4)}`
        }
        isWarning
      />
    </section>
  );
}

function NodeCard({ graph: { focus, nodes } }: Pick<Props, "graph">): VNode | null {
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

function Findings({ graph, choice, onPick }: Props): VNode {
  const picked = choice.finding === undefined ? choice.node : undefined;
  const findings = graph.findings.filter(({ subject: node }) => node === (picked ?? node));
  return (
    <Card title="Findings" count={findings.length}>
      {findings.length === 0 && <Empty>No finding is open{picked && " on this node"}.</Empty>}
      <Some items={findings}>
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
                  <pre>{printable(prompt)}</pre>
                  <div class="line detail">
                    <Title title={`Events of ${id}`} about={subject("finding", id)} />
                    <Copy text={prompt} />
                  </div>
                </>
              )}
            </li>
          );
        }}
      </Some>
    </Card>
  );
}
