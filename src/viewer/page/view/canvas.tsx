import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { clip, firstFew, printable } from "../../../../projections/kernel/text.js";
import type { CodeGraph } from "../../../features/graph/panel.js";
import { Detail, plural } from "../parts.js";
import { go, useView } from "./address.js";
import { Hint } from "./commands.js";
import { Drawing } from "./drawing.js";

function pick(node?: string): void {
  go({ node, finding: undefined });
}

export function Canvas({ graph }: { readonly graph: CodeGraph }): VNode {
  const { node: wanted } = useView();
  const container = useRef<HTMLDivElement>(null);
  const drawing = useRef<Drawing>(null);
  useLayoutEffect(() => {
    const own = new Drawing(container.current as HTMLElement, pick);
    drawing.current = own;
    // A canvas does not follow the style sheet.
    const observer = new MutationObserver(() => own.restyle());
    observer.observe(document.documentElement, { attributes: true });
    return () => {
      observer.disconnect();
      own.close();
    };
  }, []);
  useLayoutEffect(() => drawing.current?.show(graph), [graph]);
  const { census, sketch, node, changes, unread } = graph;
  const changed = (kind: string): number => changes.filter(([, change]) => change === kind).length;
  const remedy = node ? "Its card lists all that it uses." : "The search box finds any node.";
  return (
    <section class="card canvas" aria-label="Code graph">
      <div class="filters">
        <label>
          Node
          <select value={node?.id ?? ""} onChange={({ currentTarget }) => pick(currentTarget.value)}>
            <option value="">The whole graph</option>
            {sketch.ids.toSorted().map((id) => (
              <option key={id} value={id}>
                {printable(clip(id, 60))}
              </option>
            ))}
          </select>
        </label>
        {wanted !== undefined && (
          <button type="button" onClick={() => pick()}>
            Back
          </button>
        )}
        <button type="button" onClick={() => drawing.current?.fit()}>
          Fit
        </button>
        <span class="legend">
          <span class="writes">writes</span>
          <span class="flagged">has a finding</span>
          {["added", "changed", "removed"].map((kind) => (
            <span key={kind} class={kind}>
              {changed(kind) || ""} {kind}
            </span>
          ))}
        </span>
      </div>
      {sketch.ids.length === 0 && (
        <Hint command="cairn graph scan">
          {census === null ? "The code has not been scanned." : "No tool, endpoint or dependency was found."}
        </Hint>
      )}
      <Detail label="Not in the graph at this point" text={graph.missing} isWarning />
      <div class="drawing" ref={container} role="img" aria-label={`A graph of ${census ?? "nothing"}`} />
      <Detail
        text={sketch.omitted > 0 && `Not drawn: ${plural(sketch.omitted, "node")}. ${remedy}`}
        isWarning
      />
      <Detail
        text={
          census &&
          `The last scan found ${census}. Drag to move, scroll to zoom, and pick a node for its surroundings.`
        }
      />
      <Detail
        label="These do not parse, and keep their last good nodes"
        text={unread.length > 0 && firstFew(unread, 4)}
        isWarning
      />
    </section>
  );
}
