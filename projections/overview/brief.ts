// The brief that a fresh agent reads. The same events and repository always give the same bytes.

import { describeCheck, failureLines } from "../evidence/views.js";
import { type Handoff, isFlagged, type Note } from "../handoff/state.js";
import { byline } from "../handoff/views.js";
import { clip, code, firstFew, prose } from "../kernel/text.js";
import { type BudgetEntry, type Fitted, fitToBudget, type Section, type Shorten } from "../shared/budget.js";
import type { Topic } from "../shared/topics.js";
import type { Landmark, Workflow } from "../workflow/model.js";
import { describeEntry } from "../workflow/roster.js";
import { describeOverride, describeProgress, describeState } from "../workflow/views.js";
import { type BriefLine, bullet, bullets, essential, fileList, RANKS, ranked } from "./entries.js";
import { FOLLOW_HANDOFF } from "./next-step.js";
import { blockers, currentPhase, otherPhases } from "./phase-sections.js";
import { OF_PHASE, OF_RULES, rulesSection } from "./plan-text.js";
import type { Situation } from "./situation.js";
import type { Status } from "./status.js";
import { describeElsewhere } from "./status.js";
import type { Observations } from "./tree-sections.js";
import { changesSection, gitSection, MAX_CHANGES, MAX_STASHES } from "./tree-sections.js";

export const DEFAULT_BUDGET = 2000;
const MAX_FAILING = 5;
/** Changes are counted from the last handoff, else from the workflow's last step. */
export function baselineOf({ handoff, workflow }: Situation): Landmark | null {
  return handoff === null
    ? (workflow?.landmark ?? null)
    : { id: handoff.id, at: handoff.at, label: "the handoff", tree: handoff.tree };
}

export function briefOf(situation: Situation, status: Status, seen: Observations, budget: number): Fitted {
  const { workflow, handoff, notes, noteCount, others } = situation;
  const phase = workflow?.phases.find(({ id }) => id === status.currentPhase);
  const overrides = (workflow ?? situation.previous)?.overrides.map(describeOverride) ?? [];
  const sections: Section[] = [
    opening(situation),
    blockers(workflow?.phases ?? []),
    ...(workflow && phase ? currentPhase(workflow, phase) : []),
    ...(workflow ? [rulesSection(workflow, phase)] : []),
    ...(handoff ? [lastHandoff(handoff, workflow)] : []),
    checks(status, seen),
    { heading: "## Overrides", entries: ranked("overrides", RANKS.overrides, bullets(overrides)) },
    changesSection(baselineOf(situation), seen),
    gitSection(seen),
    ...status.topics.map(topicSection),
    { heading: "## Notes, newest first", entries: noteEntries(notes) },
    ...(workflow ? [otherPhases(workflow, phase)] : []),
    {
      heading: "## Also open",
      entries: ranked("other workflows", RANKS.context, bullets(others.map(describeEntry))),
    },
    { heading: "## Next action", entries: [essential((shorten) => nextLine(status, shorten))] },
  ];
  const unlisted = {
    notes: noteCount - notes.length,
    stashes: (seen.git?.stashes.length ?? 0) - MAX_STASHES,
    "changed files": (seen.changes?.length ?? 0) - MAX_CHANGES,
  };
  const plan = `cairn plan show${situation.flag}`;
  const commands = {
    [OF_PHASE]: `${plan} ${phase?.id}`,
    [OF_RULES]: plan,
    phases: `cairn phase list${situation.flag}`,
    "uncommitted files": "git status",
  };
  return fitToBudget(sections, budget, unlisted, commands);
}

