// Phases, questions, decisions and findings, as both pages show them.
import type { VNode } from "preact";
import { reviewWithReason } from "../../../projections/decisions/review.js";
import type { Question } from "../../../projections/decisions/state.js";
import type { Receipt } from "../../../projections/evidence/state.js";
import { describeDuration, describeTests, failureLines } from "../../../projections/evidence/views.js";
import type { TrackedFinding } from "../../../projections/graph/findings.js";
import { placeText } from "../../../projections/graph/views.js";
import { minute, printable, shellWords } from "../../../projections/kernel/text.js";
import type { DoubtedDecision } from "../../../projections/memory/trust.js";
import { describeDoubt } from "../../../projections/memory/views.js";
import { phaseSubject, subject } from "../../../projections/report/subjects.js";
import type { Workflow } from "../../../projections/workflow/model.js";
import { describeOverride, describePhase, describeProgress } from "../../../projections/workflow/views.js";
import { Badge, Detail, Item, type Parent, Text, Title } from "./parts.js";

/** What ran, and what its tests did. */
export function RunFacts({ receipt }: { readonly receipt: Receipt }): VNode {
  const { command, durationMs, actor, at, details } = receipt;
  const tests = details?.tests && describeTests(details.tests);
  return (
    <>
      <Detail text={[shellWords(command), tests, describeDuration(durationMs), actor, minute(at)]} />
      {failureLines(receipt, Number.POSITIVE_INFINITY).map((line) => (
        <p key={line} class="failure">
          <Text of={line} />
        </p>
      ))}
    </>
  );
}

/** An open phase leads to those of `receipts` whose checks ran in it. */
export function WorkflowOutline({
  workflow,
  receipts = [],
}: {
  readonly workflow: Workflow;
  readonly receipts?: readonly Receipt[];
}): VNode {
  const { id, goal, status, branch, phases, overrides, closing, reason } = workflow;
  return (
    <>
      <div class="line goal">
        <Title title={goal} about={subject("workflow", id)} />
        <span class="badges">
          <Badge of={status} /> {closing && <Badge of={closing.verdict} />}
        </span>
      </div>
      <Detail text={[id, branch, describeProgress(workflow)]} />
      <Detail text={closing?.summary ?? reason} />
      <ol class="phases">
        {phases.map((phase) => (
          <li key={phase.id} class={phase.status}>
            <div class="line">
              <Title
                title={phase.title}
                about={phaseSubject(id, phase.key)}
                ids={
                  phase.closing?.findings.map(({ receipt }) => receipt?.id) ??
                  receipts.filter(({ name }) => phase.ran.includes(name)).map((receipt) => receipt.id)
                }
              />
              <Badge of={phase.closing?.verdict ?? phase.status}>
                {printable(describePhase(workflow, phase))}
              </Badge>
            </div>
            <Detail text={phase.closing?.summary ?? phase.reason ?? phase.acceptance} />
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

export function QuestionItem({ question, children }: Parent & { readonly question: Question }): VNode {
  const { id, status, isBlocking, options, recommendation, answer, resolution, actor, at } = question;
  const choices = options.map((option) => (
    <span key={option}>
      <Text of={option} />
      {option === recommendation && " (recommended)"}
    </span>
  ));
  const isUnanswered = status === "open" || status === "expired";
  const badge = (
    <>
      {isUnanswered && isBlocking && <Badge of="blocking" />} <Badge of={status} />
    </>
  );
  return (
    <Item title={question.question} ids={[id, resolution?.id]} badge={badge}>
      <Detail label="Answer" text={answer} />
      <Detail label="Options" text={answer === null && choices} />
      <Detail label="Recommended" text={options.length === 0 && recommendation} />
      <Detail label="Evidence" text={question.evidence} />
      <Detail label="Asked by" text={[actor, minute(at)]} />
      <Detail label="Resolved" text={reviewWithReason(resolution)} />
      {children}
    </Item>
  );
}

/** `replaces` is the title of the decision that it supersedes. */
export function DecisionItem({
  decision,
  replaces,
  children,
}: Parent & { readonly decision: DoubtedDecision; readonly replaces: string | undefined }): VNode {
  const { id, title, reason, status, policy, review, sources, doubts, supersedes, actor, at } = decision;
  const badge = (
    <>
      {doubts.length > 0 && <Badge of="stale" />} <Badge of={status} />
    </>
  );
  return (
    <Item title={title} ids={[id, review?.id, supersedes, decision.supersededBy, ...sources]} badge={badge}>
      <Detail text={reason} />
      <Detail label="Replaces" text={replaces ?? supersedes} isWarning />
      <Detail label="Turned down" text={decision.alternatives} />
      <Detail label="Constraints" text={decision.constraints} />
      <Detail label="Files" text={decision.files} />
      <Detail label={`Policy, ${policy?.effect}`} text={policy && [...policy.paths, ...policy.commands]} />
      <Detail label="Stale" text={doubts.map(describeDoubt)} isWarning />
      <Detail label="Recorded by" text={[actor, minute(at)]} />
      <Detail label="Reviewed" text={reviewWithReason(review)} />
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
      <Detail text={evidence.map(placeText)} />
      <Detail label="Dismissed by" text={dismissal && [dismissal.actor, dismissal.reason]} />
    </Item>
  );
}
