// Which workflows are open, and which one a command means.

import { CairnError } from "../kernel/errors.js";
import { suggest } from "../kernel/nearest.js";
import type { Lookup, Projection } from "../kernel/projection.js";
import { clip, oneLine } from "../kernel/text.js";
import type { Place } from "../shared/place.js";
import { builtInProjection } from "../shared/projections.js";
import { WorkflowAbandoned, WorkflowFinished, WorkflowMoved, WorkflowStarted } from "./events.js";
import type { Workflow } from "./model.js";
import { workflows } from "./state.js";

export interface RosterEntry {
  readonly id: string;
  readonly goal: string;
  readonly worktree: string;
  readonly folder: string;
  readonly branch: string | null;
  /** When it came to that worktree and branch. */
  readonly since: string;
}

export interface Roster {
  readonly open: readonly RosterEntry[];
  /** The last few, newest first, each with the id of the event that closed it. */
  readonly closed: readonly (RosterEntry & { readonly closedBy: string })[];
}

const MAX_CLOSED = 20;

export const roster: Projection<Roster, "single"> = builtInProjection({
  name: "cairn.roster",
  events: [WorkflowStarted, WorkflowMoved, WorkflowFinished, WorkflowAbandoned],
  initial: { open: [], closed: [] } as Roster,
  evolve: (state, event) => {
    const { open, closed } = state;
    const entry = open.find(({ id }) => id === event.data.workflow);
    if (event.type === "workflow.started") {
      const { workflow: id, goal, worktree, folder, branch } = event.data;
      return entry || closed.some((other) => other.id === id)
        ? state
        : {
            open: [...open, { id, goal: clip(goal, 200), worktree, folder, branch, since: event.at }],
            closed,
          };
    }
    if (entry === undefined) return state;
    if (event.type === "_workflow.moved") {
      const { workflow: _, ...place } = event.data;
      return {
        open: open.map((other) => (other === entry ? { ...entry, ...place, since: event.at } : other)),
        closed,
      };
    }
    const closing = { ...entry, closedBy: event.id };
    return {
      open: open.filter((other) => other !== entry),
      closed: [closing, ...closed.slice(0, MAX_CLOSED - 1)],
    };
  },
});

/** The projections needed to find a workflow. */
export const WORKFLOW_VIEWS = { roster, workflows } as const;

export interface WorkflowStates {
  readonly roster: Roster;
  readonly workflows: Lookup<Workflow>;
}

/** Where a command runs, and which workflow it asked for, if any. */
export interface WorkflowChoice extends Place {
  readonly workflow: string | undefined;
}

/** A workflow follows its branch to a new name, and onto a branch that is made from it while it is checked out. */
function isAt({ worktree, branch, since }: RosterEntry, place: Place): boolean {
  if (worktree !== place.worktree) return false;
  if (branch === place.branch || branch === null) return true;
  const earliest = Math.floor(Date.parse(since) / 1000);
  return place.origins().some((origin) => origin.branch === branch && origin.seconds >= earliest);
}

export function isElsewhere({ open, closed }: Roster, id: string, place: Place): boolean {
  const entry = [...open, ...closed].find((other) => other.id === id);
  return entry === undefined || !isAt(entry, place);
}

/** The open workflows of this worktree and branch. The branch's own come before any that followed it. */
export function workflowsAt({ open }: Pick<Roster, "open">, place: Place): RosterEntry[] {
  const own = open.filter(({ worktree, branch }) => worktree === place.worktree && branch === place.branch);
  return own.length > 0 ? own : open.filter((entry) => isAt(entry, place));
}

/** The open workflow that the content here is evidence for, if any. */
export function workflowHere(states: WorkflowStates, choice: WorkflowChoice): Workflow | null {
  if (choice.workflow === undefined && workflowsAt(states.roster, choice).length === 0) return null;
  const workflow = openWorkflow(states, choice);
  return isElsewhere(states.roster, workflow.id, choice) ? null : workflow;
}

