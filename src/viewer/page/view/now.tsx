import type { VNode } from "preact";
import { EventLine } from "../events.js";
import { LongList } from "../lists.js";
import { Card } from "../parts.js";
import { useView } from "./address.js";
import { AnswerBox } from "./answer-box.js";
import { useAnswer, usePolledAnswer } from "./api.js";
import { Hint } from "./commands.js";
import { Needs } from "./needs.js";
import { WorkflowEntry } from "./workflow-entry.js";

const LATEST = 6;

export function NowPanel(): VNode {
  const { at } = useView();
  const asked = usePolledAnswer("now", { at });
  const latest = useAnswer("history", { at, log: "work", limit: LATEST });
  return (
    <AnswerBox asked={asked}>
      {(now) => {
        const open = now.workflows.filter(({ status }) => status === "open");
        return (
          <div class="columns">
            <div>
              <Needs now={now} />
            </div>
            <div>
              <Card title="Open workflows" count={open.length}>
                {open.length === 0 && <Hint command='cairn start --goal "…"'>No workflow is open.</Hint>}
                <LongList items={open} first={10}>
                  {(workflow) => <WorkflowEntry key={workflow.id} workflow={workflow} />}
                </LongList>
              </Card>
              <Card title="Latest">
                <AnswerBox asked={latest}>
                  {({ rows }) => (
                    <div class="brief">
                      {rows.length === 0 && (
                        <Hint command='cairn note "…"'>Events show here as they are recorded.</Hint>
                      )}
                      {rows.toReversed().map((row) => (
                        <EventLine key={row.id} row={row} />
                      ))}
                    </div>
                  )}
                </AnswerBox>
              </Card>
            </div>
          </div>
        );
      }}
    </AnswerBox>
  );
}
