// How operations come by a graph. What reads sources loads on first use, and the compiler only if they have changed.
import * as Effect from "effect/Effect";
import { FINDING_VIEWS, findingIn, type TrackedFinding } from "../../../projections/graph/findings.js";
import { nodeNamed } from "../../../projections/graph/graph.js";
import type { GraphNode } from "../../../projections/graph/model.js";
import { type Problem, problemLines } from "../../../projections/graph/views.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import { suggest } from "../../../projections/kernel/nearest.js";
import type { Point } from "../../replay/filter.js";
import type { Journal } from "../../replay/journal.js";
import { Call, query, type Steps, type Task, withJournal } from "../session.js";
import type { Differences, Recorder, Survey } from "./recorder.js";
import { chosenTarget, type Target } from "./target.js";

/** What every answer from the graph carries. */
export interface Answer {
  readonly problems: readonly Problem[];
}

export function problemsNotice<Output extends Answer>({ problems }: Output): string | null {
  return problemLines(problems).join("\n") || null;
}

export const scanned = Effect.fnUntraced(function* (target: Target): Steps<Survey & Differences> {
  const { onProgress } = yield* Call;
  return yield* withJournal(async (journal) =>
    (await recorderFor(journal)).scan(target, undefined, onProgress),
  );
});

/** The graph as the code is now, scanning it first if need be, or as it was recorded at a point. */
export const surveyed = Effect.fnUntraced(function* (at?: Point): Steps<Survey> {
  const target = yield* chosenTarget(at);
  const { onProgress } = yield* Call;
  return yield* withJournal(async (journal) => {
    const recorder = await recorderFor(journal);
    return at === undefined ? recorder.current(target, onProgress) : recorder.past(target, at);
  });
});

export async function recorderFor(journal: Journal): Promise<Recorder> {
  return new (await import("./recorder.js")).Recorder(journal);
}

export function nodeIn({ graph, target }: Survey, name: string): GraphNode {
  return nodeNamed(graph, name, target.here.pathInTree(name));
}

/** Open or closed. */
export function findingNamed({ findings, target }: Survey, id: string, at?: Point): Task<TrackedFinding> {
  return query(
    FINDING_VIEWS,
    (states) => {
      const finding = findings.find((other) => other.id === id) ?? findingIn(states, target.graph, id);
      if (finding !== null) return finding;
      throw new CairnError(
        "NOT_FOUND",
        `There has been no finding "${id}" here.`,
        suggest(
          id,
          findings.map((other) => other.id),
        ),
      );
    },
    at,
  );
}
