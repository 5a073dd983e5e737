import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { PointInTime } from "../../history.js";
import { Detail, plural, second, thousands } from "../parts.js";
import { adjust, useView } from "./address.js";
import { type Loaded, useAnswer } from "./api.js";
import { useChanges } from "./changes.js";

export const SLIDER_ID = "time";

export interface Time {
  readonly moment: Loaded<PointInTime>;
  /** The number of events that the slider was moved to, until the id of the last is known. */
  readonly count: number | undefined;
  /** With no number, back to the present. */
  move(count?: number): void;
}

/** The slider counts events, and the address names one, since a sync can change the count. */
export function useTime(): Time {
  const { at } = useView();
  const [count, setCount] = useState<number>();
  const moment = useAnswer("moment", count === undefined ? { at } : { count });
  useLayoutEffect(() => {
    if (count === undefined || moment.answer === null) return;
    adjust({ at: moment.answer.event?.id });
    if (!moment.isBusy) setCount(undefined);
  }, [moment.answer]);
  const move = (to?: number): void => {
    setCount(to);
    if (to === undefined) adjust({ at: undefined });
  };
  return { moment, count, move };
}

export function Slider({ moment: { answer, failure }, count, move }: Time): VNode {
  const isLive = useView().at === undefined && count === undefined;
  const { isConnected } = useChanges();
  const { total = 0, event = null } = answer ?? {};
  // The position after the last event is the present, which also uses the current files and time.
  const value = isLive ? total + 1 : (count ?? answer?.count ?? 1);
  const moveTo = (to: number): void => move(to > total ? undefined : Math.max(to, 1));
  const place = isLive ? plural(total, "event") : `Event ${thousands(value)} of ${thousands(total)}`;
  const told = event
    ? [second(event.at), event.actor, event.type, event.text]
    : [!answer && "Reading the log…"];
  const state = !isConnected ? "lost" : isLive ? "live" : "paused";
  return (
    <div class="bar slider">
      <button
        type="button"
        aria-label="One event back"
        aria-disabled={value <= 1}
        onClick={() => total > 0 && moveTo(value - 1)}
      >
        ‹
      </button>
      <input
        id={SLIDER_ID}
        type="range"
        aria-label="Time"
        aria-valuetext={isLive ? "Live" : place}
        min={Math.min(total, 1)}
        max={total + 1}
        value={value}
        disabled={total === 0}
        onInput={({ currentTarget }) => moveTo(currentTarget.valueAsNumber)}
      />
      <button
        type="button"
        aria-label="One event on"
        aria-disabled={isLive}
        onClick={() => moveTo(value + 1)}
      >
        ›
      </button>
      <button type="button" class={`state ${state}`} onClick={() => move()}>
        {{ lost: "Disconnected", live: "Live", paused: "Back to live" }[state]}
      </button>
      <div class="caption">
        <Detail text={[answer && <strong>{place}</strong>, ...(failure ? [failure.message] : told)]} />
      </div>
    </div>
  );
}
