import { decisionIndex } from "../../../projections/decisions/state.js";
import { adviceOn, type JudgedCard, serveCard } from "../../../projections/delegation/judgment.js";
import { riskOf, workKindOf } from "../../../projections/delegation/routing.js";
import { judgeRequired } from "../../../projections/evidence/decide.js";
import { distinct } from "../../../projections/kernel/lists.js";
import type { Workflow } from "../../../projections/workflow/model.js";
import { checksOfWorkflow, currentPhase } from "../../../projections/workflow/phases.js";
import {
  type OpGen,
  op,
  redactor,
  setting,
  transact,
  withJournal,
  workspace,
} from "../../operation/context.js";
import { list, optionalText, workflow } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import type { Workspace } from "../../platform/workspace.js";
import { changedPaths } from "../context/changed.js";
import { survey } from "../context/sources.js";
import { evidenceAt } from "../evidence/evidence.js";
import { changesSince, currentTree } from "../evidence/trees.js";
import { matchPolicies } from "../guard/judge.js";
import { openWorkflowAt, plannedFiles } from "./assignment.js";
import { cardAt, cardText } from "./cards.js";
import { delegationPolicy, kind } from "./settings.js";

/** What earlier phases changed is no part of the current one, even if it is not committed yet. */
const scopeOf = op(function* (here: Workspace, task: string, open: Workflow | null): OpGen<string[]> {
  const phase = open && currentPhase(open);
  const planned = plannedFiles(here, task, phase);
  if (phase?.startTree === null && planned.length > 0) return [...planned];
  const inPhase = phase && (yield* changesSince(phase.startTree, yield* currentTree(here)));
  return distinct([...planned, ...(inPhase?.map(({ path }) => path) ?? (yield* changedPaths(here, open)))]);
});

export const judge = defineOperation({
  name: "delegate judge",
  description:
    "Serve a card of recommendations before risky work; the grave ones hold the gates shut until answered",
  example: 'cairn delegate judge "Rotate the session keys" --file src/auth/keys.ts',
  input: {
    task: optionalText("what is about to be done (default: the current phase)"),
    files: list("a file that it changes (default: the phase's, and what has changed in it)"),
    commands: list("a command that it runs"),
    kind,
    workflow,
  },
  cli: { positional: ["task"] },
  *run(input): OpGen<JudgedCard> {
    const here = yield* workspace;
    const policy = yield* setting(delegationPolicy);
    const open = yield* openWorkflowAt(here, input.workflow);
    const [owner, phase] = [open?.id ?? null, open && currentPhase(open)];
    const task = input.task ?? phase?.title ?? open?.goal ?? "The changes in the tree";
    const scope = input.files?.map((path) => here.pathInTree(path)) ?? (yield* scopeOf(here, task, open));
    const work = { kind: input.kind ?? workKindOf(scope), scope };
    const action = { files: scope, commands: input.commands ?? [], intent: task };
    const { drifted: drift } = (yield* survey(here)).drift;
    const seen = {
      findings: yield* withJournal((journal) => matchPolicies(journal, here, action, true)),
      checks: judgeRequired(open ? checksOfWorkflow(open) : [], yield* evidenceAt(here, owner)),
      drift,
    };
    const advice = (yield* redactor).value(adviceOn(work, policy, seen));
    const card = {
      workflow: owner,
      worktree: here.worktree,
      kind: work.kind,
      risk: riskOf(work, policy),
      task,
    };
    const { result } = yield* transact({ decisionIndex }, (states, moment) =>
      serveCard(states.decisionIndex, card, advice, moment),
    );
    return yield* cardAt(here, { card: result });
  },
  text: cardText,
  exitStatus: ({ mayProceed }) => (mayProceed ? 0 : 1),
});
