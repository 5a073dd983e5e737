// A runtime's steps on one axis of time.
import type { VNode } from "preact";
import { describeDuration } from "../../../../projections/evidence/views.js";
import type { Span, StepLane } from "../../../../projections/report/step-timeline.js";
import { LongList } from "../lists.js";
import { Badge, Card, Detail, second, Title, toneOf } from "../parts.js";
import { Offers } from "./commands.js";

const ENDLESS: Partial<Record<Span["kind"], string>> = {
  unknown: "outcome unknown",
  running: "running",
  waiting: "not over",
};

function lengthOf({ kind, from, to }: Span): string | undefined {
  return to === null ? ENDLESS[kind] : describeDuration(Math.max(Date.parse(to) - Date.parse(from), 0));
}

export function StepChart({
  lanes,
  lastAt,
}: {
  readonly lanes: readonly StepLane[];
  readonly lastAt: string;
}): VNode {
  const times = lanes.flatMap(({ spans }) => spans.flatMap(({ from, to }) => [from, to ?? lastAt])).sort();
  const [start = lastAt, end = lastAt] = [times[0], times.at(-1)];
  const percent = (time: string): number =>
    (100 * (Date.parse(time) - Date.parse(start))) / Math.max(Date.parse(end) - Date.parse(start), 1);
  return (
    <Card title="Steps" count={lanes.length}>
      <div class="line detail axis">
        <time>{second(start)}</time>
        <time>{second(end)}</time>
      </div>
      <LongList items={lanes}>
        {({ key, id, status, spans, offers }) => (
          <li key={key} class="item lane">
            <Title title={key} ids={[id]} />
            <div class="track" aria-hidden="true">
              {spans.map((span, index) => (
                <span
                  key={index}
                  class={`${span.kind} ${toneOf(span.kind)}`}
                  style={{
                    left: `${percent(span.from)}%`,
                    right: `${100 - percent(span.to ?? spans[index + 1]?.from ?? end)}%`,
                  }}
                />
              ))}
            </div>
            <Badge of={status} />
            <div class="notes">
              {spans.map((span, index) => (
                <Detail
                  key={index}
                  label={span.kind === "waiting" ? "Wait" : undefined}
                  text={[span.text, lengthOf(span)]}
                  isWarning={span.kind === "unknown"}
                />
              ))}
              <Offers offers={offers} />
            </div>
          </li>
        )}
      </LongList>
    </Card>
  );
}
