import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { describeReview } from "../../../../projections/decisions/review.js";
import { counted, firstFew, minute } from "../../../../projections/kernel/text.js";
import type { JudgedMemory } from "../../../../projections/memory/trust.js";
import { caveatsOf } from "../../../../projections/memory/views.js";
import { DecisionItem, QuestionItem } from "../items.js";
import { Badge, Card, Detail, Empty, Item, LongList, type Parent } from "../parts.js";
import { AnswerBox } from "./answer-box.js";
import { useAnswer, useTreeRevision, type Viewpoint } from "./api.js";
import { CopyCommand } from "./copy.js";

export function KnowledgePanel(viewpoint: Viewpoint): VNode {
  const [isAll, setAll] = useState(false);
  const asked = useAnswer(
    "knowledge",
    { at: viewpoint.at, all: isAll ? 1 : undefined },
    useTreeRevision(viewpoint),
  );
  const approval = (noun: string, { id, status }: { id: string; status: string }): VNode | false =>
    viewpoint.at === undefined &&
    /^(?:candidate|unreviewed)$/.test(status) && <CopyCommand text={`cairn ${noun} approve ${id}`} />;
  return (
    <AnswerBox asked={asked}>
      {({ memories, decisions, questions }) => (
        <>
          <label class="toggle">
            <input type="checkbox" checked={isAll} onChange={() => setAll(!isAll)} /> Also what is superseded,
            rejected or answered
          </label>
          <div class="columns even">
            <div>
              <Card title="Memory" count={memories.length}>
                {memories.length === 0 && (
                  <Empty command='cairn memory propose "…"'>Nothing is remembered yet.</Empty>
                )}
                <LongList items={memories.toReversed()}>
                  {(memory) => (
                    <MemoryItem key={memory.id} memory={memory}>
                      {approval("memory", memory)}
                    </MemoryItem>
                  )}
                </LongList>
              </Card>
            </div>
            <div>
              <Card title="Decisions" count={decisions.length}>
                {decisions.length === 0 && (
                  <Empty command='cairn decision record "…" --reason "…"'>No decision is on record.</Empty>
                )}
                <LongList items={decisions.toReversed()}>
                  {(decision) => (
                    <DecisionItem key={decision.id} decision={decision}>
                      {approval("decision", decision)}
                    </DecisionItem>
                  )}
                </LongList>
              </Card>
              {questions.length > 0 && (
                <Card title="Questions" count={questions.length}>
                  <LongList items={questions.toReversed()}>
                    {(question) => <QuestionItem key={question.id} question={question} />}
                  </LongList>
                </Card>
              )}
            </div>
          </div>
        </>
      )}
    </AnswerBox>
  );
}

function MemoryItem({ memory, children }: Parent & { readonly memory: JudgedMemory }): VNode {
  const { id, text, kind, status, scope, audience, files, sources, review, actor, at } = memory;
  const caveats = caveatsOf(memory);
  const facts = [
    kind,
    scope === "project" ? [] : `for ${scope} ${audience}`,
    files.length === 0 ? [] : firstFew(files, 3),
    sources.length === 0 ? [] : `from ${counted(sources.length, "source")}`,
  ];
  const badge = (
    <>
      {caveats.length > 0 && <Badge of="stale" />} <Badge of={status} />
    </>
  );
  return (
    <Item title={text} ids={[...sources, id, review?.id, memory.supersededBy]} badge={badge}>
      <Detail text={facts.flat().join(" · ")} />
      <Detail text={caveats.length > 0 && `Stale: ${caveats.join("; ")}`} isWarning />
      <Detail
        text={`Proposed by ${actor}, ${minute(at)}${review ? ` · reviewed ${describeReview(review)}` : ""}`}
      />
      {children}
    </Item>
  );
}
