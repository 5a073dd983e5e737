import { askQuestion, twinOf } from "../../../projections/decisions/questions.js";
import { docket } from "../../../projections/decisions/state.js";
import { CardServed } from "../../../projections/delegation/events.js";
import { type Advice, adviceOn, type JudgedCard, WAYS_ON } from "../../../projections/delegation/judgment.js";
import { kindOf, riskOf } from "../../../projections/delegation/routing.js";
import { judgeRequired } from "../../../projections/evidence/decide.js";
import { clip } from "../../../projections/kernel/text.js";
import { askingApproval } from "../../../projections/shared/approvals.js";
import { checksOfWorkflow, currentPhase } from "../../../projections/workflow/phases.js";
import { timeAt } from "../../operation/clock.js";
import { attempt, record, type Steps, transact, withJournal, workspace } from "../../operation/context.js";
import { list, optionalText, workflow } from "../../operation/fields.js";
import { defineOperation } from "../../operation/operation.js";
import { changedPaths } from "../context/changed.js";
import { survey } from "../context/sources.js";
import { redactor } from "../decisions/steps.js";
import { evidenceAt } from "../evidence/proof.js";
import { judge as guard } from "../guard/judge.js";
import { openWorkflowAt } from "./assignment.js";
import { cardAt, cardText } from "./cards.js";
import { kind, policyAt } from "./settings.js";

/** A grave recommendation is a blocking question, so every gate of the workflow heeds it. */
function* questionFor({ severity, text }: Advice, owner: string | null): Steps<string | null> {
  if (severity === "watch") return null;
  const asking = askingApproval(`Before the work goes on: ${clip(text, 1000)}`, [
    "See it with `cairn delegate card`, and answer with `cairn delegate respond`",
  ]);
  const request = { ...asking, options: WAYS_ON, workflow: owner, isBlocking: true };
  let twin: string | undefined;
  const { events } = yield* transact({ docket }, (states) => {
    twin = twinOf(states.docket, request, timeAt())?.id;
    return askQuestion(states.docket, request, timeAt());
  });
  return events[0]?.id ?? (twin as string);
}

export const judge = defineOperation({
  name: "delegate judge",
  description:
    "Serve a card of recommendations before risky work; the grave ones hold the gates shut until answered",
  example: 'cairn delegate judge "Rotate the session keys" --file src/auth/keys.ts',
  input: {
    task: optionalText("what is about to be done (default: the current phase)"),
    files: list("a file that it changes (default: the phase's, and what has changed)"),
    commands: list("a command that it runs"),
    kind,
    workflow,
  },
  cli: { positional: ["task"] },
  *run(input): Steps<JudgedCard> {
    const here = yield* workspace;
    const policy = yield* attempt(() => policyAt(here));
    const open = yield* openWorkflowAt(here, input.workflow);
    const [owner, phase] = [open?.id ?? null, open && currentPhase(open)];
    const task = input.task ?? phase?.title ?? open?.goal ?? "The changes in the tree";
    const scope = input.files?.map((path) => here.pathInTree(path)) ?? [
      ...new Set([...(phase?.files ?? []), ...(yield* changedPaths(here, open))]),
    ];
    const work = { kind: input.kind ?? kindOf(scope), scope };
    const action = { files: scope, commands: input.commands ?? [], intent: task };
    const { library, drift } = yield* survey(here);
    const seen = {
      findings: yield* withJournal((journal) => guard(journal, here, action, true)),
      checks: judgeRequired(open ? checksOfWorkflow(open) : [], yield* evidenceAt(here, owner)),
      drift: library === null ? [] : [...drift.drifted, ...drift.unknown],
    };
    const advice = (yield* redactor).value(adviceOn(work, policy, seen));
    const recommendations = [];
    for (const one of advice)
      recommendations.push({
        reason: one.reason,
        severity: one.severity,
        check: one.check,
        question: yield* questionFor(one, owner),
      });
    const facts = {
      workflow: owner,
      worktree: here.worktree,
      kind: work.kind,
      risk: riskOf(work, policy),
      recommendations,
    };
    const { event } = yield* record(CardServed, { ...facts, task, texts: advice.map(({ text }) => text) });
    return yield* cardAt(here, { card: event.id });
  },
  text: cardText,
  exitStatus: ({ mayProceed }) => (mayProceed ? 0 : 1),
});
