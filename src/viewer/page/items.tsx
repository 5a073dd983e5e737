// Phases, tasks, questions, decisions and findings, as both pages show them.
import type { VNode } from "preact";
import { describeReview } from "../../../projections/decisions/review.js";
import type { Question } from "../../../projections/decisions/state.js";
import { describePolicy } from "../../../projections/decisions/views.js";
import type { Receipt } from "../../../projections/evidence/state.js";
import { describeDuration } from "../../../projections/evidence/views.js";
import type { TrackedFinding } from "../../../projections/graph/findings.js";
import { placeText } from "../../../projections/graph/views.js";
import { firstFew, minute, printable, shellWords } from "../../../projections/kernel/text.js";
import type { DoubtedDecision } from "../../../projections/memory/trust.js";
import { describeDoubt } from "../../../projections/memory/views.js";
import { phaseSubject, subject } from "../../../projections/report/subjects.js";
import type { BoardTask } from "../../../projections/team/queue.js";
import type { Workflow } from "../../../projections/workflow/model.js";
import { describeOverride, describePhase, describeProgress } from "../../../projections/workflow/views.js";
import { Badge, Detail, Item, type Parent, Title } from "./parts.js";

export function describeRun({ command, durationMs, actor, at }: Receipt): string {
  return `${shellWords(command)} · ${describeDuration(durationMs)} · ${actor}, ${minute(at)}`;
}

export function WorkflowOutline({ workflow }: { readonly workflow: Workflow }): VNode {
  const { id, goal, status, branch, phases, overrides, closing, reason } = workflow;
  return (
    <>
      <div class="line goal">
        <Title title={goal} about={subject("workflow", id)} />
        <span class="badges">
          <Badge of={status} /> {closing && <Badge of={closing.verdict} />}
        </span>
      </div>
      <Detail text={`${id}${branch === null ? "" : ` on ${branch}`} · ${describeProgress(workflow)}`} />
      <Detail text={closing?.summary ?? reason} />
      <ol class="phases">
        {phases.map((phase) => (
          <li key={phase.id} class={phase.status}>
            <div class="line">
              <Title
                title={phase.title}
                about={phaseSubject(id, phase.key)}
                ids={phase.closing?.findings.map(({ receipt }) => receipt?.id) ?? []}
              />
              <Badge of={phase.closing?.verdict ?? phase.status}>
                {printable(describePhase(workflow, phase))}
              </Badge>
            </div>
            <Detail text={phase.closing?.summary ?? phase.reason ?? phase.acceptance.join(" · ")} />
          </li>
        ))}
      </ol>
      <ul>
        {overrides.map((override) => (
          <Item
            key={override.id}
            title={describeOverride(override)}
            ids={[override.id]}
            badge={<Badge of={override.weakenings ? "weakened" : "overridden"} />}
          />
        ))}
      </ul>
    </>
  );
}

export function TasksByOwner({ tasks }: { readonly tasks: readonly BoardTask[] }): VNode {
  const owners = [...new Set(tasks.map(({ owner }) => owner))];
  return (
    <>
      {owners.map((owner) => (
        <div key={owner ?? ""}>
          <h3>{owner === null ? "No owner" : printable(owner)}</h3>
          <ul>
            {tasks
              .filter((task) => task.owner === owner)
              .map((task) => (
                <TaskItem key={task.id} task={task} />
              ))}
          </ul>
        </div>
      ))}
    </>
  );
}

function TaskItem({ task }: { readonly task: BoardTask }): VNode {
  const { id, title, status, waitsFor, completion, hasLapsed, isReady } = task;
  const isDoubtful = completion !== null && completion.verdict !== "verified";
  const badge = (
    <>
      <Badge of={hasLapsed ? "lapsed" : isReady ? "ready" : status} />{" "}
      {isDoubtful && <Badge of={completion.verdict} />}
    </>
  );
  return (
    <Item title={title} about={subject("task", id)} badge={badge}>
      <Detail
        text={
          completion?.summary ?? (waitsFor.length > 0 ? `Waits for ${firstFew(waitsFor, 4)}` : task.reason)
        }
      />
      <Detail text={completion?.override && `Override: ${completion.override}`} isWarning />
    </Item>
  );
}

export function QuestionItem({ question, children }: Parent & { readonly question: Question }): VNode {
  const { id, status, isBlocking, options, recommendation, answer, resolution, actor, at } = question;
  const choices = options.map((option) => (option === recommendation ? `${option} (recommended)` : option));
  return (
    <Item
      title={question.question}
      ids={[id, resolution?.id]}
      badge={<Badge of={status === "open" && isBlocking ? "blocking" : status} />}
    >
      <Detail
        text={resolution && answer ? `${answer} (${describeReview(resolution)})` : choices.join(" · ")}
      />
      <Detail text={`Asked by ${actor}, ${minute(at)}`} />
      {children}
    </Item>
  );
}

export function DecisionItem({ decision, children }: Parent & { readonly decision: DoubtedDecision }): VNode {
  const { id, title, reason, status, policy, review, sources, doubts, alternatives, actor, at } = decision;
  const badge = (
    <>
      {doubts.length > 0 && <Badge of="stale" />} <Badge of={status} />
    </>
  );
  return (
    <Item title={title} ids={[id, review?.id, decision.supersededBy, ...sources]} badge={badge}>
      <Detail text={reason} />
      <Detail text={alternatives.length > 0 && `Turned down: ${alternatives.join(" · ")}`} />
      <Detail text={policy && `Policy, ${describePolicy(policy)}`} />
      <Detail text={doubts.length > 0 && `Stale: ${doubts.map(describeDoubt).join("; ")}`} isWarning />
      <Detail
        text={`Recorded by ${actor}, ${minute(at)}${review ? ` · reviewed ${describeReview(review)}` : ""}`}
      />
      {children}
    </Item>
  );
}

export function FindingItem({ finding }: { readonly finding: TrackedFinding }): VNode {
  const { id, message, severity, evidence, dismissal } = finding;
  return (
    <Item
      title={message}
      about={subject("finding", id)}
      badge={<Badge of={dismissal ? "dismissed" : severity} />}
    >
      <Detail text={firstFew(evidence.map(placeText), 3)} />
      <Detail text={dismissal && `Dismissed by ${dismissal.actor}: ${dismissal.reason}`} />
    </Item>
  );
}
