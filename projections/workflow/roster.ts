// Which workflows are open, and which one a command means.

import { CairnError } from "../kernel/errors.js";
import { suggest } from "../kernel/nearest.js";
import type { Lookup, Projection } from "../kernel/projection.js";
import { clip, oneLine } from "../kernel/text.js";
import { builtInProjection } from "../shared/projections.js";
import { WorkflowAbandoned, WorkflowFinished, WorkflowStarted } from "./events.js";
import { type Workflow, workflows } from "./state.js";

export interface RosterEntry {
  readonly id: string;
  readonly goal: string;
  readonly worktree: string;
  readonly folder: string;
  readonly branch: string | null;
}

export interface Roster {
  readonly open: readonly RosterEntry[];
  /** The last few, newest first, each with the id of the event that closed it. */
  readonly closed: readonly (RosterEntry & { readonly closedBy: string })[];
}

const MAX_CLOSED = 20;

export const roster: Projection<Roster, "single"> = builtInProjection({
  name: "cairn.roster",
  events: [WorkflowStarted, WorkflowFinished, WorkflowAbandoned],
  initial: { open: [], closed: [] } as Roster,
  evolve: (state, event) => {
    const { open, closed } = state;
    const entry = open.find(({ id }) => id === event.data.workflow);
    if (event.type === "workflow.started") {
      const { workflow: id, goal, worktree, folder, branch } = event.data;
      return entry || closed.some((other) => other.id === id)
        ? state
        : { open: [...open, { id, goal: clip(goal, 200), worktree, folder, branch }], closed };
    }
    if (entry === undefined) return state;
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
export interface WorkflowChoice {
  readonly worktree: string;
  readonly workflow: string | undefined;
}

/** The workflow that was asked for, else this worktree's, else the only open one. */
export function chosenWorkflow(states: WorkflowStates, choice: WorkflowChoice): Workflow | null {
  if (choice.workflow !== undefined) return namedWorkflow(states, choice.workflow);
  const entries = defaultCandidates(states.roster, choice.worktree);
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
  if (choice.workflow !== undefined || workflow.worktree === choice.worktree || own === undefined)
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

/** The `--workflow` flag that a suggested command needs in this worktree, or "" if it needs none. */
export function workflowFlag(state: Roster, worktree: string, id: string): string {
  const candidates = defaultCandidates(state, worktree);
  return candidates.length === 1 && candidates[0]?.id === id ? "" : ` --workflow ${id}`;
}

export function describeEntry({ id, goal, folder, branch }: RosterEntry): string {
  return oneLine(`${id} (${branch ?? folder}): ${clip(goal, 80)}`);
}

function defaultCandidates({ open }: Roster, worktree: string): readonly RosterEntry[] {
  const own = open.filter((entry) => entry.worktree === worktree);
  return own.length > 0 ? own : open;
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
