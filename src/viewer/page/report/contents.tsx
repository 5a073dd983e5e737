import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { describeClaim, describeDuration, describeOutcome } from "../../../../projections/evidence/views.js";
import type { RecordedEvent } from "../../../../projections/kernel/event.js";
import { clip, firstFew, printable, shellWords } from "../../../../projections/kernel/text.js";
import { gateName, type Report } from "../../../../projections/lifecycle/report.js";
import type { AuditView } from "../../../../projections/report/audit-view.js";
import { rowOf } from "../../../../projections/report/rows.js";
import { subjectsOf } from "../../../../projections/report/subjects.js";
import { describeState } from "../../../../projections/workflow/views.js";
import { Drawer, EventInFull, EventLine } from "../events.js";
import {
  DecisionItem,
  describeRun,
  FindingItem,
  QuestionItem,
  TasksByOwner,
  WorkflowOutline,
} from "../items.js";
import {
  Badge,
  Card,
  Detail,
  Empty,
  type EventOrigin,
  Item,
  type ListProps,
  LongList,
  ShowOrigin,
  second,
} from "../parts.js";

interface Props {
  readonly events: readonly RecordedEvent[];
  readonly auditView: AuditView;
}

export function Contents({ events, auditView }: Props): VNode {
  const { exceptions, workflows, decisions, questions, findings, tasks } = auditView;
  const [chosen, choose] = useState(0);
  const [origin, setOrigin] = useState<EventOrigin | null>(null);
  const workflow = workflows[chosen];
  const report = useMemo(() => workflow && auditView.reportOn(workflow), [workflow, auditView]);
  const isSource = (event: RecordedEvent): boolean =>
    origin?.ids?.includes(event.id) || subjectsOf(event).includes(origin?.about ?? "");
  const sources = origin === null ? [] : events.filter(isSource);
  return (
    <ShowOrigin.Provider value={setOrigin}>
      <Listing title="Exceptions" items={exceptions}>
        {({ id, kind, subject, actor, at, details }) => (
          <Item
            key={id}
            title={subject}
            ids={[id]}
            badge={<Badge of={kind === "repair" ? "damaged" : "review"}>{kind}</Badge>}
          >
            <Detail text={`${actor} · ${second(at)}`} />
            {details.map((text) => (
              <Detail key={text} text={text} />
            ))}
          </Item>
        )}
      </Listing>
      <Card
        title={workflows.length > 1 ? "Workflows" : "Workflow"}
        count={workflows.length > 1 ? workflows.length : 0}
      >
        {workflows.length > 1 && (
          <select
            aria-label="Which workflow"
            onChange={({ currentTarget }) => choose(currentTarget.selectedIndex)}
          >
            {workflows.map((one) => (
              <option key={one.id}>{printable(`${clip(one.goal, 60)} (${describeState(one)})`)}</option>
            ))}
          </select>
        )}
        {workflow ? <WorkflowOutline workflow={workflow} /> : <Empty>No workflow is on record.</Empty>}
        {report && <Closing report={report} />}
      </Card>
      <Listing title="Every check that ran in it" items={workflow ? auditView.receiptsOf(workflow) : []}>
        {(receipt) => (
          <Item
            key={receipt.id}
            title={`${receipt.name} ${describeOutcome(receipt)}`}
            ids={[receipt.id]}
            badge={<Badge of={receipt.outcome} />}
          >
            <Detail text={describeRun(receipt)} />
          </Item>
        )}
      </Listing>
      <Listing title="Decisions" items={decisions}>
        {(one) => <DecisionItem key={one.id} decision={one} />}
      </Listing>
      <Listing title="Questions" items={questions}>
        {(one) => <QuestionItem key={one.id} question={one} />}
      </Listing>
      <Listing title="Findings" items={findings}>
        {(one) => <FindingItem key={one.id} finding={one} />}
      </Listing>
      {tasks.length > 0 && (
        <Card title="Tasks" count={tasks.length}>
          <TasksByOwner tasks={tasks} />
        </Card>
      )}
      <Listing title="Events, newest first" items={events.toReversed()}>
        {(event) => (
          <li key={event.id} class="events">
            <EventLine row={rowOf(event)} />
          </li>
        )}
      </Listing>
      {origin && (
        <Drawer title={origin.title} onClose={() => setOrigin(null)}>
          {sources.length === 0 && <Empty>No event is about this.</Empty>}
          <LongList items={sources}>
            {(event) => (
              <li key={event.id}>
                <EventInFull row={{ ...rowOf(event), data: event.data }} isOpen={sources.length === 1} />
              </li>
            )}
          </LongList>
        </Drawer>
      )}
    </ShowOrigin.Provider>
  );
}

function Listing<Entry>({
  title,
  items,
  children,
}: ListProps<Entry> & { readonly title: string }): VNode | null {
  if (items.length === 0) return null;
  return (
    <Card title={title} count={items.length}>
      <LongList items={items}>{children}</LongList>
    </Card>
  );
}

function Closing({ report }: { readonly report: Report }): VNode {
  const { evidence, changed, why, notSaved, next } = report;
  const parts = {
    Claims: evidence.claims.map((claim) => `${gateName(claim.phase)}: ${describeClaim(claim)}`),
    Why: why === null ? [] : [why],
    "Files changed": changed.files.count === 0 ? [] : [firstFew(changed.files.paths, 30)],
    "Not committed to git": notSaved.uncommitted?.count ? [firstFew(notSaved.uncommitted.paths, 30)] : [],
    "Awaiting review": report.decisionsAwaitingReview,
    Risks: report.risks,
    Next: next === null ? [] : [next],
  };
  return (
    <>
      <h3>Receipts at its gates</h3>
      {evidence.checks.every(({ receipt }) => receipt === null) && (
        <Detail text="No receipt: this work is unverified." isWarning />
      )}
      <ul>
        {evidence.checks.map(({ phase, name, standing, receipt, command }) => (
          <Item
            key={`${phase} ${name}`}
            title={`${gateName(phase)}: ${name} ${receipt ? describeOutcome(receipt) : "had not run"}`}
            ids={[receipt?.id]}
            badge={<Badge of={standing} />}
          >
            <Detail text={receipt && `${shellWords(command)} · ${describeDuration(receipt.durationMs)}`} />
          </Item>
        ))}
      </ul>
      {Object.entries(parts)
        .filter(([, lines]) => lines.length > 0)
        .map(([title, lines]) => (
          <div key={title}>
            <h3>{title}</h3>
            {lines.map((line) => (
              <p key={line}>{printable(line)}</p>
            ))}
          </div>
        ))}
    </>
  );
}
