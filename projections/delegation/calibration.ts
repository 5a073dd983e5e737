// How workflows ended after each kind of recommendation. No gate depends on it.
import { compareText } from "../kernel/lists.js";
import type { Lookup } from "../kernel/projection.js";
import type { Workflow } from "../workflow/model.js";
import type { Reason } from "./events.js";
import type { Card } from "./state.js";

export interface OutcomeCounts {
  readonly samples: number;
  /** The samples whose workflow finished with every check fresh. */
  readonly verified: number;
}

export interface Bucket extends Pick<Card, "kind" | "risk"> {
  readonly reason: Reason;
  readonly applied: OutcomeCounts;
  readonly notApplied: OutcomeCounts;
  /** Workflows that have no outcome yet. */
  readonly open: number;
  /** Too few on either side to compare them. */
  readonly isThin: boolean;
}

export const MIN_SAMPLES = 10;

/** A workflow is one sample in a group, however many cards it had. */
export function calibrationOf(cards: readonly Card[], workflows: Lookup<Workflow>): Bucket[] {
  const groups = new Map<
    string,
    { readonly key: Pick<Bucket, "reason" | "kind" | "risk">; readonly wasApplied: Map<string, boolean> }
  >();
  for (const { workflow, kind, risk, recommendations } of cards) {
    if (workflow === null) continue;
    for (const { reason, answer } of recommendations) {
      const name = `${reason} ${kind} ${risk}`;
      const group = groups.get(name) ?? { key: { reason, kind, risk }, wasApplied: new Map() };
      group.wasApplied.set(workflow, group.wasApplied.get(workflow) || answer?.response === "modified");
      groups.set(name, group);
    }
  }
  return [...groups]
    .sort(([one], [other]) => compareText(one, other))
    .map(([, { key, wasApplied }]) => {
      const outcomes = (side: boolean): OutcomeCounts => {
        const closed = [...wasApplied]
          .flatMap(([id, isApplied]) => (isApplied === side ? (workflows.get(id) ?? []) : []))
          .filter(({ status }) => status !== "open");
        const verified = closed.filter(({ closing }) => closing?.verdict === "verified");
        return { samples: closed.length, verified: verified.length };
      };
      const [applied, notApplied] = [outcomes(true), outcomes(false)];
      const open = wasApplied.size - applied.samples - notApplied.samples;
      const isThin = Math.min(applied.samples, notApplied.samples) < MIN_SAMPLES;
      return { ...key, applied, notApplied, open, isThin };
    });
}

export function describeBucket({ reason, kind, risk, applied, notApplied, open }: Bucket): string {
  const share = ({ verified, samples }: OutcomeCounts): string => `${verified} of ${samples}`;
  const counts = `verified in ${share(applied)} where applied, and ${share(notApplied)} where not; ${open} open`;
  return `${reason} (${kind}, ${risk} risk): ${counts}`;
}
