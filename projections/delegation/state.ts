import { type Authored, authoredOf } from "../decisions/state.js";
import { CairnError } from "../kernel/errors.js";
import type { EventOf } from "../kernel/event.js";
import type { Projection } from "../kernel/projection.js";
import { addPostings, postedUnder } from "../shared/postings.js";
import { defineIndex } from "../shared/projections.js";
import { idIn } from "../shared/rendering.js";
import { type Index, type IndexRows, rowKind } from "../shared/rows.js";
import {
  type CardAnswered,
  type CardServed,
  type CardVerified,
  DELEGATION_EVENTS,
  type HandoffPacked,
  type Response,
  type TrustRequested,
  type WorkerRan,
} from "./events.js";

type Terms = Authored & EventOf<typeof HandoffPacked>["data"];

export type Run = Authored &
  EventOf<typeof WorkerRan>["data"] & {
    readonly review: { readonly id: string; readonly verdict: "accepted" | "rejected" } | null;
  };

export type Pairing = Pick<Run, "worker" | "profile" | "kind">;
type TrustRequest = Authored & EventOf<typeof TrustRequested>["data"];

export type Recommendation = EventOf<typeof CardServed>["data"]["recommendations"][number] & {
  readonly number: number;
  readonly text: string;
  /** The last response, and its event. */
  readonly answer: { readonly id: string; readonly response: Response } | null;
  readonly receipt: string | null;
};

export type Card = Authored &
  Omit<EventOf<typeof CardServed>["data"], "recommendations" | "texts"> & {
    readonly recommendations: readonly Recommendation[];
  };

/** By handoff. */
export const terms = rowKind<Terms>("terms");
export const spent = rowKind<true>("spent");
export const runs = rowKind<Run>("run");
export const cards = rowKind<Card>("card");
/** By workflow, or by worktree if there was none. */
const newestCards = rowKind<string>("newest card");
const requests = rowKind<TrustRequest>("request");

const MAX_RUNS = 200;

function nameOf({ worker, profile, kind }: Pairing): string {
  return `${profile} ${kind} ${worker}`;
}

export const delegation: Projection<unknown, "keyed"> = defineIndex({
  name: "cairn.index.delegation",
  entities: [runs, cards],
  events: DELEGATION_EVENTS,
  apply: (rows, event) => {
    switch (event.type) {
      case "delegation.packed":
        return terms.set(rows, event.data.handoff, { ...authoredOf(event), ...event.data });
      case "delegation.approval_spent":
        return spent.set(rows, event.data.approval, true);
      case "delegation.ran":
        runs.set(rows, event.id, { ...authoredOf(event), ...event.data, review: null });
        return addPostings(rows, event.id, [nameOf(event.data)]);
      case "delegation.reviewed": {
        const run = runs.get(rows, event.data.run);
        // A rejection is final, so of two clones' reviews the stricter wins.
        if (run === undefined || run.review?.verdict === "rejected") return;
        return runs.set(rows, run.id, { ...run, review: { id: event.id, verdict: event.data.verdict } });
      }
      case "delegation.trust_requested":
        return requests.set(rows, nameOf(event.data), { ...authoredOf(event), ...event.data });
      case "judgment.served":
        return serve(rows, event);
      default:
        return advance(rows, event);
    }
  },
});

function serve(rows: IndexRows, event: EventOf<typeof CardServed>): void {
  const { recommendations: served, texts, ...rest } = event.data;
  const recommendations = served.map((facts, index) => ({
    ...facts,
    number: index + 1,
    text: texts[index] ?? facts.reason,
    answer: null,
    receipt: null,
  }));
  cards.set(rows, event.id, { ...authoredOf(event), ...rest, recommendations });
  newestCards.set(rows, rest.workflow ?? rest.worktree, event.id);
}

/** Only what was applied can be verified, and what is verified stays so. */
function advance(rows: IndexRows, event: EventOf<typeof CardAnswered | typeof CardVerified>): void {
  const card = cards.get(rows, event.data.card);
  if (card === undefined) return;
  const recommendations = card.recommendations.map((one) => {
    if (one.number !== event.data.number || one.receipt !== null) return one;
    if (event.type === "judgment.answered")
      return { ...one, answer: { id: event.id, response: event.data.response } };
    return one.answer?.response === "modified" ? { ...one, receipt: event.data.receipt } : one;
  });
  cards.set(rows, card.id, { ...card, recommendations });
}

export function runNamed(index: Index, id: string): Run {
  const run = runs.get(index, idIn(id));
  if (run !== undefined) return run;
  throw new CairnError("NOT_FOUND", `There is no run ${id}.`, "List them: cairn log --type delegation.ran");
}

/** The newest few hundred, oldest first. */
export function runsOf(index: Index, pairing: Pairing): Run[] {
  return postedUnder(index, nameOf(pairing), MAX_RUNS).flatMap((id) => runs.get(index, id) ?? []);
}

export function lastRequest(index: Index, pairing: Pairing): TrustRequest | undefined {
  return requests.get(index, nameOf(pairing));
}

export function newestCard(index: Index, place: string): Card | undefined {
  return cards.get(index, newestCards.get(index, place) ?? "");
}
