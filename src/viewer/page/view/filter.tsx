import type { VNode } from "preact";
import { clip, minute, oneLine } from "../../../../projections/kernel/text.js";
import type { SessionName } from "../../../../projections/report/session-names.js";
import type { FacetCount } from "../../history.js";
import { thousands } from "../parts.js";
import { go, useView, type ViewKey } from "./address.js";

type Choice = readonly [value: string, label: string];

interface Props {
  readonly name: ViewKey;
  readonly label: string;
  readonly choices: readonly Choice[];
  /** What no longer applies after another choice. */
  readonly clears: readonly ViewKey[];
}

export function Filter({ name, label, choices, clears }: Props): VNode {
  const chosen = useView()[name] ?? "";
  const isListed = chosen === "" || choices.some(([value]) => value === chosen);
  const cleared = Object.fromEntries(clears.map((key) => [key, undefined]));
  return (
    <label>
      {label}
      <select
        value={chosen}
        onChange={({ currentTarget }) => go({ ...cleared, [name]: currentTarget.value })}
      >
        <option value="">All</option>
        {(isListed ? choices : [[chosen, oneLine(chosen)], ...choices]).map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

/** An option can hold no element, so Unicode's own marks keep a text's direction to itself. */
function isolated(text: string): string {
  return `\u2068${oneLine(clip(text, 80))}\u2069`;
}

export function tallied(tally: FacetCount = []): Choice[] {
  return tally.map(([text, events]) => [text, `${isolated(text)} (${thousands(events)})`]);
}

export function sessionLabel({ id, at, asked }: SessionName): string {
  return `${minute(at)} · ${isolated(asked ?? id)}`;
}
