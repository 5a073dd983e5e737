import * as Schema from "effect/Schema";
import { decisionNamed, recordDecision, reviewDecision } from "../../../projections/decisions/decide.js";
import { PolicyEffect } from "../../../projections/decisions/events.js";
import { type Decision, decisionIndex, predecessor } from "../../../projections/decisions/state.js";
import { decisionText } from "../../../projections/decisions/views.js";
import { isInTree, withoutBackslashes } from "../../../projections/shared/paths.js";
import type { Index } from "../../../projections/shared/rows.js";
import type { Appended } from "../../engine/replay/commits.js";
import { CurrentCall, type Op, type OpGen, query, transact, workspace } from "../../operation/context.js";
import { by, files, list, optionalText, text, workflow } from "../../operation/fields.js";
import { defineOperation, type Operation } from "../../operation/operation.js";
import { type Recorded, recorded, withRedactions } from "../../operation/recorded.js";
import { isFullPath, withSlashes } from "../../platform/paths.js";
import type { Workspace } from "../../platform/workspace.js";
import { workflowAndPhase } from "../workflow/owner.js";
import { confirmed, decisionReviewer, isPersonTyping } from "./steps.js";

export interface DecisionChanged extends Recorded {
  readonly decision: Decision;
  /** An approved decision that stays in force until this one is approved. */
  readonly outranking: string | null;
}

const id = text("the decision's id");

const decisionFields = {
  title: text("what was decided"),
  reason: text("why it was decided"),
  alternatives: list("something else that was considered"),
  constraints: list("something that limited the choice, or that follows from it"),
  files,
  policy: Schema.optional(PolicyEffect.annotate({ description: "what `guard` says, once this is approved" })),
  paths: list("a path that the policy covers, as a pattern of .gitignore"),
  commands: list("a command that the policy covers"),
  workflow,
};

function changed(written: Appended, name: string): Op<DecisionChanged> {
  return query({ decisionIndex }, (states) => {
    const decision = decisionNamed(states.decisionIndex, name);
    const older = predecessor(states.decisionIndex, decision);
    const isWaiting = decision.status === "unreviewed" && older?.status === "approved";
    return { ...recorded(written), decision, outranking: isWaiting ? older.id : null };
  });
}

function changeText(change: DecisionChanged): string {
  const { decision, outranking } = change;
  return withRedactions(
    change,
    decisionText(decision),
    ...(outranking === null ? [] : [`Decision ${outranking} stays in force until this one is approved.`]),
    ...(decision.status === "unreviewed"
      ? [`A person can approve it: cairn decision approve ${decision.id}`]
      : []),
  );
}

/** A pattern that starts with `./`, `../` or the tree's absolute path is anchored to that place in the tree. */
function patternIn(here: Workspace, typed: string): string {
  const pattern = withoutBackslashes(typed.includes("/") ? typed : withSlashes(typed));
  const path = here.pathInTree(pattern);
  // In a tree at `/app`, the pattern `/app` still means its folder of that name.
  const isFromDisk = isFullPath(pattern) && pattern.lastIndexOf("/") > 0 && isInTree(path);
  const isLocated = /^\.\.?(?:\/|$)/.test(pattern) || isFromDisk;
  return !isLocated ? pattern : path === "." ? "*" : `/${path}`;
}

function* write(
  input: Schema.Struct.Type<typeof decisionFields>,
  supersedes: string | null,
): OpGen<DecisionChanged> {
  const here = yield* workspace;
  const { title, reason, alternatives = [], constraints = [], files = [], paths = [], commands = [] } = input;
  const request = {
    ...(yield* workflowAndPhase(here, input)),
    title,
    reason,
    alternatives,
    constraints,
    files: files.map((path) => here.pathInTree(path)),
    effect: input.policy ?? null,
    paths: paths.map((pattern) => patternIn(here, pattern)),
    commands,
    supersedes,
    isApproved: isPersonTyping(yield* CurrentCall),
  };
  const written = yield* transact({ decisionIndex }, (states) =>
    recordDecision(states.decisionIndex, request),
  );
  return yield* changed(written, written.events[0]?.id as string);
}

export const record = defineOperation({
  name: "decision record",
  description: "Record a decision and its reason, perhaps with a policy",
  example:
    'cairn decision record "Sessions live in Redis" --reason "They must survive a deploy" --alternative "Signed cookies"',
  mcp: true,
  input: decisionFields,
  cli: { positional: ["title"] },
  run: (input) => write(input, null),
  text: changeText,
});

export const supersede = defineOperation({
  name: "decision supersede",
  description: "Record a decision that replaces an earlier one",
  example: 'cairn decision supersede ID "Sessions live in Postgres" --reason "One store fewer"',
  mcp: true,
  input: { id, ...decisionFields },
  cli: { positional: ["id", "title"] },
  run: (input) => write(input, input.id),
  text: changeText,
});

export interface ReviewInput {
  readonly id: string;
  readonly reason?: string | undefined;
  readonly by?: string | undefined;
}

function reviewing(
  verdict: "approved" | "rejected",
  declaration: Pick<Operation, "name" | "description" | "example">,
): Operation<ReviewInput, DecisionChanged> {
  return defineOperation({
    ...declaration,
    input: { id, reason: optionalText("why, for the record"), by },
    cli: { positional: ["id"] },
    *run(input): OpGen<DecisionChanged> {
      const named = (states: { decisionIndex: Index }): Decision =>
        decisionNamed(states.decisionIndex, input.id);
      const question = `Should this be ${verdict}?\n${decisionText(yield* query({ decisionIndex }, named))}`;
      const reviewer = yield* confirmed(yield* decisionReviewer(input.by), question);
      const written = yield* transact({ decisionIndex }, (states) =>
        reviewDecision(named(states), verdict, reviewer, input.reason ?? null),
      );
      return yield* changed(written, input.id);
    },
    text: changeText,
  });
}

export const approve = reviewing("approved", {
  name: "decision approve",
  description: "Approve a decision, which puts its policy in force",
  example: "cairn decision approve ID",
});

export const reject = reviewing("rejected", {
  name: "decision reject",
  description: "Reject a decision, or revoke one that was approved",
  example: 'cairn decision reject ID --reason "The freeze is over"',
});
