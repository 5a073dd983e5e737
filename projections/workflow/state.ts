import { CheckDetailed, CheckRan } from "../evidence/events.js";
import type { Draft, EventOf } from "../kernel/event.js";
import { distinct } from "../kernel/lists.js";
import type { Projection } from "../kernel/projection.js";
import { ERASED } from "../kernel/text.js";
import { builtInProjection } from "../shared/projections.js";
import type { GateWeakened, Judged } from "./events.js";
import { type Closing, WORKFLOW_EVENTS, type WorkflowStarted } from "./events.js";
import { idsIn, namesOf, storedNames } from "./keys.js";
import type { Dropped, Override, Phase, Workflow } from "./model.js";
import type { PhaseTerms } from "./plan/plan.js";

type WorkflowEvent = EventOf<(typeof WORKFLOW_EVENTS)[number] | typeof CheckRan | typeof CheckDetailed>;

export const workflows: Projection<Workflow | null, "keyed"> = builtInProjection({
  name: "cairn.workflows",
  events: [...WORKFLOW_EVENTS, CheckRan, CheckDetailed],
  initial: null as Workflow | null,
  key: ({ data }) => data.workflow ?? [],
  evolve: (workflow, event) => {
    if (event.type === "workflow.started") return workflow ?? started(event);
    return workflow && evolve(workflow, event);
  },
});

/** The workflow as it will be once these events of its own are recorded. */
export function withDrafts(workflow: Workflow, drafts: readonly Draft[]): Workflow {
  return drafts.reduce((state, { event }) => evolve(state, event as never), workflow);
}

function started({ id, at, data }: EventOf<typeof WorkflowStarted>): Workflow {
  const { workflow, goal, worktree, branch, checks, phases, details, tree } = data;
  const untitled = { description: "", acceptance: [], files: [] };
  return {
    id: workflow,
    goal,
    status: "open",
    worktree,
    branch,
    startedAt: at,
    startedBy: id,
    startTree: tree,
    base: null,
    plan: null,
    dropped: [],
    checks,
    phases: withAdded(
      [],
      phases.map(({ id: key, ...rules }, index) => [
        key,
        { ...rules, ...(details[index] ?? { title: key, ...untitled }) },
      ]),
    ),
    ran: [],
    oneOffs: [],
    overrides: [],
    landmark: { id, at, label: "the workflow started", tree },
    closing: null,
    reason: null,
  };
}

/** A phase may depend on one that is added after it, so the earlier ones are named again too. */
function withAdded(present: readonly Phase[], added: readonly [key: string, terms: PhaseTerms][]): Phase[] {
  const taken = namesOf(present);
  const pending = { status: "pending", reason: null, ran: [], startTree: null, closing: null } as const;
  const phases = [
    ...present,
    ...added.map(([key, terms]) => ({ ...storedNames(key, terms.title, taken), ...terms, ...pending })),
  ];
  const idOf = idsIn(phases);
  return phases.map((phase) => ({ ...phase, dependsOn: phase.dependsOn.map(idOf) }));
}

