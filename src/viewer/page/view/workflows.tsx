import type { VNode } from "preact";
import { describeCheck, describeOutcome } from "../../../../projections/evidence/views.js";
import { describeElsewhere, type Status } from "../../../../projections/overview/status.js";
import type { Workflow } from "../../../../projections/workflow/model.js";
import type { WorkflowInFull } from "../../panels.js";
import { WorkflowOutline } from "../items.js";
import { Listing, LongList } from "../lists.js";
import { Badge, Card, Detail, Empty, Item, Text } from "../parts.js";
import { useView } from "./address.js";
import { AnswerBox } from "./answer-box.js";
import { usePolledAnswer } from "./api.js";
import { Command, Hint } from "./commands.js";
import { MessageItem } from "./message.js";
import { Run } from "./output.js";
import { RunChart } from "./run-chart.js";
import { WorkflowEntry } from "./workflow-entry.js";

/** The topics of `status` that have a panel of their own. */
const SHOWN_ELSEWHERE =
  /^(?:\w+ questions|Answers|Decisions|Memories|Tasks|Your tasks|Agent sessions|Runtime session|Steps|Reviews)\b/;

export function WorkflowsPanel(): VNode {
  const { at, workflow: wanted } = useView();
  const asked = usePolledAnswer("workflow", { at, workflow: wanted });
  return (
    <AnswerBox asked={asked}>
      {({ workflows, status, command }) => {
        const { workflow } = status;
        const isMissing = wanted !== undefined && workflows.every(({ id }) => id !== wanted);
        return (
          <div class="columns picker">
            <Card title="Workflows" count={workflows.length}>
              {workflows.length === 0 && (
                <Hint command='cairn start --goal "…"'>No workflow has been started.</Hint>
              )}
              <LongList items={workflows} first={25}>
                {(one) => <WorkflowEntry key={one.id} workflow={one} isCurrent={one.id === workflow?.id} />}
              </LongList>
            </Card>
            <div>
              {isMissing && (
                <Empty>
                  Workflow <Text of={wanted} /> is not on record at this point.
                </Empty>
              )}
              <NextAction status={status} command={command} isPast={at !== undefined} />
              {workflow && (
                <Card title="Workflow">
                  <WorkflowOutline
                    workflow={workflow}
                    receipts={status.checks.flatMap(({ receipt }) => receipt ?? [])}
                  />
                </Card>
              )}
              {workflow && <RunChart key={workflow.id} workflow={workflow} />}
              {workflow?.closing ? <ClosingReceipts closing={workflow.closing} /> : <Evidence {...status} />}
              <Remarks {...status} />
            </div>
          </div>
        );
      }}
    </AnswerBox>
  );
}

function NextAction({
  status: { nextAction, nextCommand },
  command,
  isPast,
}: Omit<WorkflowInFull, "workflows"> & { readonly isPast: boolean }): VNode {
  return (
    <section class="banner next" aria-label="Next action">
      <h2>{isPast ? "Next, at that point" : "Next"}</h2>
      <strong>
        <Text of={nextCommand === null ? nextAction : nextAction.slice(0, -nextCommand.length - 2)} />
      </strong>
      {command !== null && <Command text={command} />}
    </section>
  );
}

function Evidence({ checks, elsewhere }: Status): VNode {
  return (
    <Card title="Evidence">
      <Detail text={elsewhere && describeElsewhere(elsewhere)} />
      {checks.length === 0 && (
        <Hint command="cairn check --name test -- COMMAND">No check has a receipt.</Hint>
      )}
      <ul>
        {checks.map((check) => {
          const { name, standing, receipt, isRequired } = check;
          const badge = (
            <>
              {isRequired && <Badge of="required" />} <Badge of={standing} />
            </>
          );
          return (
            <Item key={name} title={`${name} ${describeCheck(check)}`} ids={[receipt?.id]} badge={badge}>
              {receipt && <Run receipt={receipt} />}
            </Item>
          );
        })}
      </ul>
    </Card>
  );
}

function ClosingReceipts({ closing }: { readonly closing: NonNullable<Workflow["closing"]> }): VNode {
  return (
    <Listing title="Evidence at its finish" items={closing.findings}>
      {({ name, standing, receipt }) => (
        <Item
          key={name}
          title={`${name} ${receipt ? describeOutcome(receipt) : "had not run"}`}
          ids={[receipt?.id]}
          badge={<Badge of={standing} />}
        />
      )}
    </Listing>
  );
}

function Remarks({ handoff, topics }: Status): VNode {
  return (
    <>
      {handoff && (
        <Card title="Handoff">
          <ul>
            <MessageItem message={handoff} />
          </ul>
        </Card>
      )}
      {topics
        .filter(({ title, weight }) => weight !== "background" && !SHOWN_ELSEWHERE.test(title))
        .map(({ title, lines }) => (
          <Card key={title} title={title.replaceAll("`", "")}>
            <LongList items={lines}>
              {(line) => (
                <li key={line} class="item">
                  <Text of={line} />
                </li>
              )}
            </LongList>
          </Card>
        ))}
    </>
  );
}
