// Each decider returns the events that a request calls for: none if it is already met, and throws to refuse.
import { CairnError } from "../kernel/errors.js";
import { type Draft, draft, type EventOf } from "../kernel/event.js";
import { idIn } from "../shared/rendering.js";
import type { Index } from "../shared/rows.js";
import { simpleCommands } from "../shared/shell.js";
import { DecisionRecorded, DecisionReviewed } from "./events.js";
import { isSelfApproval, type Reviewer, selfApproval } from "./review.js";
import { type Decision, decisions, isLive, questions } from "./state.js";

type DecisionRequest = Omit<EventOf<typeof DecisionRecorded>["data"], "sources" | "author">;

export function decisionNamed(index: Index, id: string): Decision {
  const decision = decisions.get(index, idIn(id));
  if (decision !== undefined) return decision;
  const hint =
    questions.get(index, idIn(id)) === undefined
      ? "List them: cairn decision list"
      : `It is a question. Answer it: cairn decision resolve ${id} --answer "…"`;
  throw new CairnError("NOT_FOUND", `There is no decision ${id}.`, hint);
}

function requireLive(decision: Decision): Decision {
  if (isLive(decision)) return decision;
  const { id, status, supersededBy } = decision;
  const hint = supersededBy === null ? "Record a new one." : `Act on its successor, ${supersededBy}.`;
  throw new CairnError("INVALID_TRANSITION", `Decision ${id} is already ${status}.`, hint);
}

export function recordDecision(index: Index, request: DecisionRequest): Draft[] {
  const { effect, paths, commands } = request;
  const example = 'For example: --policy block --path "migrations/" --command "git push --force"';
  const idle = commands.find((line) => simpleCommands(line).every(({ words }) => words.length === 0));
  if (idle !== undefined)
    throw new CairnError("INVALID_INPUT", `"${idle}" names no program to look for.`, example);
  if (effect !== null && commands.length === 0 && paths.every((path) => path.startsWith("!")))
    throw new CairnError("INVALID_INPUT", "The policy names no path and no command.", example);
  if (effect === null && paths.length + commands.length > 0)
    throw new CairnError("INVALID_INPUT", "Paths and commands need a policy to apply to them.", example);
  const supersedes = request.supersedes && requireLive(decisionNamed(index, request.supersedes)).id;
  return [draft(DecisionRecorded, { ...request, supersedes, sources: [], author: null })];
}

export function reviewDecision(
  decision: Decision,
  verdict: "approved" | "rejected",
  reviewer: Reviewer,
  reason: string | null,
): Draft[] {
  if (decision.status === verdict) return [];
  const { id, review } = requireLive(decision);
  const { actor, by, via } = reviewer;
  if (verdict === "approved" && decision.isErased) {
    const hint = `Record it afresh, and reject this one: cairn decision reject ${id} --reason "…"`;
    throw new CairnError("INVALID_TRANSITION", `Decision ${id} was erased.`, hint);
  }
  if (verdict === "approved" && isSelfApproval(decision, reviewer))
    throw selfApproval(
      `${actor} cannot approve its own decision.`,
      `cairn decision approve ${id}`,
      "decisions",
    );
  // Otherwise an agent could lift the very policy that stops it.
  const isOwnApproval = review?.via === "relayed" && review.actor === actor;
  if (review !== null && via === "relayed" && !isOwnApproval && !reviewer.allowsSelfApproval) {
    const command = `cairn decision reject ${id} --reason "…"`;
    throw selfApproval(`${actor} cannot revoke what ${review.by} approved.`, command, "decisions");
  }
  return [draft(DecisionReviewed, { decision: id, verdict, by, via, reason })];
}
