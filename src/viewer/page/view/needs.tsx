// What waits for a person, the most urgent kind first.
import type { VNode } from "preact";
import { minute } from "../../../../projections/kernel/text.js";
import { type ForcedGate, RECENT_DAYS } from "../../../../projections/report/needs.js";
import { questionOffers, taskOffers } from "../../../../projections/report/offers.js";
import type { StuckSession } from "../../../../projections/report/stuck.js";
import { phaseSubject } from "../../../../projections/report/subjects.js";
import type { WorkflowSummary } from "../../../../projections/report/workflow-list.js";
import { gateName } from "../../../../projections/workflow/views.js";
import type { Now } from "../../panels.js";
import { QuestionItem } from "../items.js";
import { Listing } from "../lists.js";
import { Badge, Detail, Item, type Parent, plural, Text } from "../parts.js";
import { TaskItem } from "../task.js";
import { Link } from "./address.js";
import { Offers } from "./commands.js";
import { MessageItem } from "./message.js";
import { ProposedDecision, ProposedMemory } from "./proposals.js";
import { placeOf } from "./workflow-entry.js";

const FIRST = 5;

export function Needs({ now }: { readonly now: Now }): VNode {
  const { questions, phases, stuck, stalled, messages, gates, decisions, memories, assigned, replaced } = now;
  const byId = new Map<string | null, WorkflowSummary>(now.workflows.map((one) => [one.id, one]));
  const within = (id: string | null): VNode => <Within workflow={byId.get(id)} />;
  const groups: Record<string, VNode[]> = {
    Questions: questions.map((question) => (
      <QuestionItem key={question.id} question={question}>
        {within(question.workflow)}
        <Detail
          text={
            question.blocksGate &&
            question.status === "expired" &&
            "It expired unanswered, and still blocks the gate."
          }
          isWarning
        />
        <Offers offers={questionOffers(question)} />
      </QuestionItem>
    )),
    "Blocked phases": phases.map(({ workflow, key, title, reason, offers }) => (
      <Item
        key={`${workflow} ${key}`}
        title={title}
        about={phaseSubject(workflow, key)}
        badge={<Badge of="blocked" />}
      >
        <Detail text={reason} />
        {within(workflow)}
        <Offers offers={offers} />
      </Item>
    )),
    "Stuck agents": [
      ...stuck.map((one) => <StuckItem key={`${one.session} ${one.subject}`} {...one} />),
      ...stalled.map((task) => (
        <TaskItem key={task.id} task={task}>
          <Offers offers={taskOffers(task)} />
        </TaskItem>
      )),
    ],
    "Weakened or overridden gates": gates.map((gate) => (
      <GateItem key={gate.id} gate={gate}>
        {within(gate.workflow)}
      </GateItem>
    )),
    "To review": messages.map((message) => (
      <MessageItem key={message.id} message={message}>
        {within(message.workflow)}
      </MessageItem>
    )),
    Proposals: [
      ...decisions.map((one) => <ProposedDecision key={one.id} decision={one} replaced={replaced} />),
      ...memories.map((one) => <ProposedMemory key={one.id} memory={one} replaced={replaced} />),
    ],
    "Assigned tasks": assigned.map((task) => <TaskItem key={task.id} task={task} />),
  };
  const filled = Object.entries(groups).filter(([, items]) => items.length > 0);
  const total = filled.reduce((sum, [, { length }]) => sum + length, 0);
  return (
    <>
      <section class={`banner ${total === 0 ? "good" : "warn"}`} aria-label="Needs a person">
        <strong>
          {total === 0 ? "Nothing needs" : `${plural(total, "thing")} need${total === 1 ? "s" : ""}`} a person
        </strong>
        <Detail
          text={
            total === 0
              ? "Questions, blocked phases, stuck agents and proposals from every worktree show here."
              : filled.map(([title, { length }]) => `${title}\u00a0${length}`)
          }
        />
      </section>
      {filled.map(([title, items]) => (
        <Listing key={title} title={title} items={items} first={FIRST}>
          {(item) => item}
        </Listing>
      ))}
      <Detail
        text={`Outside an open workflow, gates and requests for review are listed for ${RECENT_DAYS} days.`}
      />
    </>
  );
}

function Within({ workflow }: { readonly workflow: WorkflowSummary | undefined }): VNode | null {
  if (workflow === undefined) return null;
  const link = (
    <Link to={{ tab: "workflows", workflow: workflow.id }}>
      <Text of={workflow.goal} />
    </Link>
  );
  return <Detail label="In" text={[link, ...placeOf(workflow)]} />;
}

function StuckItem({ session, actor, at, state, subject, problem, offers }: StuckSession): VNode {
  return (
    <li class="item">
      <div class="line">
        <Link to={{ tab: "sessions", story: session }}>
          <Text of={subject} />
        </Link>
        <Badge of={state} />
      </div>
      <Detail text={problem} />
      <Detail text={[actor, `session ${session}`, minute(at)]} />
      <Offers offers={offers} />
    </li>
  );
}

function GateItem({ gate, children }: Parent & { readonly gate: ForcedGate }): VNode {
  const { id, phase, task, reason, unmet, weakenings, actor, at } = gate;
  const badge = (
    <>
      {(!weakenings || unmet.length > 0) && <Badge of="overridden" />} {weakenings && <Badge of="weakened" />}
    </>
  );
  return (
    <Item title={gateName(phase, task)} ids={[id]} badge={badge}>
      <Detail label="Not met" text={unmet} isWarning />
      <Detail text={weakenings?.map(({ detail }) => detail)} isWarning />
      <Detail label="Reason" text={[reason, actor, minute(at)]} />
      {children}
    </Item>
  );
}
