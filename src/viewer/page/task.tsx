import type { VNode } from "preact";
import { minute } from "../../../projections/kernel/text.js";
import { subject } from "../../../projections/report/subjects.js";
import type { BoardTask } from "../../../projections/team/queue.js";
import { Badge, Detail, Item, type Parent } from "./parts.js";

export function TaskItem({ task, children }: Parent & { readonly task: BoardTask }): VNode {
  const { id, title, status, owner, assignee, role, priority, expiresAt, completion, hasLapsed } = task;
  const isDoubtful = completion !== null && completion.verdict !== "verified";
  const badge = (
    <>
      <Badge of={hasLapsed ? "lapsed" : task.isReady ? "ready" : status} />{" "}
      {isDoubtful && <Badge of={completion.verdict} />}
    </>
  );
  const facts = [
    <code key="id">{id}</code>,
    owner && `${completion ? "by" : "held by"} ${owner}`,
    expiresAt && `${hasLapsed ? "lease passed" : "until"} ${minute(expiresAt)}`,
    assignee && `for ${assignee}`,
    role && `role ${role}`,
    priority > 0 && `priority ${priority}`,
  ];
  return (
    <Item title={title} about={subject("task", id)} badge={badge}>
      <Detail text={facts} />
      <Detail text={completion?.summary ?? task.reason ?? task.description} />
      <Detail label="Waits for" text={task.waitsFor} />
      {task.setbacks.map(({ outcome, actor, at, reason }) => (
        <Detail key={at} label={`Attempt ${outcome}`} text={[reason, actor, minute(at)]} isWarning />
      ))}
      <Detail label="Override" text={completion?.override} isWarning />
      {children}
    </Item>
  );
}
