// The parts of a brief that are about phases.

import { describeClaim } from "../evidence/views.js";
import { prose, slug } from "../kernel/text.js";
import type { BudgetEntry, Section, Shorten } from "../shared/budget.js";
import type { Phase, Workflow } from "../workflow/model.js";
import { isDone } from "../workflow/phases.js";
import { describePhase, toldIn } from "../workflow/views.js";
import { type BriefLine, bullet, bullets, essential, fileList, RANKS, ranked } from "./entries.js";
import { phaseEntries } from "./plan-text.js";

const NEAREST_PHASES = 2;

export function currentPhase(workflow: Workflow, phase: Phase): Section[] {
  const { title, acceptance, files, status, reason } = phase;
  const reopened = status === "pending" && reason !== null ? [reason] : [];
  const isTold = toldIn(phase.description);
  const summary = [
    essential((shorten) => headline(workflow, phase, isSpelledBy(phase) ? [] : [title], shorten)),
    ...ranked("details", RANKS.acceptance, bullets(reopened, "Reopened: ")),
    ...ranked(
      "acceptance criteria",
      RANKS.acceptance,
      bullets(
        acceptance.filter((criterion) => !isTold(criterion)),
        "Accept: ",
      ),
    ),
    ...fileList(files.filter((file) => !isTold(file))),
  ];
  return [
    { heading: "## Current phase", entries: summary },
    { heading: "### As the plan has it", entries: phaseEntries(phase) },
  ];
}

export function otherPhases(workflow: Workflow, current: Phase | undefined): Section {
  const others = workflow.phases.filter((phase) => phase !== current && phase.status !== "blocked");
  const line =
    (phase: Phase): BriefLine =>
    (shorten) => {
      const { id, title, closing, reason } = phase;
      // Commands take a title for the id that was made from it.
      if (closing === null && reason === null && id === slug(title) && !isSpelledBy(phase))
        return `- ${prose(shorten(title))} (${prose(describePhase(workflow, phase))})`;
      const said = [
        closing?.summary ?? reason ?? (isSpelledBy(phase) ? [] : title),
        ...(closing?.claims.map(describeClaim) ?? []),
        ...(closing?.risks.map((risk) => `Risk: ${risk}`) ?? []),
      ];
      return `- ${headline(workflow, phase, said.flat(), shorten)}`;
    };
  // The phases nearest to the present matter most: the last that were done, and the first still to do.
  const nearestFirst = (phases: readonly Phase[]): BudgetEntry[] =>
    ranked("phases", RANKS.phases, phases.map(line), NEAREST_PHASES);
  const done = nearestFirst(others.filter(isDone).reverse()).reverse();
  const toDo = nearestFirst(others.filter((phase) => !isDone(phase)));
  return { heading: "## Other phases", entries: [...done, ...toDo] };
}

export function blockers(phases: readonly Phase[]): Section {
  const blocked = phases.filter(({ status }) => status === "blocked");
  const entries = blocked.map(({ id, reason }) => essential(bullet(reason ?? "", `${prose(id)}: `)));
  return { heading: "## Blocked", entries };
}

/** Whether its id says all that its title does. */
function isSpelledBy({ id, title }: Phase): boolean {
  return title.toLowerCase().replaceAll(" ", "-") === id;
}

function headline(workflow: Workflow, phase: Phase, said: readonly string[], shorten: Shorten): string {
  const rest = said.length === 0 ? "" : `: ${prose(shorten(said.join(" | ")))}`;
  return `${prose(phase.id)} (${prose(describePhase(workflow, phase))})${rest}`;
}
