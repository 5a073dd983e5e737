// The verdict of the policies on an action.

import type { PolicyEffect } from "../decisions/events.js";
import { type Asking, type Decision, type Policy, policiesInForce, timesAsked } from "../decisions/state.js";
import { firstFew, shellWords } from "../kernel/text.js";
import { DAY_MS } from "../kernel/time.js";
import { APPROVE, rulingOn } from "../shared/approvals.js";
import { citation, quoted } from "../shared/rendering.js";
import type { Index } from "../shared/rows.js";
import { isAlike } from "../shared/terms.js";
import { covered } from "./patterns.js";
import type { Action, Target } from "./targets.js";

/** A policy, a guard memory or a person's leave that bears on an action. */
export interface Finding {
  readonly effect: PolicyEffect;
  readonly source: "policy" | "memory" | "answer";
  readonly eventId: string;
  readonly text: string;
  /** The paths and commands that it covers. */
  readonly matched: readonly string[];
}

/** From the mildest to the strictest. */
export const EFFECTS: readonly PolicyEffect[] = ["allow", "warn", "review", "block"];
const LEAVE_LASTS_MS = DAY_MS;

export function verdictOf(findings: readonly Finding[]): PolicyEffect {
  return EFFECTS.findLast((effect) => findings.some((finding) => finding.effect === effect)) ?? "allow";
}

export function strictestFirst(findings: readonly Finding[]): Finding[] {
  return findings.toSorted((one, other) => EFFECTS.indexOf(other.effect) - EFFECTS.indexOf(one.effect));
}

export function describeFinding({ effect, source, eventId, text, matched }: Finding): string {
  return `${effect} (${source} ${citation(eventId)}): ${quoted(text, 400)} applies to ${firstFew(matched, 4)}`;
}

export function nameOf(target: Target): string {
  return target.kind === "path"
    ? target.path
    : target.kind === "prose"
      ? "the intent"
      : shellWords(target.words);
}

/** The question that asks a person's leave for exactly this action. */
export function askingLeave({ files, commands, intent }: Action): Asking {
  const question = `May this go ahead: ${firstFew([...(intent === null ? [] : [intent]), ...commands, ...files.toSorted()], 5)}?`;
  return { question, options: [APPROVE, "deny"], files, commands };
}

export function judgeAction(
  index: Index,
  action: Action,
  targets: readonly Target[],
  now: string,
): Finding[] {
  const allowed = new Set<Target>();
  // Newest first, since leave lifts the warnings and reviews that were approved before it. It lifts no block.
  const findings = policiesInForce(index)
    .toReversed()
    .flatMap((decision): Finding[] => {
      const policy = decision.policy as Policy;
      const { effect } = policy;
      if (decision.isErased) return erasedPolicy(decision, effect);
      const named = covered(policy, targets);
      const matched = effect === "block" ? named : named.filter((target) => !allowed.has(target));
      if (effect === "allow") for (const target of named) allowed.add(target);
      const cited = {
        source: "policy",
        eventId: decision.id,
        text: `${decision.title}: ${decision.reason}`,
      } as const;
      if (matched.length > 0) return [{ ...cited, effect, matched: [...new Set(matched.map(nameOf))] }];
      // Like words are a hint and no proof, so they only warn.
      const wording = [decision.title, ...policy.paths, ...policy.commands].join(" ");
      const isHinted = effect !== "allow" && named.length === 0 && isAlike(action.intent, wording);
      return isHinted ? [{ ...cited, effect: "warn", matched: ["the intent, by its wording"] }] : [];
    });
  return withLeave(index, action, findings, now);
}

/** Nobody knows any more what it covered, so it fails closed until a person revokes it. */
function erasedPolicy({ id }: Decision, effect: PolicyEffect): Finding[] {
  if (effect === "allow" || effect === "warn") return [];
  const text = `This policy was erased. To lift it: cairn decision reject ${id} --reason Erased`;
  return [{ effect: "review", source: "policy", eventId: id, text, matched: ["everything"] }];
}

/** A person's last answer about this very action meets the reviews that it was asked for, for a day. */
function withLeave(index: Index, action: Action, findings: Finding[], now: string): Finding[] {
  if (verdictOf(findings) !== "review") return findings;
  const last = timesAsked(index, askingLeave(action)).findLast(({ status }) => status === "answered");
  const ruling = rulingOn(last, { now, lastsMs: LEAVE_LASTS_MS });
  if (!last?.resolution || ruling === null) return findings;
  const { id: eventId, by } = last.resolution;
  return findings.map((finding) => {
    if (finding.effect !== "review" || !last.policies.includes(finding.eventId)) return finding;
    const effect = ruling.isApproved ? "allow" : "block";
    return { ...finding, effect, source: "answer", eventId, text: `${by} answered: ${last.answer}` };
  });
}