/** The workflow that was asked for, else the one that is here, else the nearest open one. */
export function chosenWorkflow(states: WorkflowStates, choice: WorkflowChoice): Workflow | null {
  if (choice.workflow !== undefined) return namedWorkflow(states, choice.workflow);
  const entries = defaultCandidates(states.roster, choice);
  if (entries.length > 1) throw ambiguous(entries);
  return entries[0] === undefined ? null : (states.workflows.get(entries[0].id) ?? null);
}

export function openWorkflow(states: WorkflowStates, choice: WorkflowChoice): Workflow {
  const workflow = chosenWorkflow(states, choice);
  if (workflow?.status === "open") return workflow;
  throw workflow === null ? noWorkflow() : noWorkflow(`Workflow ${workflow.id} is ${workflow.status}.`);
}

/** A repeated `finish` must not fall through to another worktree's workflow and close that too. */
export function workflowToClose(states: WorkflowStates, choice: WorkflowChoice): Workflow {
  const workflow = openWorkflow(states, choice);
  const own = states.roster.closed.find(({ worktree }) => worktree === choice.worktree);
  if (choice.workflow !== undefined || own === undefined || !isElsewhere(states.roster, workflow.id, choice))
    return workflow;
  const hint = `To close the one that is open elsewhere, add --workflow ${workflow.id}`;
  throw new CairnError("NO_WORKFLOW", `This worktree's workflow, ${own.id}, is already closed.`, hint);
}

export function noWorkflow(problem = "No workflow is open."): CairnError {
  return new CairnError("NO_WORKFLOW", problem, 'Start one: cairn start --goal "…"');
}

export function lastClosed({ closed }: Roster, worktree: string): Roster["closed"][number] | undefined {
  return closed.find((entry) => entry.worktree === worktree) ?? closed[0];
}

/** The `--workflow` flag that a suggested command needs here, or "" if it needs none. */
export function workflowFlag(state: Roster, place: Place, id: string): string {
  const candidates = defaultCandidates(state, place);
  return candidates.length === 1 && candidates[0]?.id === id ? "" : ` --workflow ${id}`;
}

export function describeEntry({ id, goal, folder, branch }: RosterEntry): string {
  return oneLine(`${id} (${branch ?? folder}): ${clip(goal, 80)}`);
}

function defaultCandidates(state: Roster, place: Place): readonly RosterEntry[] {
  const { open } = state;
  const nearestFirst = [
    workflowsAt(state, place),
    open.filter(({ worktree }) => worktree === place.worktree),
  ];
  const nearest = nearestFirst.find((entries) => entries.length > 0) ?? open;
  const onThisBranch = nearest.filter(({ branch }) => branch === place.branch);
  return onThisBranch.length > 0 ? onThisBranch : nearest;
}

function namedWorkflow({ roster, workflows: byId }: WorkflowStates, name: string): Workflow {
  const { open, closed } = roster;
  const isNamed = ({ id, branch }: RosterEntry): boolean =>
    id.startsWith(name.toLowerCase()) || branch === name;
  const exact = byId.get(name.toLowerCase());
  const matches = exact === undefined ? open.filter(isNamed) : [];
  if (matches.length > 1) throw ambiguous(matches);
  const workflow = exact ?? byId.get((matches[0] ?? closed.find(isNamed))?.id ?? "");
  if (workflow !== undefined) return workflow;
  const known = [...open, ...closed].map(({ id }) => id);
  throw new CairnError("NOT_FOUND", `There is no workflow "${name}".`, suggest(name, known));
}

function ambiguous(entries: readonly RosterEntry[]): CairnError {
  const listed = entries.slice(0, 20).map((entry) => `\n  ${describeEntry(entry)}`);
  const message = `${entries.length} open workflows could be meant:${listed.join("")}`;
  return new CairnError("AMBIGUOUS_WORKFLOW", message, "Pick one with --workflow ID.");
}
