// A workflow's checks over time: a row for each check, and a column for each run.
import type { VNode } from "preact";
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import type { Receipt } from "../../../../projections/evidence/state.js";
import { describeOutcome, describeTests } from "../../../../projections/evidence/views.js";
import { distinct } from "../../../../projections/kernel/lists.js";
import { printable } from "../../../../projections/kernel/text.js";
import type { PhaseRuns } from "../../../../projections/report/runs.js";
import type { Phase, Workflow } from "../../../../projections/workflow/model.js";
import { Card, Detail, Empty, ShowOrigin, second, Text, toneOf } from "../parts.js";
import { useView } from "./address.js";
import { AnswerBox } from "./answer-box.js";
import { useAnswer } from "./api.js";

export function RunChart({ workflow }: { readonly workflow: Workflow }): VNode {
  const asked = useAnswer("runs", { workflow: workflow.id, at: useView().at });
  const count = asked.answer?.reduce((sum, { receipts }) => sum + receipts.length, 0) ?? 0;
  return (
    <Card title="Checks over time" count={count}>
      <AnswerBox asked={asked}>
        {(spans) =>
          count === 0 ? (
            <Empty>No check has run in this workflow.</Empty>
          ) : (
            <Chart spans={spans} workflow={workflow} count={count} />
          )
        }
      </AnswerBox>
    </Card>
  );
}

function Chart({
  spans,
  workflow,
  count,
}: {
  readonly spans: readonly PhaseRuns[];
  readonly workflow: Workflow;
  readonly count: number;
}): VNode {
  const scroller = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => scroller.current?.scrollTo({ left: scroller.current.scrollWidth }), [count]);
  const all = spans.flatMap(({ receipts }) => receipts);
  const names = distinct(all.map(({ name }) => name));
  const phases = new Map<string | null, Phase>(workflow.phases.map((phase) => [phase.key, phase]));
  return (
    <>
      <div class="runs" style={{ "--checks": names.length }}>
        <div class="span">
          <span class="phase" />
          {names.map((name) => (
            <Text key={name} of={name} />
          ))}
        </div>
        <div class="spans" ref={scroller}>
          {spans.map(({ phase, receipts }) => (
            <div key={receipts[0]?.id} class="span">
              <span class="phase" title={printable(phases.get(phase)?.title ?? "")}>
                <Text of={phases.get(phase)?.id ?? "no phase"} />
              </span>
              {receipts.map((receipt, index) => (
                <Mark
                  key={receipt.id}
                  receipt={receipt}
                  area={`${names.indexOf(receipt.name) + 2} / ${index + 1}`}
                />
              ))}
            </div>
          ))}
        </div>
      </div>
      <Detail
        text={`From ${second(all[0]?.at ?? "")} to ${second(all.at(-1)?.at ?? "")}. Pick a run for its tests and output.`}
      />
    </>
  );
}

function Mark({ receipt, area }: { readonly receipt: Receipt; readonly area: string }): VNode {
  const show = useContext(ShowOrigin);
  const { id, name, outcome, at, details } = receipt;
  const title = `${name} ${describeOutcome(receipt)}`;
  const label = printable(
    [title, details?.tests ? describeTests(details.tests) : [], second(at)].flat().join(", "),
  );
  return (
    <button
      type="button"
      class={`run ${toneOf(outcome)}`}
      style={{ gridArea: area }}
      title={label}
      aria-label={label}
      aria-haspopup="dialog"
      onClick={() => show({ title, ids: [id] })}
    >
      {outcome === "passed" ? "✓" : "✕"}
    </button>
  );
}
