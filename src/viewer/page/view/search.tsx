// One box for the record and the graph.
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { placeText } from "../../../../projections/graph/views.js";
import type { LogName } from "../../../../projections/kernel/event.js";
import { More } from "../lists.js";
import { Card, Detail, Empty, Item, plural, second } from "../parts.js";
import { adjust, go, useView } from "./address.js";
import { AnswerBox } from "./answer-box.js";
import { useAnswer } from "./api.js";
import { NodeLink } from "./node.js";

const FIRST_HITS = 20;

export function SearchBox(): VNode {
  const { q } = useView();
  const box = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (event.key !== "/" || event.target === box.current) return;
      event.preventDefault();
      box.current?.select();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  return (
    <input
      ref={box}
      type="search"
      dir="auto"
      aria-label="Search the record and the graph"
      placeholder="Search  /"
      value={q ?? ""}
      onInput={({ currentTarget }) => (q === undefined ? go : adjust)({ q: currentTarget.value })}
    />
  );
}

export function SearchPanel(): VNode {
  return (
    <div class="columns">
      <div>
        <Events title="In the work log" log="work" />
        <Events title="In agents' activity" log="activity" />
      </div>
      <Nodes />
    </div>
  );
}

function Events({ title, log }: { readonly title: string; readonly log: LogName }): VNode {
  const { q, at } = useView();
  const [limit, setLimit] = useState(FIRST_HITS);
  const asked = useAnswer("search", { q, at, log, limit });
  return (
    <Card title={title} count={asked.answer?.rows.length}>
      <AnswerBox asked={asked}>
        {({ rows, unsearched }) => (
          <>
            {rows.length === 0 && (
              <Empty>No event {unsearched > 0 && "that was searched"} has all of these words.</Empty>
            )}
            <ul>
              {rows.map((row) => (
                <Item key={row.id} title={row.text} ids={[row.id]} badge={<code>{row.type}</code>}>
                  <Detail label="Matches" text={row.excerpt} />
                  <Detail text={[row.actor, second(row.at)]} />
                </Item>
              ))}
            </ul>
            {unsearched > 0 && (
              <button type="button" class="more" onClick={() => setLimit(limit * 4)}>
                Search further in {plural(unsearched, "older event")}
              </button>
            )}
          </>
        )}
      </AnswerBox>
    </Card>
  );
}

function Nodes(): VNode {
  const { q, at } = useView();
  const [limit, setLimit] = useState(FIRST_HITS);
  const asked = useAnswer("nodes", { q, at, limit });
  return (
    <Card title="In the code graph" count={asked.answer?.total}>
      <AnswerBox asked={asked}>
        {({ nodes, total }) => (
          <>
            {total === 0 && <Empty>No node has all of these words.</Empty>}
            <ul>
              {nodes.map((node) => (
                <li key={node.id} class="item">
                  <NodeLink id={node.id} />
                  <Detail text={placeText(node)} />
                </li>
              ))}
            </ul>
            <More others={total - nodes.length} onClick={() => setLimit(limit * 4)} />
          </>
        )}
      </AnswerBox>
    </Card>
  );
}
