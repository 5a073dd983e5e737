// The verdict of the policies on an action.

import type { PolicyEffect } from "../decisions/events.js";
import { type Asking, type Decision, type Policy, policiesInForce, timesAsked } from "../decisions/state.js";
import { firstFew, shellWords } from "../kernel/text.js";
import { DAY_MS } from "../kernel/time.js";
import { APPROVE, validAnswer } from "../shared/approvals.js";
import { citation, quoted } from "../shared/rendering.js";
import type { Index } from "../shared/rows.js";
import { isAlike } from "../shared/terms.js";
import { covered } from "./patterns.js";
import type { Action, ActionTarget } from "./targets.js";

/** A policy, a guard memory or a person's permission that is relevant to an action. */
export interface PolicyMatch {
  readonly effect: PolicyEffect;
  readonly source: "policy" | "memory" | "answer";
  readonly eventId: string;
  readonly text: string;
  /** The paths and commands that it covers. */
  readonly matched: readonly string[];
}

/** From the mildest to the strictest. */
export const EFFECTS: readonly PolicyEffect[] = ["allow", "warn", "review", "block"];
const PERMISSION_LASTS_MS = DAY_MS;

export function verdictOf(findings: readonly PolicyMatch[]): PolicyEffect {
  return EFFECTS.findLast((effect) => findings.some((finding) => finding.effect === effect)) ?? "allow";
}

export function strictestFirst(findings: readonly PolicyMatch[]): PolicyMatch[] {
  return findings.toSorted((one, other) => EFFECTS.indexOf(other.effect) - EFFECTS.indexOf(one.effect));
}

export function describeMatch({ effect, source, eventId, text, matched }: PolicyMatch): string {
  return `${effect} (${source} ${citation(eventId)}): ${quoted(text, 400)} applies to ${firstFew(matched, 4)}`;
}

export function targetName(target: ActionTarget): string {
  if (target.kind === "prose") return "the intent";
  return target.kind === "path" ? target.path : shellWords(target.words);
}

/** The question that asks a person's permission for exactly this action. */
export function askingPermission({ files, commands, intent }: Action): Asking {
  const question = `May this go ahead: ${firstFew([...(intent === null ? [] : [intent]), ...commands, ...files.toSorted()], 5)}?`;
  return { question, options: [APPROVE, "deny"], files, commands };
}

export function judgeAction(
  index: Index,
  action: Action,
  targets: readonly ActionTarget[],
  now: string,
): PolicyMatch[] {
  const allowed = new Set<ActionTarget>();
  // Newest first, since an allow policy lifts the warnings and reviews approved before it. It lifts no block.
  const findings = policiesInForce(index)
    .toReversed()
    .flatMap((decision): PolicyMatch[] => {
      const policy = decision.policy as Policy;
      const { effect } = policy;
      if (decision.isErased) return erasedPolicy(decision, effect);
      const named = covered(policy, targets);
      const matched = effect === "block" ? named : named.filter((target) => !allowed.has(target));
      if (effect === "allow") for (const target of named) allowed.add(target);
      const text = `${decision.title}: ${decision.reason}`;
      const cited = { source: "policy", eventId: decision.id, text } as const;
      if (matched.length > 0) return [{ ...cited, effect, matched: [...new Set(matched.map(targetName))] }];
      // Similar wording may be a coincidence, so it only warns.
      const wording = [decision.title, ...policy.paths, ...policy.commands].join(" ");
      const isHinted = effect !== "allow" && named.length === 0 && isAlike(action.intent, wording);
      return isHinted ? [{ ...cited, effect: "warn", matched: ["the intent, by its wording"] }] : [];
    });
  return withPermission(index, action, findings, now);
}

/** An erased policy's paths and commands are unknown, so it fails closed until a person revokes it. */
function erasedPolicy({ id }: Decision, effect: PolicyEffect): PolicyMatch[] {
  if (effect === "allow" || effect === "warn") return [];
  const text = `This policy was erased. To lift it: cairn decision reject ${id} --reason Erased`;
  return [{ effect: "review", source: "policy", eventId: id, text, matched: ["everything"] }];
}

/** For a day, a person's last answer about this exact action settles the reviews that it was asked for. */
function withPermission(index: Index, action: Action, findings: PolicyMatch[], now: string): PolicyMatch[] {
  if (verdictOf(findings) !== "review") return findings;
  const last = timesAsked(index, askingPermission(action)).findLast(({ status }) => status === "answered");
  const ruling = validAnswer(last, { now, lastsMs: PERMISSION_LASTS_MS });
  if (!last?.resolution || ruling === null) return findings;
  const { id: eventId, by } = last.resolution;
  return findings.map((finding) => {
    if (finding.effect !== "review" || !last.policies.includes(finding.eventId)) return finding;
    const effect = ruling.isApproved ? "allow" : "block";
    return { ...finding, effect, source: "answer", eventId, text: `${by} answered: ${last.answer}` };
  });
}
