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

export interface ListedFindings extends GraphResult {
  /** The most severe first. */
  readonly findings: readonly TrackedFinding[];
  /** How many are not listed because they are dismissed. */
  readonly dismissed: number;
}

export const finding = text("the finding's id");

export const findings = defineOperation({
  name: "graph findings",
  description: "List the open findings, the most severe first",
  example: "cairn graph findings --changed",
  mcp: true,
  input: {
    changed: flag("only those with evidence in a changed file"),
    ...changeFields,
    all: flag("dismissed ones too, with the reasons"),
    at,
  },
  *run(input): OpGen<ListedFindings> {
    const { target, problems, findings: current } = yield* judgeGraph(input.at);
    const changed = asksForChanges(input) ? new Set(yield* attempt(() => changedFiles(target, input))) : null;
    const wanted = current.filter(
      ({ evidence }) => changed === null || evidence.some(({ file }) => changed.has(file)),
    );
    const listed = input.all ? wanted : wanted.filter(isOpen);
    return { findings: listed, dismissed: wanted.length - listed.length, problems };
  },
  text: ({ findings: listed, dismissed }) =>
    [
      ...(listed.length === 0
        ? ["No open findings."]
        : listed.flatMap((one) => [findingLine(one), ...dismissalLines(one)])),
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
