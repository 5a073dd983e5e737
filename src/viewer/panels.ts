// The viewer's own panels, which draw on several features. They use the same operations as the CLI and the SDK.

import { ToolCalled } from "../../projections/activity/events.js";
import { type Activity, activities } from "../../projections/activity/state.js";
import { receipts } from "../../projections/evidence/state.js";
import { type Trail, trails } from "../../projections/handoff/state.js";
import type { Projection } from "../../projections/kernel/projection.js";
import { shellWords } from "../../projections/kernel/text.js";
import type { Status } from "../../projections/overview/status.js";
import { type TaskNeeds, taskNeeds, type WorkNeeds, workNeeds } from "../../projections/report/needs.js";
import { type StuckSession, stuckAgents, stuckRuntimes } from "../../projections/report/stuck.js";
import { summariesOf, type WorkflowSummary } from "../../projections/report/workflow-list.js";
import { SessionOpened } from "../../projections/runtime/events.js";
import { sessions } from "../../projections/runtime/sessions.js";
import { newestFirst } from "../../projections/shared/order.js";
import { board } from "../../projections/team/board.js";
import type { Workflow } from "../../projections/workflow/model.js";
import { lastClosed, roster, workflowsAt } from "../../projections/workflow/roster.js";
import { workflows } from "../../projections/workflow/state.js";
import { progressAt } from "../features/overview/progress.js";
import { type KnowledgeLists, knowledge } from "../features/recall/panel.js";
import { listWorktrees } from "../features/team/checkouts.js";
import { timeAt } from "../operation/clock.js";
import { type Op, type OpGen, op, query, withJournal, workspace } from "../operation/context.js";
import type { PanelQuery } from "../operation/feature.js";

export interface Now extends WorkNeeds, TaskNeeds, Omit<KnowledgeLists, "questions"> {
  readonly stuck: readonly StuckSession[];
  /** The open ones, and the others that something here belongs to. */
  readonly workflows: readonly WorkflowSummary[];
}

export interface WorkflowInFull {
  readonly workflows: readonly WorkflowSummary[];
  /** As `status` gives it in the workflow's own worktree, if this machine has that. */
  readonly status: Status;
  /** `status.nextCommand`, after a change to that worktree if it needs one. */
  readonly command: string | null;
}

function entitiesOf<Entity>(projection: Projection, at: string | undefined): Op<Map<string, Entity>> {
  return withJournal((journal) => journal.entities(projection, (rows) => rows as Map<string, Entity>, at));
}

function listed(all: readonly Workflow[], at: string | undefined): Op<WorkflowSummary[]> {
  return query({ roster, receipts }, (states) => summariesOf(all, states), at);
}

/** The activity log can be long, so a projection of it is read only if the log has its events. */
function* stuckAt(at: string | undefined, time: string): OpGen<StuckSession[]> {
  const types = yield* withJournal((journal) => journal.types("activity"));
  const agents = types.includes(ToolCalled.type)
    ? stuckAgents(yield* entitiesOf<Activity>(activities, at), time)
    : [];
  const runtimes = types.includes(SessionOpened.type)
    ? yield* query({ sessions }, (states) => stuckRuntimes(states.sessions, time), at)
    : [];
  return [...agents, ...runtimes];
}

export const now = op(function* ({ at }: PanelQuery): OpGen<Now> {
  const time = timeAt(at);
  const all = [...(yield* entitiesOf<Workflow>(workflows, at)).values()];
  const { questions, ...proposals } = yield* knowledge({ at, show: "proposals" });
  const messages = [...(yield* entitiesOf<Trail>(trails, at)).values()];
  const ofWork = workNeeds({ workflows: all, trails: messages, questions }, time);
  const ofTasks = yield* query({ board }, (states) => taskNeeds(states.board, time), at);
  const cited = new Set(
    [...ofWork.questions, ...ofWork.messages, ...ofWork.gates].map((one) => one.workflow),
  );
  return {
    ...ofWork,
    ...ofTasks,
    ...proposals,
    gates: [...ofWork.gates, ...ofTasks.gates].sort(newestFirst.compare),
    stuck: yield* stuckAt(at, time),
    workflows: yield* listed(
      all.filter(({ id, status }) => status === "open" || cited.has(id)),
      at,
    ),
  };
});

export const workflow = op(function* ({ at, workflow: wanted = "" }: PanelQuery): OpGen<WorkflowInFull> {
  const here = yield* workspace;
  const all = yield* entitiesOf<Workflow>(workflows, at);
  const known = yield* query({ roster }, (states) => states.roster, at);
  // A command refuses to choose among workflows, but the page shows one and offers the others.
  const nearest = workflowsAt(known, here.place)[0] ?? known.open[0] ?? lastClosed(known, here.worktree);
  const shown = all.get(wanted) ?? all.get(nearest?.id ?? "");
  const isAway = shown?.status === "open" && shown.worktree !== here.worktree;
  const there = (isAway && (yield* listWorktrees(here)).get(shown.worktree)?.there) || here;
  const { status } = yield* progressAt(there, { workflow: shown?.id, at });
  const prefix = there.root === here.cwd ? "" : `cd ${shellWords([there.root])} && `;
  return {
    workflows: yield* listed([...all.values()], at),
    status,
    command: status.nextCommand && prefix + status.nextCommand,
  };
});
