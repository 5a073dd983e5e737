import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { clip, firstFew, printable } from "../../../../projections/kernel/text.js";
import type { CodeGraph } from "../../../features/graph/panel.js";
import { Detail, Empty, thousands } from "../parts.js";
import { Drawing } from "./drawing.js";

export interface Choice {
  readonly node?: string | undefined;
  readonly finding?: string;
}

export interface GraphProps {
  readonly graph: CodeGraph;
  readonly choice: Choice;
  onPick(choice: Choice): void;
}

export function Canvas({ graph, choice, onPick }: GraphProps): VNode {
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
          {census === null ? "The code has not been scanned." : "No tool, endpoint or dependency was found."}{" "}
          To keep the graph up to date:
        </Empty>
      )}
      <div class="drawing" ref={container} role="img" aria-label={`A graph of ${census ?? "nothing"}`} />
      <Detail
        text={
          census &&
          `The last scan found ${census}.${outline.omitted ? ` ${thousands(outline.omitted)} nodes are not drawn.` : ""} Drag to move, scroll to zoom, and pick a node for its surroundings.`
        }
      />
      <Detail
        text={
          unread.length > 0 && `These do not parse, and keep their last good nodes: ${firstFew(unread, 4)}`
        }
        isWarning
      />
    </section>
  );
}
