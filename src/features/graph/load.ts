// Loads the graph for an operation. The scanner is imported on first use, and the compiler only if sources changed.

import * as Effect from "effect/Effect";
import { FINDING_VIEWS, findingIn, type TrackedFinding } from "../../../projections/graph/findings.js";
import { nodeNamed } from "../../../projections/graph/graph.js";
import type { GraphNode } from "../../../projections/graph/model.js";
import { type ParseProblem, problemLines } from "../../../projections/graph/views.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import { suggest } from "../../../projections/kernel/nearest.js";
import type { Point } from "../../engine/replay/filter.js";
import { CurrentCall, type Op, type OpGen, op, query, withJournal } from "../../operation/context.js";
import type { GraphRecorder, JudgedGraph, LoadedGraph } from "./recorder.js";
import { chosenTarget } from "./target.js";

/** Part of every graph command's result. */
export interface GraphResult {
  readonly problems: readonly ParseProblem[];
}

export function problemsNotice<Output extends GraphResult>({ problems }: Output): string | null {
  return problemLines(problems).join("\n") || null;
}

export const withRecorder = op(function* <Result>(
  use: (recorder: GraphRecorder) => Promise<Result>,
): OpGen<Result> {
  const { onProgress } = yield* CurrentCall;
  return yield* withJournal(async (journal) =>
    use(new (await import("./recorder.js")).GraphRecorder(journal, onProgress)),
  );
});

/** The graph as the code is now, scanning it first if need be, or as it was recorded at a point. */
export function loadGraph(at?: Point): Op<LoadedGraph> {
  return Effect.flatMap(chosenTarget(at), (target) => withRecorder((recorder) => recorder.load(target, at)));
}

/** As `loadGraph`, with the findings. */
export function judgeGraph(at?: Point): Op<JudgedGraph> {
  return Effect.flatMap(chosenTarget(at), (target) => withRecorder((recorder) => recorder.judge(target, at)));
}

export function nodeIn({ graph, target }: LoadedGraph, name: string): GraphNode {
  return nodeNamed(graph, name, target.here.pathInTree(name));
}

/** Finds closed findings too. */
export function findingNamed({ findings, target }: JudgedGraph, id: string, at?: Point): Op<TrackedFinding> {
  return query(
    FINDING_VIEWS,
    (states) => {
      const finding = findings.find((other) => other.id === id) ?? findingIn(states, target.graph, id);
      if (finding !== null) return finding;
      const ids = findings.map((other) => other.id);
      const hint = ids.length === 0 ? "None is open: cairn graph findings" : suggest(id, ids);
      throw new CairnError("NOT_FOUND", `There has been no finding "${id}" here.`, hint);
    },
    at,
  );
}
