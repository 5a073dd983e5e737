// The steps that the operations on decisions and memory have in common.

import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import type { Reviewer } from "../../../projections/decisions/review.js";
import { CairnError } from "../../../projections/kernel/errors.js";
import { Redactor } from "../../../projections/kernel/redaction/redact.js";
import { DAY_MS, parseTime } from "../../../projections/kernel/time.js";
import { currentPhase, phaseNamed } from "../../../projections/workflow/phases.js";
import { chosenWorkflow, openWorkflow, WORKFLOW_VIEWS } from "../../../projections/workflow/roster.js";
import {
  attempt,
  Call,
  type CallOptions,
  query,
  Session,
  type Steps,
  type Task,
} from "../../operation/context.js";
import { optionalText } from "../../operation/fields.js";
import type { Config } from "../../platform/config.js";
import type { Workspace } from "../../platform/workspace.js";

/** Coding agents set these for the commands that they run, and some run them in a terminal of their own. */
export const AGENT_VARIABLES = [
  "CLAUDECODE",
  "CODEX_THREAD_ID",
  "CODEX_SANDBOX",
  "CURSOR_AGENT",
  "GEMINI_CLI",
  "OPENCODE",
];
const UNITS_MS: Readonly<Record<string, number>> = {
  s: 1000,
  m: 60_000,
  h: 3_600_000,
  d: DAY_MS,
  w: 7 * DAY_MS,
};

const DecisionsSetting = Schema.Struct({ allowSelfApproval: Schema.optionalKey(Schema.Boolean) });

export const by = optionalText("the person whose answer this is (default: the actor)");

export function isPersonTyping({ channel }: CallOptions): boolean {
  return channel === "terminal" && !AGENT_VARIABLES.some((name) => process.env[name]);
}

export const reviewerFor = Effect.fnUntraced(function* (
  person: string | undefined,
  allowsSelfApproval: boolean,
): Steps<Reviewer> {
  const { actor, session } = (yield* Session).journal.author;
  const via = isPersonTyping(yield* Call) ? "terminal" : "relayed";
  return { actor, session, by: person ?? actor, via, allowsSelfApproval };
});

export function allowsSelfApproval(config: Config): boolean {
  return (
    config.section("decisions", DecisionsSetting, '{"allowSelfApproval": false}')?.allowSelfApproval ?? false
  );
}

export const decisionReviewer = Effect.fnUntraced(function* (
  here: Workspace,
  person: string | undefined,
): Steps<Reviewer> {
  return yield* reviewerFor(person, allowsSelfApproval(yield* attempt(() => here.config())));
});

/** The reviewer once the person behind an MCP client has answered. A name that the agent gave is not theirs. */
export function elicited(reviewer: Reviewer): Reviewer {
  return { ...reviewer, by: `the user of ${reviewer.actor}`, via: "elicitation" };
}

/** Has the person behind an MCP client confirm a review, if there is one to ask. */
export const confirmed = Effect.fnUntraced(function* (reviewer: Reviewer, question: string): Steps<Reviewer> {
  const { elicit } = yield* Call;
  if (elicit === undefined) return reviewer;
  if ((yield* attempt(() => elicit(question, ["yes", "no"]))) === "yes") return elicited(reviewer);
  throw declined();
});

export function declined(): CairnError {
  return new CairnError("NOT_ALLOWED", "The person declined. Nothing was recorded.", "Leave it as it is.");
}

/** The workflow and the phase that a record made here belongs to. */
export function placeOf(
  { worktree }: Workspace,
  names: { readonly workflow?: string | undefined; readonly phase?: string | undefined },
): Task<{ readonly workflow: string | null; readonly phase: string | null }> {
  return query(WORKFLOW_VIEWS, (states) => {
    const choice = { worktree, workflow: names.workflow };
    if (names.phase === undefined && chosenWorkflow(states, choice) === null)
      return { workflow: null, phase: null };
    const open = openWorkflow(states, choice);
    const phase = names.phase === undefined ? currentPhase(open) : phaseNamed(open, names.phase);
    return { workflow: open.id, phase: phase?.id ?? null };
  });
}

/** A span such as `30m` or `7d` from now, or a time. */
export function expiryOf(text: string | Date): string {
  const [, count, unit = ""] = /^(\d+(?:\.\d+)?) ?([smhdw])$/i.exec(String(text)) ?? [];
  const spanMs = Number(count) * (UNITS_MS[unit.toLowerCase()] ?? 0);
  const timeMs = parseTime(count === undefined ? text : new Date(Date.now() + spanMs));
  if (timeMs !== null && timeMs > Date.now()) return new Date(timeMs).toISOString();
  const hint = "Give a span such as 30m, 12h or 7d, or a time such as 2099-01-02T10:00Z.";
  throw new CairnError("INVALID_INPUT", `expires: "${text}" is no time in the future.`, hint);
}

/** Text is compared with what is stored, so it must be redacted as that was. */
export const redactor: Task<Redactor> = Session.use(({ journal }) =>
  Effect.succeed(new Redactor(journal.author.surroundings)),
);
