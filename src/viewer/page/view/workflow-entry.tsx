import type { VNode } from "preact";
import { distinct } from "../../../../projections/kernel/lists.js";
import { clip } from "../../../../projections/kernel/text.js";
import type { WorkflowSummary } from "../../../../projections/report/workflow-list.js";
import { Badge, Detail, Text, toneOf } from "../parts.js";
import { Link } from "./address.js";

export function placeOf({ branch, folder }: WorkflowSummary): (string | null)[] {
  return distinct([branch, folder]);
}

export function WorkflowEntry({
  workflow,
  isCurrent,
}: {
  readonly workflow: WorkflowSummary;
  readonly isCurrent?: boolean;
}): VNode {
  const { id, goal, status, state, progress, phases, outcomes } = workflow;
  return (
    <li class="entry">
      <Link to={{ tab: "workflows", workflow: id }} isCurrent={isCurrent}>
        <Text of={clip(goal, 200)} />
        <Detail text={[...placeOf(workflow), status === "open" ? progress : state]} />
        {status === "open" && (
          <div class="line">
            <span class="progress" aria-hidden="true">
              {phases.map((phase, index) => (
                <span key={index} class={toneOf(phase)} />
              ))}
            </span>
            <span class="badges">
              {outcomes.map(([name, outcome]) => (
                <Badge key={name} of={outcome}>
                  <Text of={name} /> {outcome.replace("_", " ")}
                </Badge>
              ))}
            </span>
          </div>
        )}
      </Link>
    </li>
  );
}
