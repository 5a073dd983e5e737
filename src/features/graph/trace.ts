// When a capability appeared, and what an agent was doing just before.

import { ToolCalled } from "../../../projections/activity/events.js";
import type { TrackedFinding } from "../../../projections/graph/findings.js";
import { scans } from "../../../projections/graph/state.js";
import { TRACED_EVENTS, Tracer, type TraceStep } from "../../../projections/graph/trace.js";
import { dismissalLines, evidenceLines, findingLine, section } from "../../../projections/graph/views.js";
import { minute, oneLine } from "../../../projections/kernel/text.js";
import { DAY_MS } from "../../../projections/kernel/time.js";
import { Catalog } from "../../engine/replay/catalog.js";
import { type OpGen, withJournal } from "../../operation/context.js";
import { at, text } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { findingNamed, type GraphResult, judgeGraph, nodeIn, problemsNotice } from "./load.js";

export interface Trace extends GraphResult {
  readonly subject: string;
  readonly finding: TrackedFinding | null;
  /** Oldest first. */
  readonly steps: readonly TraceStep[];
}

/** Limits the search for agents' actions, so that a long history does not slow a new graph. */
const DAYS_BEFORE_FIRST_SCAN = 7;
export const trace = defineOperation({
  name: "graph trace",
  description: "Show when a finding or a node appeared, and the agents' actions behind it",
  example: "cairn graph trace tool:create_issue",
  mcp: true,
  input: { id: text("a finding's id, or a node's id or name"), at },
  cli: { positional: ["id"] },
  *run(input): OpGen<Trace> {
    const judged = yield* judgeGraph(input.at);
    const { graph, target, problems } = judged;
    const finding = /^[a-z\d-]+-[\da-f]{10}$/.test(input.id)
      ? yield* findingNamed(judged, input.id, input.at)
      : null;
    // A node that is gone still has a history, under its full id.
    const isGone = /^[a-z]+:/.test(input.id) && graph.node(input.id) === undefined;
    const subject = finding?.subject ?? (isGone ? input.id : nodeIn(judged, input.id).id);
    const scope = { graph: target.graph, worktree: target.here.worktree, finding: finding?.id ?? null };
    const tracer = new Tracer(scope, subject, graph);
    yield* withJournal(async (journal) => {
      const since = await journal.query({ scans }, (states) => states.scans.get(target.graph)?.since);
      const after =
        since === undefined ? undefined : new Date(Date.parse(since) - DAYS_BEFORE_FIRST_SCAN * DAY_MS);
      const filter = { types: TRACED_EVENTS.map(({ type }) => type), after, at: input.at };
      for await (const batch of journal.reading(new Catalog(TRACED_EVENTS)).batches(filter))
        for (const event of batch) tracer.take(event);
    });
    const steps = tracer.steps();
    // The node never existed, so this throws and suggests the nearest name.
    if (isGone && steps.length === 0) nodeIn(judged, input.id);
    return { subject, finding, steps, problems };
  },
  text: ({ subject, finding, steps }) =>
    [
      ...(finding
        ? [findingLine(finding), ...dismissalLines(finding), ...evidenceLines(finding)]
        : [oneLine(subject)]),
      ...section(
        "History",
        steps.map(({ id, at: time, actor, summary }) => `${minute(time)} ${actor}: ${summary} [${id}]`),
      ),
      ...(steps.some(({ type }) => type === ToolCalled.type)
        ? []
        : ["No agent's action on these files is recorded."]),
    ].join("\n"),
  notice: problemsNotice,
});
