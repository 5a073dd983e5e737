// The graph's part of `status` and the brief. It reads single rows, and loads neither the graph nor the compiler.

import { activities, worktreeKey } from "../../../projections/activity/state.js";
import { FINDING_VIEWS, topFindings } from "../../../projections/graph/findings.js";
import { DEFAULT_BOUNDS } from "../../../projections/graph/impact.js";
import { SCRIPT } from "../../../projections/graph/paths.js";
import { choices, scans } from "../../../projections/graph/state.js";
import { findingLine } from "../../../projections/graph/views.js";
import { clip, counted, firstFew } from "../../../projections/kernel/text.js";
import { type Contribution, NOTHING_TO_ADD } from "../../../projections/shared/topics.js";
import type { Journal } from "../../engine/replay/journal.js";
import { withJournal } from "../../operation/context.js";
import type { Contributor, OverviewRequest } from "../../operation/feature.js";
import { affectedBy } from "./affected.js";

const MAX_FINDINGS = 3;
const MAX_CHECKS = 4;

export const contribute: Contributor = (request) =>
  withJournal((journal) => graphContribution(journal, request));

async function graphContribution(journal: Journal, { here, at }: OverviewRequest): Promise<Contribution> {
  const { worktree, root } = here;
  const graph = await journal.query({ choices }, (states) => states.choices.get(worktree)?.graph, at);
  if (graph === undefined) return NOTHING_TO_ADD;
  // The brief must still work if git cannot read the tree.
  const changing = at === undefined ? here.changed().catch(() => []) : [];
  const { open, edited, problems } = await journal.query(
    { ...FINDING_VIEWS, scans, activities },
    (states) => {
      const { at: scannedAt = "", problems = 0 } = states.scans.get(graph) ?? {};
      const noted = states.activities.get(worktreeKey(worktree))?.edited ?? [];
      return {
        open: topFindings(states, graph, MAX_FINDINGS + 1),
        edited: noted.filter((edit) => edit.at > scannedAt && SCRIPT.test(edit.path)).map(({ path }) => path),
        problems,
      };
    },
    at,
  );
  const changed = await changing;
  const affected =
    changed.length === 0 ? null : await affectedBy(journal, { root, graph }, changed, DEFAULT_BOUNDS);
  const checks =
    affected?.checks
      .slice(0, MAX_CHECKS)
      .map(({ command }) => command.replace(/^(?:\(cd .*? && )?/, "$&cairn check -- ")) ?? [];

  const findings = [
    ...open.slice(0, MAX_FINDINGS).map(findingLine),
    ...(open.length > MAX_FINDINGS ? ["There are more: cairn graph findings"] : []),
    ...(problems > 0 ? [`${counted(problems, "file")} could not be parsed: cairn graph scan`] : []),
    ...(edited.length > 0
      ? [`Edited since the last scan: ${firstFew(edited, 3)}. To bring these up to date: cairn graph scan`]
      : []),
  ];
  // A low finding is shown, but is never the next step.
  const top = open.find(({ severity }) => severity !== "low");
  return {
    topics: [
      { title: "Code findings", lines: findings, weight: "important" },
      { title: "Suggested checks", lines: checks, weight: "important" },
    ],
    step: top
      ? {
          sentence: `Repair a ${top.severity} finding: ${clip(top.message, 160)}`,
          command: `cairn graph repair ${top.id}`,
          isBlocking: false,
        }
      : null,
  };
}