// Clones decide independently, so any event may meet any state. The first event to close something wins.
function evolve(workflow: Workflow, event: Exclude<WorkflowEvent, { type: "workflow.started" }>): Workflow {
  const isOpen = workflow.status === "open";
  const idOf = (key: string): string => workflow.phases.find((phase) => phase.key === key)?.id ?? key;
  switch (event.type) {
    case "_workflow.based": {
      const { workflow: _, start: _start, ...base } = event.data;
      return workflow.base === null ? { ...workflow, base } : workflow;
    }
    case "_plan.stored": {
      const { workflow: _, start: _start, checks, droppedChecks, ...stored } = event.data;
      const plan = { ...stored, phases: stored.phases.map(({ id, digest }) => ({ id: idOf(id), digest })) };
      const order = new Map(plan.phases.map(({ id }, index) => [id, index]));
      // The plan's phases take its order, and the others keep their places.
      const sorted = workflow.phases
        .filter(({ id }) => order.has(id))
        .sort((one, other) => (order.get(other.id) ?? 0) - (order.get(one.id) ?? 0));
      const phases = workflow.phases.map((phase) => (order.has(phase.id) ? (sorted.pop() as Phase) : phase));
      const dropped = droppedChecks.map(
        (text): Dropped => ({ phase: null, kind: "check", text, reason: null }),
      );
      return isOpen
        ? { ...workflow, plan, checks, phases, dropped: [...workflow.dropped, ...dropped] }
        : workflow;
    }
    case "_phase.revised": {
      const {
        workflow: _,
        phase: key,
        droppedChecks,
        droppedCriteria,
        reason,
        isByCommand,
        ...terms
      } = event.data;
      const phase = idOf(key);
      const dropped = [
        ...workflow.dropped,
        ...droppedCriteria.map((text): Dropped => ({ phase, kind: "criterion", text, reason })),
        ...droppedChecks.map((text): Dropped => ({ phase, kind: "check", text, reason })),
      ];
      return isOpen
        ? changePhases(
            { ...workflow, dropped },
            ({ id }) => id === phase,
            () => ({ ...terms, dependsOn: terms.dependsOn.map(idOf), isRevised: isByCommand }),
          )
        : workflow;
    }
    case "_workflow.moved":
      return isOpen ? { ...workflow, worktree: event.data.worktree, branch: event.data.branch } : workflow;
    case "_gate.weakened":
      return weakened(workflow, event, event.data.phase && idOf(event.data.phase));
    case "_check.detailed": {
      const { name, isOneOff } = event.data;
      const others = workflow.oneOffs.filter((other) => other !== name);
      return { ...workflow, oneOffs: isOneOff ? [...others, name] : others };
    }
    case "workflow.finished": {
      const overrides = withOverride(workflow, event, null);
      return isOpen
        ? { ...workflow, overrides, status: "finished", closing: event.data }
        : { ...workflow, overrides };
    }
    case "workflow.abandoned":
      return isOpen ? { ...workflow, status: "abandoned", reason: event.data.reason } : workflow;
    case "phase.added": {
      const { workflow: _, phase: key, ...terms } = event.data;
      const isNew = !namesOf(workflow.phases).has(key);
      return isNew ? { ...workflow, phases: withAdded(workflow.phases, [[key, terms]]) } : workflow;
    }
    case "phase.started": {
      const [id, { tree }] = [idOf(event.data.phase), event.data];
      const landmark = { id: event.id, at: event.at, label: `phase ${id} started`, tree };
      return takeOver({ ...workflow, landmark }, id, (phase) => ({
        status: "in_progress",
        reason: null,
        startTree: phase.startTree ?? tree,
      }));
    }
    case "phase.committed": {
      const { workflow: _, phase: key, ...closing } = event.data;
      const id = idOf(key);
      const landmark = { id: event.id, at: event.at, label: `phase ${id} was committed`, tree: closing.tree };
      const overrides = withOverride(workflow, event, id);
      return takeOver({ ...workflow, landmark, overrides }, id, () => ({
        status: "completed",
        reason: null,
        closing,
      }));
    }
    case "phase.blocked":
    case "phase.skipped": {
      const status = event.type === "phase.blocked" ? "blocked" : "skipped";
      const { phase: key, reason } = event.data;
      return changePhases(workflow, isUnfinished(idOf(key)), () => ({ status, reason }));
    }
    case "phase.reopened": {
      const { phase: key, reason } = event.data;
      return changePhases(
        workflow,
        (phase) => phase.key === key,
        () => ({ status: "pending", reason, closing: null }),
      );
    }
    case "check.ran": {
      const isActive = (phase: Phase): boolean => phase.status === "in_progress";
      const { name } = event.data;
      if (!workflow.phases.some(isActive)) return { ...workflow, ran: distinct([...workflow.ran, name]) };
      return changePhases(workflow, isActive, (phase) => ({ ran: distinct([...phase.ran, name]) }));
    }
  }
}

function weakened(workflow: Workflow, event: EventOf<typeof GateWeakened>, phase: string | null): Workflow {
  const { closing: id, reason, weakenings, isOnlyObjection, isRepeat, fingerprint } = event.data;
  if (id === null)
    return {
      ...workflow,
      overrides: [
        ...workflow.overrides,
        { id: event.id, actor: event.actor, phase, reason, unmet: [], weakenings },
      ],
    };
  const overrides = workflow.overrides.flatMap((override) =>
    override.id !== id ? override : isRepeat ? [] : { ...override, weakenings },
  );
  // Another clone may have closed it first, and that closing is not the one that was weakened.
  const judged = <Of extends Judged<Closing>>(closing: Of | null): Of | null =>
    isOnlyObjection &&
    closing?.verdict === "overridden" &&
    (closing.tree?.fingerprint ?? null) === fingerprint &&
    closing.findings.every(({ standing }) => standing === "fresh")
      ? { ...closing, verdict: "weakened" }
      : closing;
  if (phase === null) return { ...workflow, overrides, closing: judged(workflow.closing) };
  return changePhases(
    { ...workflow, overrides },
    (one) => one.id === phase,
    ({ closing }) => ({ closing: judged(closing) }),
  );
}

function isUnfinished(id: string): (phase: Phase) => boolean {
  return (phase) => phase.id === id && phase.status !== "completed";
}

function changePhases(
  workflow: Workflow,
  isTarget: (phase: Phase) => boolean,
  change: (phase: Phase) => Partial<Phase>,
): Workflow {
  return {
    ...workflow,
    phases: workflow.phases.map((phase) => (isTarget(phase) ? { ...phase, ...change(phase) } : phase)),
  };
}

/** Changes an unfinished phase, which inherits the checks that ran between phases. */
function takeOver(workflow: Workflow, id: string, change: (phase: Phase) => Partial<Phase>): Workflow {
  const isTarget = isUnfinished(id);
  if (!workflow.phases.some(isTarget)) return workflow;
  return changePhases({ ...workflow, ran: [] }, isTarget, (phase) => ({
    ...change(phase),
    ran: distinct([...phase.ran, ...workflow.ran]),
  }));
}

type ClosingEvent = { readonly id: string; readonly actor: string; readonly data: Closing };

/** Null if the gate was not overridden. The verdict is a fact, so an erasure cannot hide an override. */
export function overrideIn({ id, actor, data }: ClosingEvent): Omit<Override, "phase"> | null {
  const reason = data.override ?? (data.verdict === "overridden" ? ERASED : null);
  const unmet = data.findings.filter(({ standing }) => standing !== "fresh").map(({ name }) => name);
  return reason === null ? null : { id, actor, reason, unmet };
}

function withOverride(
  { overrides }: Workflow,
  event: ClosingEvent,
  phase: string | null,
): readonly Override[] {
  const override = overrideIn(event);
  return override === null ? overrides : [...overrides, { ...override, phase }];
}
