import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { describeCheck, failureLines } from "../../../../projections/evidence/views.js";
import { clip, minute, printable } from "../../../../projections/kernel/text.js";
import type { Status } from "../../../../projections/overview/status.js";
import { describeElsewhere } from "../../../../projections/overview/status.js";
import { describeCounts } from "../../../../projections/team/views.js";
import type { Now } from "../../panels.js";
import { EventLine } from "../events.js";
import { describeRun, QuestionItem, TasksByOwner, WorkflowOutline } from "../items.js";
import { Badge, Card, Detail, Empty, Item } from "../parts.js";
import { AnswerBox } from "./answer-box.js";
import { useAnswer, useTreeRevision, type Viewpoint } from "./api.js";
import { CopyCommand } from "./copy.js";

const LATEST = 6;
/** The topics of `status` that have a card of their own here, or a panel. */
const SHOWN_ELSEWHERE = /^(?:\w+ questions|Answers|Decisions|Memories|Tasks|Your tasks)\b/;

export function NowPanel(viewpoint: Viewpoint): VNode {
  const { at, revision } = viewpoint;
  const [workflow, setWorkflow] = useState("");
  const asked = useAnswer("now", { at, workflow }, useTreeRevision(viewpoint));
  const latest = useAnswer("history", { at, log: "work", limit: LATEST }, revision);
  return (
    <AnswerBox asked={asked}>
      {({ status, workflows, questions, board }) => (
        <>
          <NextAction status={status} isPast={at !== undefined} />
          <div class="columns">
            <div>
              <WorkflowCard status={status} workflows={workflows} onPick={setWorkflow} />
              <Evidence checks={status.checks} elsewhere={status.elsewhere} />
              <Card title="Latest">
                <AnswerBox asked={latest}>
                  {({ rows }) => (
                    <div class="events brief">
                      {rows.length === 0 && (
                        <Empty command='cairn note "…"'>Events show here as they are recorded.</Empty>
                      )}
                      {rows.toReversed().map((row) => (
                        <EventLine key={row.id} row={row} />
                      ))}
                    </div>
                  )}
                </AnswerBox>
              </Card>
            </div>
            <div>
              <Card title="Open questions" count={questions.length}>
                {questions.length === 0 && <Empty>Nobody is waiting for an answer.</Empty>}
                <ul>
                  {questions.map((question) => (
                    <QuestionItem key={question.id} question={question}>
                      {at === undefined && (
                        <CopyCommand text={`cairn decision resolve ${question.id} --answer "…"`} />
                      )}
                    </QuestionItem>
                  ))}
                </ul>
              </Card>
              <Card title="Tasks" count={board.tasks.length}>
                {board.tasks.length === 0 && (
                  <Empty command='cairn task add "…"'>Agents can share a list of tasks.</Empty>
                )}
                <TasksByOwner tasks={board.tasks} />
                {board.hasMore && (
                  <Empty command="cairn task list">In all: {describeCounts(board.counts)}.</Empty>
                )}
              </Card>
              <Remarks status={status} />
            </div>
          </div>
        </>
      )}
    </AnswerBox>
  );
}

function NextAction({
  status: { nextAction, nextCommand },
  isPast,
}: {
  readonly status: Status;
  readonly isPast: boolean;
}): VNode {
  const sentence = nextCommand === null ? nextAction : nextAction.slice(0, -nextCommand.length - 2);
  return (
    <section class="banner next" aria-label="Next action">
      <h2>{isPast ? "Next, at that point" : "Next"}</h2>
      <strong>{printable(sentence)}</strong>
      {nextCommand !== null && <CopyCommand text={nextCommand} />}
    </section>
  );
}

function WorkflowCard({
  status,
  workflows: { open, closed },
  onPick,
}: Pick<Now, "status" | "workflows"> & { onPick(id: string): void }): VNode {
  const workflow = status.workflow ?? status.previous;
  return (
    <Card title="Workflow">
      {open.length + closed.length > 1 && (
        <select
          aria-label="Which workflow"
          value={workflow?.id}
          onChange={({ currentTarget }) => onPick(currentTarget.value)}
        >
          {Object.entries({ Open: open, Closed: closed }).map(([label, entries]) => (
            <optgroup key={label} label={label}>
              {entries.map(({ id, goal }) => (
                <option key={id} value={id}>
                  {printable(clip(goal, 60))}
                </option>
              ))}
            </optgroup>
          ))}
        </select>
      )}
      {workflow === null ? (
        <Empty command='cairn start --goal "…" --plan FILE'>No workflow has been started.</Empty>
      ) : (
        <WorkflowOutline workflow={workflow} />
      )}
    </Card>
  );
}

function Evidence({ checks, elsewhere }: Pick<Status, "checks" | "elsewhere">): VNode {
  return (
    <Card title="Evidence">
      <Detail text={elsewhere && describeElsewhere(elsewhere)} />
      {checks.length === 0 && (
        <Empty command="cairn check --name test -- npm test">No check has a receipt here.</Empty>
      )}
      <ul>
        {checks.map((check) => {
          const { name, standing, receipt, isRequired, run } = check;
          const badge = (
            <>
              {isRequired && <Badge of="required" />} <Badge of={standing} />
            </>
          );
          return (
            <Item key={name} title={`${name} ${describeCheck(check)}`} ids={[receipt?.id]} badge={badge}>
              <Detail text={receipt ? describeRun(receipt) : run} />
              {receipt && failureLines(receipt, 10).map((line) => <Detail key={line} text={line} />)}
            </Item>
          );
        })}
      </ul>
    </Card>
  );
}

function Remarks({ status: { handoff, topics } }: { readonly status: Status }): VNode {
  return (
    <>
      {handoff && (
        <Card title="Handoff">
          <ul>
            <Item
              title={handoff.summary}
              ids={[handoff.id]}
              badge={handoff.attention !== "note" && <Badge of={handoff.attention} />}
            >
              <Detail text={`Next: ${handoff.next}`} />
              <Detail text={handoff.risks.map((risk) => `Risk: ${risk}`).join("\n")} isWarning />
              <Detail text={`${handoff.actor}, ${minute(handoff.at)}`} />
            </Item>
          </ul>
        </Card>
      )}
      {topics
        .filter(({ title, weight }) => weight !== "background" && !SHOWN_ELSEWHERE.test(title))
        .map(({ title, lines }) => (
          <Card key={title} title={title.replaceAll("`", "")}>
            <ul>
              {lines.map((line) => (
                <li key={line} class="item">
                  {printable(line)}
                </li>
              ))}
            </ul>
          </Card>
        ))}
    </>
  );
}