function opening({ workflow, elsewhere, previous }: Situation): Section {
  const entries: BudgetEntry[] = [];
  if (workflow === null) {
    entries.push(essential(() => "No workflow is open."));
  } else {
    const { id, goal, branch } = workflow;
    const place = branch === null ? "" : ` on ${code(branch)}`;
    const source = workflow.plan?.source ? ` Its plan is ${code(clip(workflow.plan.source, 200))}.` : "";
    const state = `Workflow ${prose(id)}${place} (${describeState(workflow)}): ${describeProgress(workflow)}.${source}`;
    entries.push(
      essential((shorten) => `Goal: ${prose(shorten(goal))}`),
      { rank: RANKS.acceptance, kind: "details", line: () => state },
      ...(elsewhere === null ? [] : [essential(() => prose(describeElsewhere(elsewhere)))]),
    );
  }
  if (previous !== null) {
    const { id, goal, closing, reason } = previous;
    const facts = [
      `Last workflow (${id}, ${describeState(previous)}): ${goal}`,
      closing?.summary ?? reason ?? [],
      closing?.next ? `Its next step: ${closing.next}` : [],
    ];
    entries.push(...ranked("details", RANKS.acceptance, bullets(facts.flat())));
  }
  return { heading: "# Cairn brief", entries };
}

function lastHandoff(handoff: Handoff, workflow: Workflow | null): Section {
  // The handoff's next step may be out of date, so the brief says what happened since.
  const since = workflow !== null && workflow.landmark.id > handoff.id ? [workflow.landmark.label] : [];
  return {
    heading: `## Last handoff (${byline(handoff)})`,
    entries: [
      essential(bullet(handoff.summary, "Summary: ")),
      essential(bullet(handoff.next, "Next: ")),
      ...since.map((label) => essential(() => `- Since then: ${prose(label)}.`)),
      ...ranked("risks", RANKS.risks, bullets(handoff.risks, "Risk: ")),
      ...fileList(handoff.files),
    ],
  };
}

function checks(status: Status, { failures }: Observations): Section {
  const entries = status.checks.flatMap((check): BudgetEntry[] => {
    const line: BriefLine = () => `- ${prose(check.name)} ${describeCheck(check)}`;
    const isBlocking = check.isRequired && (check.standing === "failed" || check.standing === "stale");
    const rank = check.standing === "fresh" ? RANKS.detail : RANKS.risks;
    const output = failures.get(check.name) ?? [];
    const ending: BriefLine = (shorten) =>
      [
        `  Its output ends (all of it: ${code(`cairn output ${check.name}`)}):`,
        ...output.map((text) => `  > ${code(shorten(text))}`),
      ].join("\n");
    const failing =
      check.standing === "failed" && check.receipt ? failureLines(check.receipt, MAX_FAILING) : [];
    const named = failing.map(
      (text): BriefLine =>
        (shorten) =>
          `  - ${code(shorten(text))}`,
    );
    // The names and assertions say more than the end of the output, which is often only a summary.
    const quoted =
      named.length > 0
        ? ranked("failing tests", RANKS.acceptance, named)
        : ranked("failure output", RANKS.output, output.length === 0 ? [] : [ending]);
    return [isBlocking ? essential(line) : { rank, kind: "checks", line }, ...quoted];
  });
  return { heading: "## Checks", entries };
}

function topicSection({ title, lines, weight }: Topic): Section {
  const rank = weight === "important" ? RANKS.flagged : RANKS.detail;
  const entries =
    weight === "essential"
      ? bullets(lines).map(essential)
      : ranked(title.toLowerCase(), rank, bullets(lines));
  return { heading: `## ${prose(title)}`, entries };
}

function noteEntries(notes: readonly Note[]): BudgetEntry[] {
  const line =
    (note: Note): BriefLine =>
    (shorten) => {
      const risks = note.risks.map((risk) => ` Risk: ${prose(shorten(risk))}`).join("");
      const files = note.files.length === 0 ? "" : ` Files: ${firstFew(note.files.map(code), 6)}`;
      return `- ${prose(shorten(note.text))} (${byline(note)})${risks}${files}`;
    };
  return [
    ...ranked("notes", RANKS.flagged, notes.filter(isFlagged).map(line)),
    ...ranked("notes", RANKS.notes, notes.filter((note) => !isFlagged(note)).map(line)),
  ];
}

function nextLine({ nextAction, nextCommand }: Status, shorten: Shorten): string {
  if (nextAction.startsWith(FOLLOW_HANDOFF)) return `${FOLLOW_HANDOFF} above.`;
  if (nextCommand === null) return prose(shorten(nextAction));
  const command = nextCommand.length > 300 ? shorten(nextCommand) : nextCommand;
  return `${prose(nextAction.slice(0, -nextCommand.length))} ${code(command)}`;
}
