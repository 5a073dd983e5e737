import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { describeClaim, describeDuration, describeOutcome } from "../../../../projections/evidence/views.js";
import type { RecordedEvent } from "../../../../projections/kernel/event.js";
import { clip, printable, shellWords } from "../../../../projections/kernel/text.js";
import type { Report } from "../../../../projections/lifecycle/report.js";
import type { AuditView } from "../../../../projections/report/audit-view.js";
import { rowOf } from "../../../../projections/report/rows.js";
import { subjectsOf } from "../../../../projections/report/subjects.js";
import type { Paths } from "../../../../projections/workflow/events.js";
import { describeState, gateName } from "../../../../projections/workflow/views.js";
import { Drawer, EventInFull, EventLine } from "../events.js";
import { DecisionItem, FindingItem, QuestionItem, RunFacts, WorkflowOutline } from "../items.js";
import { Listing, LongList } from "../lists.js";
import { Badge, Card, Detail, Empty, type EventOrigin, Item, ShowOrigin, second, Text } from "../parts.js";
import { TaskItem } from "../task.js";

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
  const titles = new Map<string | null, string>(decisions.map(({ id, title }) => [id, title]));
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
            <Detail text={[actor, second(at)]} />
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
            <RunFacts receipt={receipt} />
          </Item>
        )}
      </Listing>
      <Listing title="Decisions" items={decisions}>
        {(one) => <DecisionItem key={one.id} decision={one} replaces={titles.get(one.supersedes)} />}
      </Listing>
      <Listing title="Questions" items={questions}>
        {(one) => <QuestionItem key={one.id} question={one} />}
      </Listing>
      <Listing title="Findings" items={findings}>
        {(one) => <FindingItem key={one.id} finding={one} />}
      </Listing>
      <Listing title="Tasks" items={tasks}>
        {(one) => <TaskItem key={one.id} task={one} />}
      </Listing>
      <Listing title="Events, newest first" items={events.toReversed()}>
        {(event) => (
          <li key={event.id}>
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

function Closing({ report }: { readonly report: Report }): VNode {
  const { evidence, changed, why, notSaved, next } = report;
  const hasClosedGate = [report, ...changed.phases].some(({ verdict }) => verdict !== null);
  const parts = {
    Claims: evidence.claims.map((claim) => `${gateName(claim.phase)}: ${describeClaim(claim)}`),
    Why: why === null ? [] : [why],
    "Files changed": changed.files.count === 0 ? [] : [describePaths(changed.files)],
    "Not committed to git": notSaved.uncommitted?.count ? [describePaths(notSaved.uncommitted)] : [],
    "Awaiting review": report.decisionsAwaitingReview,
    Risks: report.risks,
    Next: next === null ? [] : [next],
  };
  return (
    <>
      <h3>Receipts at its gates</h3>
      {evidence.checks.every(({ receipt }) => receipt === null) && (
        <Detail
          text={
            hasClosedGate ? "No gate cites a receipt, so this work is unverified." : "No gate has closed yet."
          }
          isWarning={hasClosedGate}
        />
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
              <p key={line}>
                <Text of={line} />
              </p>
            ))}
          </div>
        ))}
    </>
  );
}

function describePaths({ paths, count }: Paths): string {
  return paths.join(", ") + (count > paths.length ? ` and ${count - paths.length} more` : "");
}
