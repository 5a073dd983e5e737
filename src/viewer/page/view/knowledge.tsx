import type { VNode } from "preact";
import { questionOffers } from "../../../../projections/report/offers.js";
import { QuestionItem } from "../items.js";
import { Listing, LongList } from "../lists.js";
import { Card } from "../parts.js";
import { go, useView } from "./address.js";
import { AnswerBox } from "./answer-box.js";
import { usePolledAnswer } from "./api.js";
import { Hint, Offers } from "./commands.js";
import { ProposedDecision, ProposedMemory } from "./proposals.js";

export function KnowledgePanel(): VNode {
  const { at, show } = useView();
  const isAll = show === "all";
  return (
    <AnswerBox asked={usePolledAnswer("knowledge", { at, show: isAll ? show : undefined })}>
      {({ memories, decisions, questions, replaced }) => (
        <>
          <label class="toggle">
            <input type="checkbox" checked={isAll} onChange={() => go({ show: isAll ? undefined : "all" })} />{" "}
            Also what is superseded, rejected or answered
          </label>
          <div class="columns even">
            <div>
              <Card title="Memory" count={memories.length}>
                {memories.length === 0 && (
                  <Hint command='cairn memory propose "…"'>Nothing is remembered yet.</Hint>
                )}
                <LongList items={memories.toReversed()}>
                  {(memory) => <ProposedMemory key={memory.id} memory={memory} replaced={replaced} />}
                </LongList>
              </Card>
            </div>
            <div>
              <Card title="Decisions" count={decisions.length}>
                {decisions.length === 0 && (
                  <Hint command='cairn decision record "…" --reason "…"'>No decision is on record.</Hint>
                )}
                <LongList items={decisions.toReversed()}>
                  {(decision) => (
                    <ProposedDecision key={decision.id} decision={decision} replaced={replaced} />
                  )}
                </LongList>
              </Card>
              <Listing title="Questions" items={questions.toReversed()}>
                {(question) => (
                  <QuestionItem key={question.id} question={question}>
                    <Offers offers={questionOffers(question)} />
                  </QuestionItem>
                )}
              </Listing>
            </div>
          </div>
        </>
      )}
    </AnswerBox>
  );
}
