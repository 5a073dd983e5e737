import {
  dismissFinding,
  FINDING_VIEWS,
  isOpen,
  restoreFinding,
  type TrackedFinding,
} from "../../../projections/graph/findings.js";
import { dismissalLines, findingLine } from "../../../projections/graph/views.js";
import { counted } from "../../../projections/kernel/text.js";
import { attempt, type OpGen, transact } from "../../operation/context.js";
import { at, flag, text } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { type Recorded, recorded, withRedactions } from "../../operation/recorded.js";
import { asksForChanges, changedFiles, changeFields } from "./changed.js";
import { findingNamed, type GraphResult, judgeGraph, problemsNotice } from "./load.js";
import type { Rewording } from "./ranking.js";

export interface ListedFindings extends GraphResult {
  /** The most severe first. */
  readonly findings: readonly TrackedFinding[];
  /** How many are not listed because they are dismissed. */
  readonly dismissed: number;
  /** With `provider`: a model's words for some of them, in its order. */
  readonly ranking: readonly Rewording[];
}

export const finding = text("the finding's id");

/** Every finding keeps its own line, whatever the model says or leaves out. */
function listLines(listed: readonly TrackedFinding[], ranking: readonly Rewording[]): string[] {
  const lines = new Map(listed.map((one) => [one.id, [findingLine(one), ...dismissalLines(one)]]));
  const ranked = ranking.flatMap(({ id, text: words }, index) => [
    ...(lines.get(id) ?? []),
    `  A model ranks it ${index + 1}, and says: ${JSON.stringify(words)}`,
  ]);
  for (const { id } of ranking) lines.delete(id);
  return [...ranked, ...[...lines.values()].flat()];
}

export const findings = defineOperation({
  name: "graph findings",
  description: "List the open findings, the most severe first",
  example: "cairn graph findings --changed",
  mcp: { without: ["provider"] },
  input: {
    changed: flag("only those with evidence in a changed file"),
    ...changeFields,
    all: flag("dismissed ones too, with the reasons"),
    provider: flag("have the provider in cairn.json reword and rank them"),
    at,
  },
  *run(input): OpGen<ListedFindings> {
    const { target, problems, findings: current } = yield* judgeGraph(input.at);
    const changed = asksForChanges(input) ? new Set(yield* attempt(() => changedFiles(target, input))) : null;
    const wanted = current.filter(
      ({ evidence }) => changed === null || evidence.some(({ file }) => changed.has(file)),
    );
    const listed = input.all ? wanted : wanted.filter(isOpen);
    const model = input.provider ? yield* attempt(() => import("./ranking.js")) : null;
    const ranking = model === null ? [] : yield* model.rankFindings(listed);
    return { findings: listed, dismissed: wanted.length - listed.length, ranking, problems };
  },
  text: ({ findings: listed, dismissed, ranking }) =>
    [
      ...(listed.length === 0 ? ["No open findings."] : listLines(listed, ranking)),
      ...(dismissed === 0 ? [] : [`Add --all for ${counted(dismissed, "dismissed finding")}.`]),
    ].join("\n"),
  notice: problemsNotice,
});

export const dismiss = defineOperation({
  name: "graph dismiss",
  description: "Set a finding aside, in every worktree, with the reason",
  example: 'cairn graph dismiss audit-log-0f3a9c21d4 --reason "The gateway logs every call"',
  input: { finding, reason: text("why it needs no repair") },
  cli: { positional: ["finding"] },
  *run({ reason, ...input }): OpGen<Recorded> {
    const { id } = yield* findingNamed(yield* judgeGraph(), input.finding);
    return recorded(yield* transact(FINDING_VIEWS, (states) => dismissFinding(states, id, reason)));
  },
  text: (written, input) =>
    withRedactions(written, `Dismissed ${input.finding}. To undo: cairn graph restore ${input.finding}`),
});

export const restore = defineOperation({
  name: "graph restore",
  description: "Withdraw a finding's dismissal",
  example: "cairn graph restore audit-log-0f3a9c21d4",
  input: { finding },
  cli: { positional: ["finding"] },
  *run(input): OpGen<Recorded> {
    const { id } = yield* findingNamed(yield* judgeGraph(), input.finding);
    return recorded(yield* transact(FINDING_VIEWS, (states) => restoreFinding(states, id)));
  },
  text: ({ id }, input) =>
    id === null ? `${input.finding} is not dismissed.` : `Restored ${input.finding}.`,
});
