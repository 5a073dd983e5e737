import type { VNode } from "preact";
import { printable } from "../../../../projections/kernel/text.js";
import type { PointInTime } from "../../history.js";
import { plural, second, thousands } from "../parts.js";
import type { Loaded } from "./api.js";

/** The point to show, as a number of events or as an id. Null is the present. */
export type Wanted = { readonly count?: number; readonly at?: string } | null;

interface Props {
  readonly moment: Loaded<PointInTime>;
  readonly wanted: Wanted;
  readonly isConnected: boolean;
  onMove(wanted: Wanted): void;
}

export function Slider({ moment: { answer, failure }, wanted, isConnected, onMove }: Props): VNode {
  const { total = 0, event = null } = answer ?? {};
  // The position after the last event is the present, which also uses the current files and time.
  const value = wanted === null ? total + 1 : (wanted.count ?? answer?.count ?? 1);
  const move = (count: number): void => onMove(count > total ? null : { count: Math.max(count, 1) });
  const place = wanted === null ? plural(total, "event") : `Event ${thousands(value)} of ${thousands(total)}`;
  const told = event && `${second(event.at)} · ${event.actor} · ${event.type} · ${event.text}`;
  const state = !isConnected ? "lost" : wanted === null ? "live" : "paused";
  return (
    <div class="bar slider">
      <button type="button" aria-label="One event back" disabled={value <= 1} onClick={() => move(value - 1)}>
        ‹
      </button>
      <input
        type="range"
        aria-label="Time"
        aria-valuetext={wanted === null ? "Live" : place}
        min={Math.min(total, 1)}
        max={total + 1}
        value={value}
        disabled={total === 0}
        onInput={({ currentTarget }) => move(currentTarget.valueAsNumber)}
      />
      <button
        type="button"
        aria-label="One event on"
        disabled={wanted === null}
        onClick={() => move(value + 1)}
      >
        ›
      </button>
      <button type="button" class={`state ${state}`} onClick={() => onMove(null)}>
        {{ lost: "Reconnecting", live: "Live", paused: "Back to live" }[state]}
      </button>
      <p class="caption">
        {answer && <strong>{place}</strong>}{" "}
        {printable(failure?.message ?? told ?? (answer ? "" : "Reading the log…"))}
      </p>
    </div>
  );
}
